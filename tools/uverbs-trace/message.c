// SPDX-License-Identifier: GPL-2.0
/* The command's messages, and opening a recording or ending with one. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "message.h"

static void say_list(const char *format, va_list values)
{
	fflush(stdout);
	fputs("uverbs-trace: ", stderr);
	vfprintf(stderr, format, values);
	fputc('\n', stderr);
}

void say(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	say_list(format, values);
	va_end(values);
}

void die(int status, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	say_list(format, values);
	va_end(values);
	exit(status);
}

struct reader *recording_open(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die(EXIT_BAD_INPUT,
		    "cannot read %s: %s. Check its name and its owner.", path,
		    strerror(errno));
	if (!S_ISREG(status.st_mode))
		die(EXIT_BAD_INPUT,
		    "%s is not a regular file. Give a recording.", path);
	return reader_new(fd);
}
