// SPDX-License-Identifier: GPL-2.0
/* How a check ends: with one line, and its exit status. */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "traffic.h"

/* The last call that worked, to show where a check hung. */
static const char *_Atomic last_step = "the start";

void tr_end(enum tr_status status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	exit(status);
}

/* For a call that leaves its error in errno. */
void tr_must(bool worked, const char *what)
{
	if (!worked)
		tr_end(TR_FAILED, "%s failed: %s", what, strerror(errno));
	last_step = what;
}

/* For one that returns it, as most of libibverbs does. */
void tr_must_zero(int error, const char *what)
{
	if (error > 0)
		errno = error;
	tr_must(!error, what);
}

static void tr_too_late(int number __attribute__((unused)))
{
	const char *const parts[] = { "there was no answer in time after ", last_step, "\n" };

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		if (write(STDOUT_FILENO, parts[i], strlen(parts[i])) < 0)
			break;
	_exit(TR_FAILED);
}

void tr_deadline(unsigned int seconds)
{
	signal(SIGALRM, tr_too_late);
	alarm(seconds);
}
