// SPDX-License-Identifier: GPL-2.0
/* The system calls that everything else, even the heap, rests on. */
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

uint64_t clock_ns(int clock)
{
	struct timespec now = {};

	clock_gettime(clock, &now);
	return now.tv_sec * NANO + now.tv_nsec;
}

/* The bare system call is neither hooked nor a point of cancellation. */
bool write_all(int fd, const void *bytes, size_t size)
{
	while (size) {
		long done = syscall(SYS_write, fd, bytes, size);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return false;
		bytes = (const char *)bytes + done;
		size -= done;
	}
	return true;
}

void out_of_memory(void)
{
	static const char message[] = "uverbs-trace: out of memory\n";

	write_all(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(EXIT_STOPPED);
}
