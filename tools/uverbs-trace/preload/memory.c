// SPDX-License-Identifier: GPL-2.0
/* The program's pointers may be bad, so the kernel always tries them first. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload.h"

#define SMALLEST_PAGE 4096

/*
 * For kernels and sandboxes that lack process_vm_readv(): move a byte of each
 * page through a file.
 */
static bool probe(long number, char *start, size_t size)
{
	int state = session_line(LINE_STATE);

	for (char *at = start; (size_t)(at - start) < size;
	     at += SMALLEST_PAGE - address_of(at) % SMALLEST_PAGE)
		if (syscall(number, state, at, 1,
			    offsetof(struct state, scratch)) != 1)
			return false;
	return true;
}

static bool move(void *ours, uint64_t address, size_t size, bool write)
{
	/* The ABI carries pointers as numbers. */
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec remote = { (void *)(uintptr_t)address, size };
	struct iovec local = { ours, size };
	static bool must_probe;
	int error = errno;
	long done = 0;

	if (!size || address < SMALLEST_PAGE)
		return !size;
	if (!must_probe) {
		/*
		 * Unlike the pid, this still works when the first thread has
		 * ended.
		 */
		done = syscall(write ? SYS_process_vm_writev :
				       SYS_process_vm_readv,
			       syscall(SYS_gettid), &local, 1, &remote, 1, 0);
		if (done < 0 && errno != EFAULT)
			must_probe = true;
	}
	if (must_probe &&
	    probe(write ? SYS_pread64 : SYS_pwrite64, remote.iov_base, size)) {
		memcpy(write ? remote.iov_base : ours,
		       write ? ours : remote.iov_base, size);
		done = (long)size;
	}
	errno = error;
	return done == (long)size;
}

bool memory_read(void *to, uint64_t address, size_t size)
{
	return move(to, address, size, false);
}

bool memory_write(uint64_t address, const void *from, size_t size)
{
	return move((void *)from, address, size, true);
}

/* NULL if it cannot be read. */
uint8_t *memory_copy(uint64_t address, size_t size)
{
	uint8_t *copy = heap_resize(NULL, size);

	if (memory_read(copy, address, size))
		return copy;
	heap_free(copy);
	return NULL;
}

/*
 * Reading a card's registers may have effects. The kernel cannot pin those, as
 * it can memory.
 */
bool memory_is_plain(void *address)
{
	struct iovec first = { address, 1 };
	int ends[2];
	bool plain;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	plain = vmsplice(ends[1], &first, 1, SPLICE_F_NONBLOCK) == 1;
	close(ends[0]);
	close(ends[1]);
	return plain;
}
