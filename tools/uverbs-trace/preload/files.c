// SPDX-License-Identifier: GPL-2.0
/*
 * The files by which programs find a device. Each question is kept with its
 * answer.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "preload.h"

#define MAX_FILE 65536
/* In a replay, a card's registers are this many zeros. */
#define REGISTERS_SIZE (64L << 20)

/* Those that describe processors and memory stay the replaying machine's. */
static const char *const watched[] = {
	"/dev/infiniband",
	"/dev/char/231:",
	"/sys/class/infiniband",
	"/sys/class/net",
	"/sys/class/misc/rdma_cm",
	"/sys/bus/pci",
	"/sys/bus/auxiliary",
	"/sys/devices/pci",
	"/sys/devices/platform",
	"/sys/devices/virtual/infiniband",
	"/sys/devices/virtual/net",
	"/sys/kernel/iommu_groups",
	"/sys/module",
};

/* A pointer is followed only once the kernel has accepted it. */
static bool is_readable(const char *path)
{
	int error = errno;
	bool readable;
	char start;

	readable = path && (syscall(SYS_readlinkat, -1, path, &start, 1) >= 0 ||
			    errno != EFAULT);
	errno = error;
	return readable;
}

/* Is this a path of ours? If so, it is given whole. */
bool path_watched(int folder, const char *path, char whole[PATH_MAX])
{
	const struct channel *channel;

	if (!is_readable(path))
		return false;
	if (*path != '/') {
		channel = *path ? channel_of(folder) : NULL;
		return channel && channel->path &&
		       snprintf(whole, PATH_MAX, "%s/%s", channel->path, path) <
			       PATH_MAX;
	}
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		if (!strncmp(path, watched[i], strlen(watched[i])))
			return session_mode() &&
			       snprintf(whole, PATH_MAX, "%s", path) < PATH_MAX;
	return false;
}

struct call *file_call(enum file_action action, const char *path, int access)
{
	struct call *call = call_new(KIND_FILE);

	call->head.arg[ARG_ACTION] = action;
	call->head.arg[ARG_ACCESS] = access;
	call_add_input(call, PART_NAME, path, strlen(path));
	session_begin(call);
	return call;
}

/* In a replay: copy out the answer, and return its whole size or -1. */
static long file_replay(struct call *call, void *answer, size_t room)
{
	const struct call *recorded = player_look_up(call);
	const struct part *data = call_find(recorded, PART_DATA);
	bool good = memory_write(address_of(answer), data->after,
				 min64(room, data->head.after_size));

	return player_end(call, data->head.after_size,
			  good ? recorded->head.error : EFAULT);
}

static long file_record(struct call *call, long result, const void *answer,
			size_t size)
{
	session_answer(call, result);
	if (result >= 0 && size)
		call_add_output(call, PART_DATA, answer, size);
	return session_end(call);
}

void folder_add(int fd, const char *path)
{
	if (session_owns_memory())
		channel_add(fd, CHANNEL_FOLDER)->path =
			heap_copy(path, strlen(path) + 1);
}

/* Reading these reaches into the card. */
static bool is_hardware(const char *path)
{
	const char *name = strrchr(path, '/') + 1;

	return !strcmp(name, "config") || !strcmp(name, "rom") ||
	       !strcmp(name, "vpd") ||
	       (!strncmp(name, "resource", strlen("resource")) &&
		name[strlen("resource")]);
}

/* The result is 1 for a folder. */
static int record_open(struct call *call, const char *path, int fd)
{
	struct text content = {};
	struct stat status = {};
	char piece[4096];
	ssize_t size;
	int error = errno;

	if (fd >= 0)
		syscall(SYS_fstat, fd, &status);
	errno = error;
	session_answer(call, fd < 0 ? -1 : S_ISDIR(status.st_mode));
	if (S_ISDIR(status.st_mode))
		folder_add(fd, path);
	while (S_ISREG(status.st_mode) && !is_hardware(path) &&
	       content.length < MAX_FILE &&
	       (size = pread(fd, piece, sizeof(piece), (off_t)content.length)) >
		       0)
		text_append(&content, piece, size);
	if (content.length)
		call_add_output(call, PART_DATA, content.data, content.length);
	text_free(&content);
	session_end(call);
	return fd;
}

static int replay_open(struct call *call, const char *path, int flags)
{
	const struct call *recorded = player_look_up(call);
	const struct part *data = call_find(recorded, PART_DATA);
	int fd;

	if (recorded->head.error)
		return (int)player_end(call, -1, recorded->head.error);
	if (recorded->head.result) {
		/* Nothing can be made in this folder. */
		fd = REAL(open)("/proc",
				O_RDONLY | O_DIRECTORY | (flags & O_CLOEXEC));
		if (fd >= 0)
			folder_add(fd, path);
	} else {
		fd = memfd_create("uverbs-trace-file",
				  flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
		if (fd >= 0 &&
		    (pwrite(fd, data->after, data->head.after_size, 0) < 0 ||
		     (is_hardware(path) && ftruncate(fd, REGISTERS_SIZE))))
			player_refuse(call, "there is no memory for the file");
	}
	return (int)player_end(call, fd, fd < 0 ? errno : 0);
}

static bool is_node(const char *path)
{
	const char *name = strrchr(path, '/') + 1;

	return !strncmp(path, "/dev/", strlen("/dev/")) &&
	       name > path + strlen("/dev/") && *name && *name != '.';
}

static int open_at(int folder, const char *path, int flags, mode_t mode)
{
	char whole[PATH_MAX];
	struct call *call;
	int fd;

	if (!path_watched(folder, path, whole)) {
		if (!guard_open(folder, path, flags, &fd))
			fd = REAL(openat)(folder, path, flags, mode);
		channel_forget(fd);
		return fd;
	}
	if (is_node(whole))
		return verbs_open(whole, flags);
	call = file_call(FILE_OPEN, whole, flags & O_ACCMODE);
	if (session.mode == MODE_REPLAY)
		return replay_open(call, whole, flags);
	return record_open(call, whole,
			   REAL(openat)(folder, path, flags, mode));
}

static int hook_openat(int folder, const char *path, int flags, ...)
{
	va_list rest;
	mode_t mode;

	va_start(rest, flags);
	mode = va_arg(rest, mode_t);
	va_end(rest);
	return open_at(folder, path, flags, mode);
}
HOOK(hook_openat, openat);
HOOK(hook_openat, openat64);
HOOK(hook_openat, __openat_2);
HOOK(hook_openat, __openat64_2);

static int hook_open(const char *path, int flags, ...)
{
	va_list rest;
	mode_t mode;

	va_start(rest, flags);
	mode = va_arg(rest, mode_t);
	va_end(rest);
	return open_at(AT_FDCWD, path, flags, mode);
}
HOOK(hook_open, open);
HOOK(hook_open, open64);
HOOK(hook_open, __open_2);
HOOK(hook_open, __open64_2);

static int hook_creat(const char *path, mode_t mode)
{
	return open_at(AT_FDCWD, path, O_CREAT | O_WRONLY | O_TRUNC, mode);
}
HOOK(hook_creat, creat);
HOOK(hook_creat, creat64);

static FILE *hook_fopen(const char *path, const char *how)
{
	char whole[PATH_MAX];
	int flags, fd;
	FILE *file;

	flags = strchr(how, '+') ? O_RDWR : *how == 'r' ? O_RDONLY : O_WRONLY;
	flags |= strchr(how, 'e') ? O_CLOEXEC : 0;
	if (path_watched(AT_FDCWD, path, whole))
		fd = open_at(AT_FDCWD, path, flags, 0);
	else if (!guard_open(AT_FDCWD, path, flags, &fd))
		return REAL(fopen)(path, how);
	file = fd < 0 ? NULL : fdopen(fd, how);
	if (fd >= 0 && !file)
		close(fd);
	return file;
}
HOOK(hook_fopen, fopen);
HOOK(hook_fopen, fopen64);

/* Before 2.33, the C library has no function of this name. */
static int real_fstatat(int folder, const char *path, struct stat *status,
			int flags)
{
	typeof(fstatat) *next = REAL(fstatat);

	return next ? next(folder, path, status, flags) :
		      (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

/* What is kept of struct stat, whose layout differs between machines. */
struct status {
	uint64_t mode, device, size, inode, seconds, nanoseconds;
};

static int hook_fstatat(int folder, const char *path, struct stat *status,
			int flags)
{
	struct status kept = {};
	char whole[PATH_MAX];
	struct stat made = {};
	struct call *call;
	int result;

	if (!path_watched(folder, path, whole))
		return real_fstatat(folder, path, status, flags);
	call = file_call(flags & AT_SYMLINK_NOFOLLOW ? FILE_LSTAT : FILE_STAT,
			 whole, 0);
	if (session.mode != MODE_REPLAY) {
		result = real_fstatat(folder, path, status, flags);
		if (!result)
			kept = (struct status){
				status->st_mode,	status->st_rdev,
				status->st_size,	status->st_ino,
				status->st_mtim.tv_sec, status->st_mtim.tv_nsec
			};
		return (int)file_record(call, result, &kept, sizeof(kept));
	}
	if (file_replay(call, &kept, sizeof(kept)) < 0)
		return -1;
	made = (struct stat){
		.st_mode = kept.mode,
		.st_rdev = kept.device,
		.st_size = (off_t)kept.size,
		.st_ino = kept.inode,
		.st_mtim = { (time_t)kept.seconds, (long)kept.nanoseconds },
		.st_nlink = 1,
		.st_blksize = 4096,
	};
	if (memory_write(address_of(status), &made, sizeof(made)))
		return 0;
	errno = EFAULT;
	return -1;
}
HOOK(hook_fstatat, fstatat);
HOOK(hook_fstatat, fstatat64);

static int hook_stat(const char *path, struct stat *status)
{
	return hook_fstatat(AT_FDCWD, path, status, 0);
}
HOOK(hook_stat, stat);
HOOK(hook_stat, stat64);

static int hook_lstat(const char *path, struct stat *status)
{
	return hook_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
HOOK(hook_lstat, lstat);
HOOK(hook_lstat, lstat64);

static int hook_fstat(int fd, struct stat *status)
{
	typeof(fstat) *next = REAL(fstat);
	int result = next ? next(fd, status) :
			    (int)syscall(SYS_fstat, fd, status);
	const struct channel *channel = !result && session.mode == MODE_REPLAY ?
						channel_of(fd) :
						NULL;

	if (channel && channel->kind == CHANNEL_DEVICE) {
		status->st_mode = S_IFCHR | 0666;
		status->st_rdev = channel->device;
	}
	return result;
}
HOOK(hook_fstat, fstat);
HOOK(hook_fstat, fstat64);

/* Programs that were built with a C library before 2.33 call these. */
static int hook_xstat(int __attribute__((unused)) version, const char *path,
		      struct stat *status)
{
	return hook_stat(path, status);
}
HOOK(hook_xstat, __xstat);
HOOK(hook_xstat, __xstat64);

static int hook_lxstat(int __attribute__((unused)) version, const char *path,
		       struct stat *status)
{
	return hook_lstat(path, status);
}
HOOK(hook_lxstat, __lxstat);
HOOK(hook_lxstat, __lxstat64);

static int hook_fxstat(int __attribute__((unused)) version, int fd,
		       struct stat *status)
{
	return hook_fstat(fd, status);
}
HOOK(hook_fxstat, __fxstat);
HOOK(hook_fxstat, __fxstat64);

static int hook_statx(int folder, const char *path, int flags,
		      unsigned int mask, struct statx *extended)
{
	char whole[PATH_MAX];
	struct stat status;
	struct statx made;

	if (!path_watched(folder, path, whole))
		return REAL(statx)(folder, path, flags, mask, extended);
	if (hook_fstatat(folder, path, &status, flags & AT_SYMLINK_NOFOLLOW))
		return -1;
	if (session.mode != MODE_REPLAY)
		return REAL(statx)(folder, path, flags, mask, extended);
	made = (struct statx){
		.stx_mask = STATX_BASIC_STATS,
		.stx_mode = status.st_mode,
		.stx_size = status.st_size,
		.stx_rdev_major = major(status.st_rdev),
		.stx_rdev_minor = minor(status.st_rdev),
		.stx_ino = status.st_ino,
		.stx_mtime.tv_sec = status.st_mtime,
		.stx_nlink = 1,
	};
	if (memory_write(address_of(extended), &made, sizeof(made)))
		return 0;
	errno = EFAULT;
	return -1;
}
HOOK(hook_statx, statx);

static int hook_faccessat(int folder, const char *path, int mode, int flags)
{
	char whole[PATH_MAX];
	struct call *call;

	if (!path_watched(folder, path, whole))
		return REAL(faccessat)(folder, path, mode, flags);
	call = file_call(FILE_ACCESS, whole, mode);
	if (session.mode == MODE_REPLAY)
		return file_replay(call, NULL, 0) < 0 ? -1 : 0;
	return (int)file_record(call,
				REAL(faccessat)(folder, path, mode, flags),
				NULL, 0);
}
HOOK(hook_faccessat, faccessat);

static int hook_access(const char *path, int mode)
{
	char whole[PATH_MAX];

	return path_watched(AT_FDCWD, path, whole) ?
		       hook_faccessat(AT_FDCWD, path, mode, 0) :
		       REAL(access)(path, mode);
}
HOOK(hook_access, access);

static ssize_t hook_readlinkat(int folder, const char *path, char *target,
			       size_t room)
{
	char whole[PATH_MAX];
	struct call *call;
	ssize_t size;

	if (!path_watched(folder, path, whole))
		return REAL(readlinkat)(folder, path, target, room);
	call = file_call(FILE_READLINK, whole, (int)min64(room, PATH_MAX));
	if (session.mode == MODE_REPLAY) {
		size = file_replay(call, target, room);
		return size < 0 ? -1 : (ssize_t)min64(size, room);
	}
	size = REAL(readlinkat)(folder, path, target, room);
	return file_record(call, size, target, size);
}
HOOK(hook_readlinkat, readlinkat);

static ssize_t hook_readlink(const char *path, char *target, size_t room)
{
	return hook_readlinkat(AT_FDCWD, path, target, room);
}
HOOK(hook_readlink, readlink);

static ssize_t hook_readlink_chk(const char *path, char *target, size_t size,
				 size_t room)
{
	return hook_readlink(path, target, checked(size, room));
}
HOOK(hook_readlink_chk, __readlink_chk);

static char *hook_realpath(const char *path, char *result)
{
	char whole[PATH_MAX];
	struct call *call;
	long size;

	/* dlsym() may give the oldest version, which does not allocate. */
	if (!path_watched(AT_FDCWD, path, whole))
		return result ? REAL(realpath)(path, result) :
				canonicalize_file_name(path);
	call = file_call(FILE_REALPATH, whole, 0);
	if (session.mode == MODE_REPLAY) {
		size = file_replay(call, whole, PATH_MAX - 1);
	} else {
		size = REAL(realpath)(path, whole) ? (long)strlen(whole) : -1;
		file_record(call, size, whole, size);
	}
	if (size < 0)
		return NULL;
	size = (long)min64(size, PATH_MAX - 1);
	whole[size] = 0;
	return result ? memcpy(result, whole, size + 1) : strdup(whole);
}
HOOK(hook_realpath, realpath);

static char *hook_realpath_chk(const char *path, char *result, size_t room)
{
	checked(PATH_MAX, room);
	return hook_realpath(path, result);
}
HOOK(hook_realpath_chk, __realpath_chk);
