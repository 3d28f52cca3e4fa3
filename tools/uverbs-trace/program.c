// SPDX-License-Identifier: GPL-2.0
/* Facts about programs, processes and devices. */
#include <elf.h>
#include <fcntl.h>
#include <linux/major.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "shared.h"

/* The kernel's limit on scripts that name scripts. */
#define MAX_INTERPRETERS 5

static bool is_executable(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) &&
	       !access(path, X_OK);
}

bool program_find(const char *name, char path[PATH_MAX])
{
	const char *folders = getenv("PATH");

	if (strchr(name, '/'))
		return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX &&
		       is_executable(path);
	for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
		int length = (int)strcspn(folders, ":");

		if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, folders,
			     length ? "" : ".", name) < PATH_MAX &&
		    is_executable(path))
			return true;
		folders += length;
		if (!*folders)
			return false;
	}
}

/* The loader ignores LD_PRELOAD in a program that gains any privilege. */
static const char *privilege_obstacle(const char *path)
{
	struct statvfs mount;
	struct stat status;

	if (stat(path, &status) ||
	    (!statvfs(path, &mount) && mount.f_flag & ST_NOSUID))
		return NULL;
	/* Within a replay, these bits have no effect. */
	if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 &&
	    status.st_mode & (S_ISUID | S_ISGID))
		return NULL;
	if (status.st_mode & S_ISUID && status.st_uid != getuid())
		return "it is setuid. Trace it as its owner, or a plain copy";
	if (status.st_mode & S_ISGID && status.st_mode & 0010 &&
	    status.st_gid != getgid())
		return "it is setgid. Trace it in its group, or a plain copy";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "it has file capabilities. Trace it as root, or a copy";
	return NULL;
}

/*
 * The loader itself has no interpreter either, but unlike a static program it
 * has a name.
 */
static bool has_soname(int fd, const Elf64_Phdr *segment)
{
	Elf64_Dyn entry;

	for (uint64_t at = 0; at < min64(segment->p_filesz, 4096);
	     at += sizeof(entry))
		if (pread(fd, &entry, sizeof(entry),
			  (off_t)(segment->p_offset + at)) == sizeof(entry) &&
		    entry.d_tag == DT_SONAME)
			return true;
	return false;
}

static const char *elf_obstacle(int fd, const Elf64_Ehdr *head)
{
	Elf64_Phdr segment;

	if (head->e_ident[EI_CLASS] != ELFCLASS64)
		return "it is a 32-bit program. Build it for 64 bits";
	for (size_t i = 0; i < head->e_phnum; i++) {
		if (pread(fd, &segment, sizeof(segment),
			  (off_t)(head->e_phoff + i * sizeof(segment))) !=
		    sizeof(segment))
			return NULL;
		if (segment.p_type == PT_INTERP ||
		    (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment)))
			return NULL;
	}
	return "it is statically linked. Link it to the C library dynamically";
}

/*
 * Why the library would not get into a program and what to do about it, or
 * NULL.
 */
const char *program_obstacle(const char *path)
{
	union {
		Elf64_Ehdr elf;
		char line[257];
	} start;

	for (int depth = 0; depth < MAX_INTERPRETERS; depth++) {
		const char *obstacle = privilege_obstacle(path);
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		char *interpreter;

		if (fd < 0)
			return obstacle;
		memset(&start, 0, sizeof(start));
		if (pread(fd, &start, sizeof(start.line) - 1, 0) > 0 &&
		    !obstacle && !memcmp(start.elf.e_ident, ELFMAG, SELFMAG))
			obstacle = elf_obstacle(fd, &start.elf);
		close(fd);
		if (strncmp(start.line, "#!", 2) != 0)
			return obstacle;
		interpreter = start.line + 2 + strspn(start.line + 2, " \t");
		interpreter[strcspn(interpreter, " \t\n")] = 0;
		path = interpreter;
	}
	return NULL;
}

/* The pid of the other process that holds a watch, or 0. */
int watch_holder(int state, size_t streams, size_t index)
{
	struct flock lock = { .l_type = F_WRLCK,
			      .l_start = watch_offset(streams, index),
			      .l_len = 1 };

	return fcntl(state, F_GETLK, &lock) || lock.l_type == F_UNLCK ||
			       lock.l_pid < 0 ?
		       0 :
		       lock.l_pid;
}

/*
 * Is a debugger attached? strace and rr trace a process too, but nobody waits
 * there.
 */
bool process_is_debugged(int pid)
{
	char text[1024];

	for (int step = 0; step < 2; step++) {
		const char *tracer;
		ssize_t size;
		int fd;

		snprintf(text, sizeof(text), "/proc/%d/%s", pid,
			 step ? "comm" : "status");
		fd = open(text, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			return false;
		size = pread(fd, text, sizeof(text) - 1, 0);
		close(fd);
		text[size > 0 ? size : 0] = 0;
		tracer = strstr(text, "\nTracerPid:");
		pid = tracer ? (int)strtol(tracer + strlen("\nTracerPid:"),
					   NULL, 10) :
			       0;
	}
	return strstr(text, "gdb") || strstr(text, "lldb");
}

/* null, zero, full, random and urandom; tty, console and ptmx; and pts. */
bool device_is_harmless(uint64_t device)
{
	unsigned int group = major(device), number = minor(device);

	if (group == MEM_MAJOR)
		return number == 3 || number == 5 ||
		       (number >= 7 && number <= 9);
	if (group == TTYAUX_MAJOR)
		return number <= 2;
	return group >= UNIX98_PTY_SLAVE_MAJOR &&
	       group < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT;
}
