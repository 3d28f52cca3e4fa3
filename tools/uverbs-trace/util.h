/* SPDX-License-Identifier: GPL-2.0 */
/* Memory, growing text, a map of numbers, and hashes. */
#ifndef UTIL_H
#define UTIL_H

#include "system.h"

#if __SIZEOF_POINTER__ != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "uverbs-trace needs a 64-bit little-endian machine"
#endif

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

/* Always ends in a zero byte, once it has data. */
struct text {
	char *data;
	size_t length, room;
};

struct map {
	struct map_slot *slots;
	size_t count, room;
};

static inline uint64_t min64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* None of these fails. */
void *heap_resize(void *old, size_t size);
void *heap_zeros(size_t size);
void *heap_copy(const void *bytes, size_t size);
void heap_free(void *memory);

uint64_t load(const void *bytes, size_t size);
uint64_t hash_bytes(const void *bytes, size_t size);
uint64_t hash_pair(uint64_t a, uint64_t b);

void text_append(struct text *text, const void *bytes, size_t size);
FORMAT(2) void text_add(struct text *text, const char *format, ...);
void text_add_hex(struct text *text, const uint8_t *bytes, size_t size);
void text_add_quoted(struct text *text, const uint8_t *bytes, size_t size);
void text_free(struct text *text);

void map_set(struct map *map, uint64_t key, uint64_t value);
bool map_get(const struct map *map, uint64_t key, uint64_t *value);
void map_free(struct map *map);

#endif
