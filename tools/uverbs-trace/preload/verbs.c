// SPDX-License-Identifier: GPL-2.0
/* The hooks on the device itself: open, ioctl, write and mmap. */
#include <errno.h>
#include <fcntl.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload.h"
#include "redact.h"

/*
 * How much of a new mapping is kept. Drivers put a queue's header at its start.
 */
#define MAPPING_SNAPSHOT 65536

static typeof(mmap) *next_mmap;

static struct call *on_channel(struct call *call, int fd,
			       const struct channel *channel)
{
	call->head.fd = fd;
	call->head.channel = channel ? channel->id : 0;
	session_begin(call);
	return call;
}

/*
 * Any node of /dev/infiniband. Of those that are not for verbs, only the
 * opening is seen.
 */
int verbs_open(const char *path, int flags)
{
	struct call *call = call_new(KIND_OPEN);
	bool is_verbs = strstr(path, "/uverbs") ||
			!strncmp(path, "/dev/char/", strlen("/dev/char/"));
	const struct call *recorded;
	struct stat status = {};
	int fd;

	call_add_input(call, PART_NAME, path, strlen(path));
	call->head.arg[ARG_MODE] = flags & O_ACCMODE;
	session_begin(call);
	if (session.mode == MODE_REPLAY) {
		recorded = player_take(call);
		if (recorded->head.error)
			return (int)player_end(call, -1, recorded->head.error);
		if (!is_verbs)
			player_refuse(call,
				      "rdma_cm and umad are not replayed");
		fd = channel_make_device(recorded->head.arg[ARG_DEVICE], flags);
		return (int)player_end(call, fd, fd < 0 ? errno : 0);
	}
	fd = REAL(openat)(AT_FDCWD, path, flags, 0666);
	session_answer(call, fd);
	if (fd >= 0 && !fstat(fd, &status)) {
		call->head.arg[ARG_DEVICE] = status.st_rdev;
		call->head.channel = channel_add(fd, is_verbs ? CHANNEL_DEVICE :
								CHANNEL_NONE)
					     ->id;
	}
	return (int)session_end(call);
}

static long replay_command(struct call *call, const void *argument)
{
	const struct call *recorded = player_take(call);

	if (recorded->head.flags & CALL_INCOMPLETE)
		player_refuse(call,
			      "it has more attributes than a recording holds");
	if (!restore_results(recorded, call, address_of(argument)))
		return player_end(call, -1, EFAULT);
	return player_end(call, recorded->head.result, recorded->head.error);
}

static long record_command(struct call *call, const void *argument, long result)
{
	int error = errno;

	session_answer(call, result);
	capture_results(call, address_of(argument));
	errno = error;
	return session_end(call);
}

static int hook_ioctl(int fd, unsigned long request, ...)
{
	struct channel *channel;
	struct call *call;
	void *argument;
	va_list rest;

	va_start(rest, request);
	argument = va_arg(rest, void *);
	va_end(rest);
	if (interface_is_request(request) && session_mode())
		return interface_ioctl(fd, request, argument);
	if ((unsigned int)request != RDMA_VERBS_IOCTL || !session_mode())
		return REAL(ioctl)(fd, request, argument);

	channel = channel_of(fd);
	call = capture_ioctl(address_of(argument));
	/* A write() does not name the driver, but needs it to be decoded. */
	if (channel && !call->head.flags)
		channel->driver = call->head.arg[ARG_DRIVER];
	if (session.mode == MODE_REPLAY)
		return (int)replay_command(on_channel(call, fd, channel),
					   argument);
	if (call_asks_secret_later(call))
		session_mark(offsetof(struct state, secret_asked));
	outputs_mark(call, address_of(argument));
	on_channel(call, fd, channel);
	return (int)record_command(call, argument,
				   REAL(ioctl)(fd, request, argument));
}
HOOK(hook_ioctl, ioctl);

static ssize_t hook_write(int fd, const void *bytes, size_t size)
{
	struct channel *channel = channel_of(fd);
	struct call *call;

	if (channel && channel->kind == CHANNEL_NETLINK)
		return socket_send(fd, bytes, size);
	if (!channel || channel->kind != CHANNEL_DEVICE)
		return REAL(write)(fd, bytes, size);
	call = capture_write(address_of(bytes), size, channel->driver);
	if (session.mode == MODE_REPLAY)
		return replay_command(on_channel(call, fd, channel), bytes);
	outputs_mark(call, address_of(bytes));
	on_channel(call, fd, channel);
	return record_command(call, bytes, REAL(write)(fd, bytes, size));
}
HOOK(hook_write, write);

static void __attribute__((constructor)) find_mmap(void)
{
	next_mmap = REAL(mmap);
}

/*
 * An allocator may come here before that, and dlsym() would call the allocator.
 */
static void *real_mmap(void *wish, size_t length, int protection, int flags,
		       int fd, off_t offset)
{
	if (next_mmap)
		return next_mmap(wish, length, protection, flags, fd, offset);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (void *)syscall(SYS_mmap, wish, length, protection, flags, fd,
			       offset);
}

static void take_mapping(struct call *call, void *mapping, size_t length)
{
	size_t size = min64(length, MAPPING_SNAPSHOT);
	uint8_t *bytes = memory_is_plain(mapping) ?
				 memory_copy(address_of(mapping), size) :
				 NULL;

	while (bytes && size && !bytes[size - 1])
		size--;
	if (bytes && size)
		call_add_output(call, PART_DATA, bytes, size);
	heap_free(bytes);
}

/* Plain memory takes the place of doorbells and queues alike. */
static void *replay_mapping(struct call *call, void *wish, size_t length,
			    int protection, int flags)
{
	const struct call *recorded = player_take(call);
	const struct part *data = call_find(recorded, PART_DATA);
	int error = recorded->head.error;
	void *mapping = MAP_FAILED;

	if (!error) {
		mapping = real_mmap(wish, length, PROT_READ | PROT_WRITE,
				    flags | MAP_ANONYMOUS, -1, 0);
		error = mapping == MAP_FAILED ? errno : 0;
	}
	if (!error) {
		memory_write(address_of(mapping), data->after,
			     min64(data->head.after_size, length));
		mprotect(mapping, length, protection);
	}
	player_end(call, 0, error);
	return mapping;
}

static void *hook_mmap(void *wish, size_t length, int protection, int flags,
		       int fd, off_t offset)
{
	const struct channel *channel = flags & MAP_ANONYMOUS ? NULL :
								channel_of(fd);
	struct call *call;
	void *mapping;

	if (!channel || channel->kind != CHANNEL_DEVICE)
		return real_mmap(wish, length, protection, flags, fd, offset);
	call = on_channel(call_new(KIND_MMAP), fd, channel);
	call->head.arg[ARG_LENGTH] = length;
	call->head.arg[ARG_PROTECTION] = protection;
	call->head.arg[ARG_OFFSET] = offset;
	if (session.mode == MODE_REPLAY)
		return replay_mapping(call, wish, length, protection, flags);
	mapping = real_mmap(wish, length, protection, flags, fd, offset);
	session_answer(call, (long)mapping);
	if (mapping != MAP_FAILED && protection & PROT_READ)
		take_mapping(call, mapping, length);
	session_end(call);
	return mapping;
}
HOOK(hook_mmap, mmap);
HOOK(hook_mmap, mmap64);
