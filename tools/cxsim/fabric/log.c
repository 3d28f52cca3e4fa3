// SPDX-License-Identifier: GPL-2.0
/* The log: one line for each thing that is refused, and the trace. */
#include <stdarg.h>

#include "cxsim.h"

static void cx_log_line(struct cx_function *fn, const char *kind, const char *format, va_list args)
{
	FILE *log = fn->fabric->log;

	if (!log)
		return;
	fprintf(log, "cxsim: port %u: %s: ", fn->index, kind);
	vfprintf(log, format, args);
	fputc('\n', log);
	fflush(log);
}

void cx_log(struct cx_function *fn, const char *kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	cx_log_line(fn, kind, format, args);
	va_end(args);
}

/* Log bad input from the guest, and return @result for the caller to pass on. */
int cx_refuse(struct cx_function *fn, int result, const char *format, ...)
{
	va_list args;

	cx_count(fn, CX_N_REFUSED);
	va_start(args, format);
	cx_log_line(fn, "refused", format, args);
	va_end(args);
	return result;
}

void cx_trace(struct cx_function *fn, const char *format, ...)
{
	va_list args;

	if (!fn->fabric->trace)
		return;
	va_start(args, format);
	cx_log_line(fn, "trace", format, args);
	va_end(args);
}
