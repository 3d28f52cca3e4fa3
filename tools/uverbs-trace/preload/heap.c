// SPDX-License-Identifier: GPL-2.0
/*
 * The library keeps off the program's heap. A program that uses freed memory
 * would otherwise behave differently when traced. Blocks are mappings, and a
 * few are kept for the next call. There is no lock, so neither fork() nor a
 * signal can find one held.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util.h"

#define SPARES 32

struct block {
	size_t size;
	uint8_t data[] __attribute__((aligned(16)));
};

static const size_t sizes[] = { 4096, 32768 };
static struct block *spares[ARRAY_SIZE(sizes)][SPARES];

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

static struct block *block_new(size_t size)
{
	size_t rank = rank_of(size);
	struct block *block = NULL;

	if (rank < ARRAY_SIZE(sizes)) {
		size = sizes[rank];
		for (int i = 0; !block && i < SPARES; i++)
			if (__atomic_load_n(&spares[rank][i], __ATOMIC_RELAXED))
				block = __atomic_exchange_n(&spares[rank][i],
							    NULL,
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
	struct block *block;
	size_t rank;

	if (!memory)
		return;
	block = block_of(memory);
	rank = rank_of(block->size);
	for (int i = 0; rank < ARRAY_SIZE(sizes) && i < SPARES; i++) {
		struct block *none = NULL;

		if (!__atomic_load_n(&spares[rank][i], __ATOMIC_RELAXED) &&
		    __atomic_compare_exchange_n(&spares[rank][i], &none, block,
						false, __ATOMIC_RELEASE,
						__ATOMIC_RELAXED))
			return;
	}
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
