// SPDX-License-Identifier: GPL-2.0
/*
 * The command's memory is the C library's. The library has its own, in
 * preload/heap.c.
 */
#include <stdlib.h>

#include "util.h"

void *heap_resize(void *old, size_t size)
{
	void *memory = realloc(old, size ? size : 1);

	if (!memory)
		out_of_memory();
	return memory;
}

void heap_free(void *memory)
{
	free(memory);
}
