// SPDX-License-Identifier: GPL-2.0
/*
 * The descriptors of interest. There are too many ways to close one, so close()
 * is not hooked. Instead an entry is believed only while its number still names
 * the same file.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "preload.h"

#define PAGE_ENTRIES 256
#define PAGES 4096
#define STAND_IN "uverbs-trace-device:"

static struct channel *pages[PAGES];
static int highest;

static struct channel *slot(int fd, bool make)
{
	struct channel **place, *page, *fresh;

	if (fd < 0 || fd >= PAGES * PAGE_ENTRIES)
		return NULL;
	place = &pages[fd / PAGE_ENTRIES];
	page = __atomic_load_n(place, __ATOMIC_ACQUIRE);
	if (!page && make) {
		fresh = heap_zeros(PAGE_ENTRIES * sizeof(*page));
		if (__atomic_compare_exchange_n(place, &page, fresh, false,
						__ATOMIC_ACQ_REL,
						__ATOMIC_ACQUIRE))
			page = fresh;
		else
			heap_free(fresh);
	}
	return page ? &page[fd % PAGE_ENTRIES] : NULL;
}

static void read_link(int fd, char *target, size_t room)
{
	char path[32];
	long size;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	size = syscall(SYS_readlinkat, AT_FDCWD, path, target, room - 1);
	target[size > 0 ? size : 0] = 0;
}

/*
 * The kernel's event files share one inode with eventfd and the like, and
 * differ only by name.
 */
static uint64_t identity(int fd, enum channel_kind kind)
{
	struct stat status = {};
	char target[64] = "";
	int error = errno;

	syscall(SYS_fstat, fd, &status);
	if (kind == CHANNEL_EVENTS)
		read_link(fd, target, sizeof(target));
	errno = error;
	return hash_pair(status.st_dev ^ hash_bytes(target, strlen(target)),
			 status.st_ino);
}

/* With no system call, and so perhaps stale. */
struct channel *channel_peek(int fd)
{
	struct channel *channel = slot(fd, false);

	return channel && channel->kind ? channel : NULL;
}

struct channel *channel_of(int fd)
{
	struct channel *channel = channel_peek(fd);

	if (!channel || channel->identity == identity(fd, channel->kind))
		return channel;
	channel_forget(fd);
	return NULL;
}

/* Frees nothing, as this may run in a signal handler. */
void channel_forget(int fd)
{
	struct channel *channel = channel_peek(fd);

	if (channel && session_owns_memory())
		channel->kind = CHANNEL_NONE;
}

static struct channel *channel_set(int fd, const struct channel *value)
{
	static __thread struct channel out_of_range;
	struct channel *channel = slot(fd, true);

	if (!channel)
		return &out_of_range;
	heap_free(channel->path);
	*channel = *value;
	for (int seen = highest; seen < fd;)
		__atomic_compare_exchange_n(&highest, &seen, fd, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	return channel;
}

struct channel *channel_add(int fd, enum channel_kind kind)
{
	struct channel value = { .kind = kind, .identity = identity(fd, kind) };

	if (kind == CHANNEL_DEVICE || kind == CHANNEL_EVENTS)
		value.id = session_new_channel(false);
	else if (kind == CHANNEL_NETLINK && session.mode != MODE_REPLAY)
		value.id = session_new_channel(true);
	return channel_set(fd, &value);
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/*
 * Recognise a descriptor that came through exec or a socket, or from an unknown
 * method.
 */
struct channel *channel_adopt(int fd)
{
	struct channel value = {};
	char target[64];

	read_link(fd, target, sizeof(target));
	if (starts_with(target, "/dev/infiniband/uverbs")) {
		value.kind = CHANNEL_DEVICE;
	} else if (starts_with(target, "/memfd:" STAND_IN)) {
		value.kind = CHANNEL_DEVICE;
		value.device = strtoull(target + strlen("/memfd:" STAND_IN),
					NULL, 10);
	} else if (starts_with(target, "anon_inode:[infinibandevent]") ||
		   starts_with(target, "anon_inode:[devx_async_")) {
		value.kind = CHANNEL_EVENTS;
		value.has_answers = strstr(target, "devx_async_cmd");
	} else {
		return NULL;
	}
	value.identity = identity(fd, value.kind);
	return channel_set(fd, &value);
}

void channel_adopt_all(void)
{
	long folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/fd",
			      O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	char entries[2048] __attribute__((aligned(8)));
	long size;

	while ((size = syscall(SYS_getdents64, folder, entries,
			       sizeof(entries))) > 0) {
		for (long at = 0; at < size;) {
			const struct dirent64 *entry =
				(struct dirent64 *)(entries + at);
			int fd = (int)strtol(entry->d_name, NULL, 10);

			if (fd > STDERR_FILENO && fd != folder)
				channel_adopt(fd);
			at += entry->d_reclen;
		}
	}
	syscall(SYS_close, folder);
}

int channel_highest(void)
{
	return highest;
}

/* An open descriptor of the channel, or -1. */
int channel_find(uint32_t id)
{
	for (int fd = 0; id && fd <= highest; fd++) {
		const struct channel *channel = channel_peek(fd);

		if (channel && channel->id == id && channel_of(fd))
			return fd;
	}
	return -1;
}

/* In a replay, make a socket the one that had this id in the recording. */
void channel_rename(int fd, uint32_t id)
{
	struct channel *channel = channel_peek(fd), *other;

	if (!channel || channel->id == id)
		return;
	while ((other = channel_peek(channel_find(id))))
		other->id = 0;
	channel->id = id;
}

/*
 * In a replay, this stands in for a device. Its name tells a later program what
 * it is.
 */
int channel_make_device(uint64_t device, int flags)
{
	char name[64];
	int fd;

	snprintf(name, sizeof(name), STAND_IN "%" PRIu64, device);
	fd = memfd_create(name, flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	if (fd >= 0)
		channel_add(fd, CHANNEL_DEVICE)->device = device;
	return fd;
}

/*
 * And this for whatever is read. It is a socket that talks to itself, and holds
 * the offsets of the records that are due, so poll(), epoll and O_NONBLOCK all
 * work as they are.
 */
int channel_make_queue(enum channel_kind kind, int flags)
{
	long fd = syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | flags, 0);
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(name);

	if (fd < 0)
		return -1;
	if (syscall(SYS_bind, fd, &name, sizeof(name.sun_family)) ||
	    syscall(SYS_getsockname, fd, &name, &size) ||
	    syscall(SYS_connect, fd, &name, size)) {
		syscall(SYS_close, fd);
		return -1;
	}
	channel_add((int)fd, kind);
	return (int)fd;
}

static int copied(int from, int to)
{
	struct channel *channel = to >= 0 && to != from ? channel_of(from) :
							  NULL,
		       value;

	if (channel && session_owns_memory()) {
		value = *channel;
		value.path = NULL;
		value.listing = NULL;
		channel_set(to, &value)->path =
			heap_copy(channel->path,
				  channel->path ? strlen(channel->path) + 1 :
						  0);
	}
	return to;
}

static int hook_dup(int fd)
{
	return copied(fd, REAL(dup)(fd));
}
HOOK(hook_dup, dup);

static int hook_dup2(int fd, int to)
{
	return copied(fd, REAL(dup2)(fd, to));
}
HOOK(hook_dup2, dup2);

static int hook_dup3(int fd, int to, int flags)
{
	return copied(fd, REAL(dup3)(fd, to, flags));
}
HOOK(hook_dup3, dup3);

static int hook_fcntl(int fd, int command, ...)
{
	void *argument;
	va_list rest;
	int result;

	va_start(rest, command);
	argument = va_arg(rest, void *);
	va_end(rest);
	result = REAL(fcntl)(fd, command, argument);
	return command == F_DUPFD || command == F_DUPFD_CLOEXEC ?
		       copied(fd, result) :
		       result;
}
HOOK(hook_fcntl, fcntl);
HOOK(hook_fcntl, fcntl64);
