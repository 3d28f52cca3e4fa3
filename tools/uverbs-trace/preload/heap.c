// SPDX-License-Identifier: GPL-2.0
/*
 * The library keeps off the program's heap. A program that uses freed memory
 * would otherwise behave differently when traced. Blocks are mappings, and the
 * small ones are kept for later calls, as unmapping is dear with many threads.
 * There is no lock, so neither fork() nor a signal can find one held.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util.h"

#define SPARES 16384

struct block {
	size_t size;
	uint8_t data[] __attribute__((aligned(16)));
};

static const size_t sizes[] = { 4096, 32768 };
static struct block *spares[ARRAY_SIZE(sizes)][SPARES];
/* Roughly how many there are. A race costs one new mapping, and no more. */
static int heights[ARRAY_SIZE(sizes)];

static size_t rank_of(size_t size)
{
	size_t rank = 0;

	while (rank < ARRAY_SIZE(sizes) && size > sizes[rank])
		rank++;
	return rank;
}

static struct block *block_of(void *memory)
{
	return (struct block *)memory - 1;
}

/* The place at the top of a stack that grows or shrinks by one, or NULL. */
static struct block **move_top(size_t rank, int step)
{
	int height = __atomic_load_n(&heights[rank], __ATOMIC_RELAXED);

	do {
		if (height + step < 0 || height + step > SPARES)
			return NULL;
	} while (!__atomic_compare_exchange_n(&heights[rank], &height,
					      height + step, true,
					      __ATOMIC_RELAXED,
					      __ATOMIC_RELAXED));
	return &spares[rank][step > 0 ? height : height - 1];
}

static struct block *block_new(size_t size)
{
	size_t rank = rank_of(size);
	struct block *block = NULL;

	if (rank < ARRAY_SIZE(sizes)) {
		struct block **top = move_top(rank, -1);

		size = sizes[rank];
		if (top)
			block = __atomic_exchange_n(top, NULL,
						    __ATOMIC_ACQUIRE);
	}
	if (block)
		return block;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	block = (void *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
	if (block == MAP_FAILED)
		out_of_memory();
	block->size = size;
	return block;
}

void heap_free(void *memory)
{
	struct block *block, **top;
	size_t rank;

	if (!memory)
		return;
	block = block_of(memory);
	rank = rank_of(block->size);
	top = rank < ARRAY_SIZE(sizes) ? move_top(rank, 1) : NULL;
	if (top)
		block = __atomic_exchange_n(top, block, __ATOMIC_ACQ_REL);
	if (block)
		syscall(SYS_munmap, block, block->size);
}

void *heap_resize(void *old, size_t size)
{
	size_t room = old ? block_of(old)->size - sizeof(struct block) : 0;
	struct block *block;

	if (old && size <= room)
		return old;
	block = block_new(sizeof(*block) + size);
	if (old)
		memcpy(block->data, old, room);
	heap_free(old);
	return block->data;
}
