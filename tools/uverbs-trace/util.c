// SPDX-License-Identifier: GPL-2.0
/* Memory, growing text, a map of numbers, and hashes. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util.h"

struct map_slot {
	uint64_t key, value;
	bool used;
};

void *heap_zeros(size_t size)
{
	return memset(heap_resize(NULL, size), 0, size);
}

/* NULL for no bytes. */
void *heap_copy(const void *bytes, size_t size)
{
	return size ? memcpy(heap_resize(NULL, size), bytes, size) : NULL;
}

/* A little-endian number of up to 8 bytes, at any alignment. */
uint64_t load(const void *bytes, size_t size)
{
	uint64_t value = 0;

	if (size)
		memcpy(&value, bytes, min64(size, sizeof(value)));
	return value;
}

/* FNV-1a. Recordings hold its results, so it cannot change. */
uint64_t hash_bytes(const void *bytes, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
	return hash;
}

uint64_t hash_pair(uint64_t a, uint64_t b)
{
	const uint64_t both[] = { a, b };

	return hash_bytes(both, sizeof(both));
}

static char *text_extend(struct text *text, size_t size)
{
	if (!text->data || text->length + size >= text->room) {
		text->room = 2 * (text->length + size) + 512;
		text->data = heap_resize(text->data, text->room);
	}
	text->length += size;
	text->data[text->length] = 0;
	return text->data + text->length - size;
}

void text_append(struct text *text, const void *bytes, size_t size)
{
	char *end = text_extend(text, size);

	if (size)
		memcpy(end, bytes, size);
}

void text_add(struct text *text, const char *format, ...)
{
	char piece[256];
	va_list values;
	size_t size;

	va_start(values, format);
	size = vsnprintf(piece, sizeof(piece), format, values);
	va_end(values);
	if (size < sizeof(piece)) {
		text_append(text, piece, size);
		return;
	}
	va_start(values, format);
	vsnprintf(text_extend(text, size), size + 1, format, values);
	va_end(values);
}

void text_add_hex(struct text *text, const uint8_t *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";
	char *end = text_extend(text, 2 * size);

	for (size_t i = 0; i < size; i++) {
		*end++ = digits[bytes[i] >> 4];
		*end++ = digits[bytes[i] & 15];
	}
}

/*
 * The length of the UTF-8 sequence at the start, or 0 if it is not a valid one.
 */
static size_t utf8_length(const uint8_t *bytes, size_t size)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = 0;
	uint32_t point;

	while (length < 5 && bytes[0] & 0x80 >> length)
		length++;
	if (length < 2 || length > 4 || length > size)
		return 0;
	point = bytes[0] & 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3f);
	}
	return point >= least[length] && point <= 0x10ffff &&
			       point >> 11 != 0x1b ?
		       length :
		       0;
}

/* A JSON string, which is also safe on a terminal. */
void text_add_quoted(struct text *text, const uint8_t *bytes, size_t size)
{
	text_add(text, "\"");
	for (size_t i = 0; i < size; i++) {
		size_t length = bytes[i] < 0x80 ?
					1 :
					utf8_length(bytes + i, size - i);
		uint8_t last = bytes[i + (length ? length - 1 : 0)];

		if (!length)
			text_add(text, "\\ufffd");
		else if (last == '"' || last == '\\')
			text_add(text, "\\%c", last);
		else if (last == '\n')
			text_add(text, "\\n");
		else if (last < ' ' || last == 0x7f ||
			 (bytes[i] == 0xc2 && last < 0xa0))
			text_add(text, "\\u%04x", last);
		else
			text_append(text, bytes + i, length);
		i += length ? length - 1 : 0;
	}
	text_add(text, "\"");
}

void text_free(struct text *text)
{
	heap_free(text->data);
	*text = (struct text){};
}

static struct map_slot *map_find(const struct map *map, uint64_t key)
{
	size_t at = hash_bytes(&key, sizeof(key)) % map->room;

	while (map->slots[at].used && map->slots[at].key != key)
		at = (at + 1) % map->room;
	return &map->slots[at];
}

static void map_grow(struct map *map)
{
	struct map larger = { .count = map->count, .room = 2 * map->room + 61 };

	larger.slots = heap_zeros(larger.room * sizeof(*larger.slots));
	for (size_t i = 0; i < map->room; i++)
		if (map->slots[i].used)
			*map_find(&larger, map->slots[i].key) = map->slots[i];
	heap_free(map->slots);
	*map = larger;
}

void map_set(struct map *map, uint64_t key, uint64_t value)
{
	struct map_slot *slot;

	if (map->count >= map->room / 2)
		map_grow(map);
	slot = map_find(map, key);
	map->count += !slot->used;
	*slot = (struct map_slot){ key, value, true };
}

/* Leaves the value alone if the key is missing. */
bool map_get(const struct map *map, uint64_t key, uint64_t *value)
{
	const struct map_slot *slot = map->room ? map_find(map, key) : NULL;

	if (!slot || !slot->used)
		return false;
	*value = slot->value;
	return true;
}

void map_free(struct map *map)
{
	heap_free(map->slots);
	*map = (struct map){};
}
