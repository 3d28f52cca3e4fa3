// SPDX-License-Identifier: GPL-2.0
/*
 * A program may learn that an event has come, and make other calls before it
 * reads it, if it ever does. So a recording notes when a wait has ended with a
 * descriptor ready. A replay needs no hook here, as its stand-ins are real
 * descriptors.
 */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload.h"

static void note_ready(int fd)
{
	struct channel *channel = channel_peek(fd);
	struct pollfd question = { .fd = fd, .events = POLLIN };
	struct call *call;

	if (!channel || channel->ready || channel->sender ||
	    (channel->kind != CHANNEL_EVENTS &&
	     channel->kind != CHANNEL_NETLINK))
		return;
	if (syscall(SYS_ppoll, &question, 1, &(struct timespec){}, NULL, 0) <=
		    0 ||
	    !channel_of(fd))
		return;
	channel->ready = true;
	call = call_new(KIND_READY);
	call->head.fd = fd;
	call->head.channel = channel->id;
	session_begin(call);
	session_end(call);
}

static int after_poll(int count, const struct pollfd *fds, nfds_t size)
{
	for (nfds_t i = 0; count > 0 && session.mode == MODE_RECORD && i < size;
	     i++)
		if (fds[i].revents)
			note_ready(fds[i].fd);
	return count;
}

static int after_select(int count, const fd_set *fds, int size)
{
	for (int fd = 0;
	     count > 0 && session.mode == MODE_RECORD && fds && fd < size; fd++)
		if (channel_peek(fd) && FD_ISSET(fd, fds))
			note_ready(fd);
	return count;
}

/* epoll does not say which descriptor it means. */
static int after_epoll(int count)
{
	for (int fd = 0; count > 0 && session.mode == MODE_RECORD &&
			 fd <= channel_highest();
	     fd++)
		note_ready(fd);
	return count;
}

static int hook_poll(struct pollfd *fds, nfds_t size, int timeout)
{
	return after_poll(REAL(poll)(fds, size, timeout), fds, size);
}
HOOK(hook_poll, poll);

static int hook_poll_chk(struct pollfd *fds, nfds_t size, int timeout,
			 size_t room)
{
	return hook_poll(fds, checked(size, room / sizeof(*fds)), timeout);
}
HOOK(hook_poll_chk, __poll_chk);

static int hook_ppoll(struct pollfd *fds, nfds_t size,
		      const struct timespec *timeout, const sigset_t *mask)
{
	return after_poll(REAL(ppoll)(fds, size, timeout, mask), fds, size);
}
HOOK(hook_ppoll, ppoll);

static int hook_select(int size, fd_set *read, fd_set *write, fd_set *other,
		       struct timeval *timeout)
{
	return after_select(REAL(select)(size, read, write, other, timeout),
			    read, size);
}
HOOK(hook_select, select);

static int hook_epoll_wait(int fd, struct epoll_event *events, int size,
			   int timeout)
{
	return after_epoll(REAL(epoll_wait)(fd, events, size, timeout));
}
HOOK(hook_epoll_wait, epoll_wait);

static int hook_epoll_pwait(int fd, struct epoll_event *events, int size,
			    int timeout, const sigset_t *mask)
{
	return after_epoll(REAL(epoll_pwait)(fd, events, size, timeout, mask));
}
HOOK(hook_epoll_pwait, epoll_pwait);
