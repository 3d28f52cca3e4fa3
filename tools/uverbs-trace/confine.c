// SPDX-License-Identifier: GPL-2.0
/*
 * Before a replay, give up the means to change this machine. The hooks answer
 * such calls from the recording, but a static program or a bare system call
 * gets past them, and then the kernel must refuse.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "command.h"

#define BIT(number) (1ULL << (number))
#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

/* What root needs for its own files, processes and memory. */
static const uint64_t kept_capabilities =
	BIT(CAP_CHOWN) | BIT(CAP_DAC_OVERRIDE) | BIT(CAP_DAC_READ_SEARCH) |
	BIT(CAP_FOWNER) | BIT(CAP_FSETID) | BIT(CAP_KILL) | BIT(CAP_SETGID) |
	BIT(CAP_SETUID) | BIT(CAP_NET_BIND_SERVICE) | BIT(CAP_IPC_LOCK) |
	BIT(CAP_IPC_OWNER) | BIT(CAP_SYS_CHROOT) | BIT(CAP_SYS_PTRACE) |
	BIT(CAP_SYS_NICE) | BIT(CAP_SYS_RESOURCE) | BIT(CAP_PERFMON);

/*
 * This changes only our own copy of a mount. Its other flags must be repeated.
 */
static bool restrict_mount(const char *path, unsigned long flag)
{
	const unsigned long others = ST_RDONLY | ST_NOSUID | ST_NODEV |
				     ST_NOEXEC;
	struct statvfs status;

	/* One that cannot be reached is under another. */
	if (statvfs(path, &status))
		return errno == ENOENT;
	return status.f_flag & flag ||
	       !mount(NULL, path, NULL,
		      MS_REMOUNT | MS_BIND | flag | (status.f_flag & others),
		      NULL);
}

static bool is_within(const char *path, const char *folder)
{
	size_t size = strlen(folder);

	return !strncmp(path, folder, size) &&
	       (!path[size] || path[size] == '/');
}

/* To look at an autofs would mount what it stands for. */
static bool has_settings(const struct mntent *entry)
{
	if (!strcmp(entry->mnt_type, "autofs"))
		return false;
	return !strcmp(entry->mnt_type, "sysfs") ||
	       is_within(entry->mnt_dir, "/sys") ||
	       is_within(entry->mnt_dir, "/proc/sys");
}

static bool protect_sysfs(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	bool good = mounts;

	/* With EINVAL, it has become a plain folder of a later mount. */
	while (mounts && (entry = getmntent(mounts)))
		if (has_settings(entry) &&
		    !restrict_mount(entry->mnt_dir, MS_RDONLY) &&
		    errno != EINVAL)
			good = false;
	if (mounts)
		endmntent(mounts);
	return good;
}

static bool bind_in_place(const char *path)
{
	return !mount(path, path, NULL, MS_BIND | MS_REC, NULL);
}

/* Everything in /proc that is not about a process. */
static bool protect_setting(const char *path, const struct stat *status)
{
	char first = path[strlen("/proc/")];

	if ((first >= '0' && first <= '9') || S_ISLNK(status->st_mode) ||
	    (!S_ISDIR(status->st_mode) && !(status->st_mode & 0222)))
		return true;
	return bind_in_place(path) && restrict_mount(path, MS_RDONLY);
}

/*
 * With a mount of its own, it is still a device when the rest of /dev is not.
 */
static bool spare_device(const char *path, const struct stat *status)
{
	return !S_ISCHR(status->st_mode) ||
	       !device_is_harmless(status->st_rdev) || bind_in_place(path);
}

/* As a slave, the folder shows nobody else what is mounted in it. */
static bool mount_within(const char *name,
			 bool (*visit)(const char *, const struct stat *))
{
	DIR *folder = mount(NULL, name, NULL, MS_SLAVE | MS_REC, NULL) ?
			      NULL :
			      opendir(name);
	const struct dirent *entry;
	char path[PATH_MAX];
	struct stat status;
	bool good = folder;

	while (folder && (entry = readdir(folder))) {
		snprintf(path, sizeof(path), "%s/%s", name, entry->d_name);
		if (entry->d_name[0] != '.' && !lstat(path, &status))
			good &= visit(path, &status);
	}
	if (folder)
		closedir(folder);
	return good;
}

/*
 * Root writes to sysfs, /proc/sys and devices as their owner, with no
 * capability.
 */
static bool protect_files(void)
{
	bool good;

	if (unshare(CLONE_NEWNS))
		return false;
	good = protect_sysfs();
	good &= mount_within("/proc", protect_setting);
	return mount_within("/dev", spare_device) &&
	       restrict_mount("/dev", MS_NODEV) && good;
}

/* With no new privileges, no later exec brings them back. */
static bool drop_capabilities(void)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    syscall(SYS_capget, &header, sets))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		uint32_t kept = kept_capabilities >> 32 * i;

		sets[i].effective &= kept;
		sets[i].permitted &= kept;
		sets[i].inheritable &= kept;
	}
	return !syscall(SYS_capset, &header, sets);
}

void confine(void)
{
	if (!protect_files() && !geteuid() &&
	    (!access("/sys/kernel", W_OK) ||
	     !access("/proc/sys/net/core/somaxconn", W_OK)))
		say("cannot lock /sys, /proc/sys and /dev. %s %s",
		    "A static program could write there.",
		    "To rule that out, do not replay as root.");
	if (!drop_capabilities())
		die(EXIT_STOPPED, "cannot give up privileges: %s. %s",
		    strerror(errno),
		    "Replay where capset() and prctl() are allowed.");
}
