/* SPDX-License-Identifier: GPL-2.0 */
/* Time, writing, and the ways to exit. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NANO 1000000000ULL

enum {
	EXIT_DIFFERENT = 1,
	EXIT_BAD_INPUT = 2,
	EXIT_STOPPED = 125,
	EXIT_UNTRACEABLE = 126,
	EXIT_NOT_FOUND = 127,
};

uint64_t clock_ns(int clock);
bool write_all(int fd, const void *bytes, size_t size);
_Noreturn void out_of_memory(void);

#endif
