// SPDX-License-Identifier: GPL-2.0
/*
 * What a replay may open, outside the paths that are recorded. The file itself
 * is judged, so a link or a relative path makes no difference. confine.c has
 * the kernel refuse the same to code that these hooks do not see.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "preload.h"

#ifndef CONFIGFS_MAGIC
#define CONFIGFS_MAGIC 0x62656570
#endif

/* A process may be renamed, or debugged, through its folder in /proc. */
static bool is_of_process(int fd)
{
	char path[32], target[32] = "";
	const char *pid = target + strlen("/proc/");

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	syscall(SYS_readlinkat, AT_FDCWD, path, target, sizeof(target) - 1);
	return !strncmp(target, "/proc/", pid - target) && *pid >= '0' &&
	       *pid <= '9' && !strstr(pid, "/net/");
}

static bool is_setting(int fd)
{
	struct statfs system;

	if (fstatfs(fd, &system))
		return true;
	switch (system.f_type) {
	case PROC_SUPER_MAGIC:
		return !is_of_process(fd);
	case SYSFS_MAGIC:
	case CONFIGFS_MAGIC:
	case DEBUGFS_MAGIC:
	case TRACEFS_MAGIC:
	case SECURITYFS_MAGIC:
	case CGROUP_SUPER_MAGIC:
	case CGROUP2_SUPER_MAGIC:
	case EFIVARFS_MAGIC:
		return true;
	default:
		return false;
	}
}

/* Whatever terminal it was given is the program's to open again. */
static bool is_standard_stream(const struct stat *device)
{
	struct stat status;

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (!syscall(SYS_fstat, fd, &status) &&
		    S_ISCHR(status.st_mode) &&
		    status.st_rdev == device->st_rdev)
			return true;
	return false;
}

/*
 * A file in memory takes the writes. If it is to be read, it starts as a copy.
 */
static int stand_in(int folder, const char *path, int flags)
{
	int fd = memfd_create("uverbs-trace-file",
			      flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	char content[4096];
	long real, size;

	if (fd < 0 || (flags & O_ACCMODE) != O_RDWR)
		return fd;
	real = syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC);
	size = syscall(SYS_read, real, content, sizeof(content));
	syscall(SYS_close, real);
	if (size > 0)
		syscall(SYS_pwrite64, fd, content, size, 0);
	return fd;
}

/*
 * False if the program may open the real file. Otherwise this gives the result.
 */
bool guard_open(int folder, const char *path, int flags, int *result)
{
	bool writes = (flags & O_ACCMODE) != O_RDONLY, setting, device;
	struct stat status = {};
	int error = errno, fd;

	if (session.mode != MODE_REPLAY || flags & O_PATH)
		return false;
	fd = (int)syscall(SYS_openat, folder, path,
			  O_PATH | O_CLOEXEC | (flags & O_NOFOLLOW));
	syscall(SYS_fstat, fd, &status);
	setting = writes && S_ISREG(status.st_mode) && is_setting(fd);
	syscall(SYS_close, fd);
	device = S_ISBLK(status.st_mode) ||
		 (S_ISCHR(status.st_mode) &&
		  !device_is_harmless(status.st_rdev) &&
		  !is_standard_stream(&status));
	errno = error;
	if (setting)
		*result = stand_in(folder, path, flags);
	if (device) {
		session_say("a replay does not open the device ", path, ".",
			    NULL);
		errno = EACCES;
		*result = -1;
	}
	return setting || device;
}
