// SPDX-License-Identifier: GPL-2.0
/* The log: one line for each thing that is refused, and the trace. */
#include <stdarg.h>

#include "cxsim.h"

static void cx_log_line(struct cx_dev *dev, const char *kind, const char *format, va_list args)
{
	FILE *log = dev->fabric->log;

	if (!log)
		return;
	fprintf(log, "cxsim: port %u: %s: ", dev->index, kind);
	vfprintf(log, format, args);
	fputc('\n', log);
	fflush(log);
}

void cx_log(struct cx_dev *dev, const char *kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	cx_log_line(dev, kind, format, args);
	va_end(args);
}

/* Log bad input from the guest, and return @result for the caller to pass on. */
int cx_refuse(struct cx_dev *dev, int result, const char *format, ...)
{
	va_list args;

	cx_count(dev, CX_N_REFUSED);
	va_start(args, format);
	cx_log_line(dev, "refused", format, args);
	va_end(args);
	return result;
}

void cx_trace(struct cx_dev *dev, const char *format, ...)
{
	va_list args;

	if (!dev->fabric->trace)
		return;
	va_start(args, format);
	cx_log_line(dev, "trace", format, args);
	va_end(args);
}
