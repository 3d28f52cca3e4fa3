// SPDX-License-Identifier: GPL-2.0
/* Making a call, and turning it into a record and back. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "call.h"

_Static_assert(sizeof(struct call_head) == 104 &&
		       sizeof(struct part_head) == 40,
	       "the format is fixed");

static uint32_t crc_table[256];

struct call *call_new(enum kind kind)
{
	struct call *call = heap_resize(NULL, sizeof(*call));

	call->head = (struct call_head){ .kind = kind, .fd = -1 };
	return call;
}

void call_free(struct call *call)
{
	for (int i = 0; i < call->head.parts; i++) {
		heap_free(call->part[i].gaps);
		heap_free(call->part[i].before);
		heap_free(call->part[i].after);
	}
	heap_free(call);
}

/* The caller keeps within MAX_PARTS. */
struct part *call_add(struct call *call, uint16_t id, uint32_t length)
{
	struct part *part = &call->part[call->head.parts++];

	*part = (struct part){ .head = { .id = id, .length = length } };
	return part;
}

struct part *call_add_input(struct call *call, uint16_t id, const void *bytes,
			    size_t size)
{
	struct part *part = call_add(call, id, size);

	part->before = heap_copy(bytes, size);
	part->head.before_size = size;
	return part;
}

struct part *call_add_output(struct call *call, uint16_t id, const void *bytes,
			     size_t size)
{
	struct part *part = call_add(call, id, size);

	part->after = heap_copy(bytes, size);
	part->head.after_size = size;
	part->head.flags = PART_WRITTEN;
	return part;
}

/* A part that is missing looks like an empty one. */
const struct part *call_find(const struct call *call, uint16_t id)
{
	static const struct part empty;

	for (int i = 0; i < call->head.parts; i++)
		if (call->part[i].head.id == id)
			return &call->part[i];
	return &empty;
}

void part_drop_before(struct part *part)
{
	heap_free(part->before);
	part->before = NULL;
	part->head.before_size = 0;
}

/* The caller clears the bytes. With no room for more, the last gap grows. */
void part_add_gap(struct part *part, size_t offset, size_t size,
		  enum gap_reason reason)
{
	uint16_t count = part->head.gaps;
	struct gap *last = count ? &part->gaps[count - 1] : NULL;

	if (last && last->reason == reason &&
	    last->offset + last->size == offset) {
		last->size += size;
	} else if (last && count == UINT16_MAX) {
		last->size = part->head.length - last->offset;
	} else {
		if (!last || !(count & (count - 1)))
			part->gaps =
				heap_resize(part->gaps,
					    (2UL * count + 1) * sizeof(*last));
		part->gaps[part->head.gaps++] = (struct gap){ offset, size,
							      reason };
	}
}

/* Blank the bytes from one offset up to another, or up to the part's end. */
void part_blank(struct part *part, size_t offset, size_t end)
{
	struct part_head *head = &part->head;
	uint8_t *bytes = head->after_size ? part->after : part->before;
	size_t size = head->after_size ? head->after_size : head->before_size;

	/* A small input is in the attribute itself. */
	if (!size && head->length <= sizeof(head->data)) {
		bytes = (uint8_t *)&head->data;
		size = head->length;
	}
	end = min64(end, size);
	if (offset >= end)
		return;
	memset(bytes + offset, 0, end - offset);
	head->data_after = head->data;
	part_add_gap(part, offset, end - offset, GAP_BLANKED);
}

/* The first gap with this reason that has any of these bytes, or NULL. */
const struct gap *part_gap(const struct part *part, size_t offset, size_t size,
			   enum gap_reason reason)
{
	for (int i = 0; i < part->head.gaps; i++) {
		const struct gap *gap = &part->gaps[i];

		if (gap->reason == reason && gap->offset < offset + size &&
		    offset < gap->offset + gap->size)
			return gap;
	}
	return NULL;
}

static void crc_prepare(void)
{
	for (uint32_t byte = 0; byte < ARRAY_SIZE(crc_table); byte++) {
		uint32_t crc = byte;

		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
		crc_table[byte] = crc;
	}
}

/* zlib's CRC-32, without loading zlib into a program that may bring its own. */
uint32_t record_crc(const uint8_t *record, size_t size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	uint32_t crc = ~0U;

	pthread_once(&once, crc_prepare);
	for (size_t i = offsetof(struct call_head, kind); i < size; i++)
		crc = crc >> 8 ^ crc_table[(crc ^ record[i]) & 0xff];
	return ~crc;
}

void call_encode(const struct call *call, struct text *record)
{
	const uint64_t zero = 0;
	size_t start = record->length;
	uint32_t front[2];

	text_append(record, &call->head, sizeof(call->head));
	for (const struct part *part = call->part;
	     part < call->part + call->head.parts; part++) {
		text_append(record, &part->head, sizeof(part->head));
		text_append(record, part->gaps,
			    part->head.gaps * sizeof(struct gap));
		text_append(record, part->before, part->head.before_size);
		text_append(record, part->after, part->head.after_size);
		text_append(record, &zero, (start - record->length) % 8);
	}
	front[0] = record->length - start;
	front[1] = record_crc((uint8_t *)record->data + start, front[0]);
	memcpy(record->data + start, front, sizeof(front));
}

static bool gaps_fit(const struct part *part)
{
	for (int i = 0; i < part->head.gaps; i++) {
		const struct gap *gap = &part->gaps[i];

		if ((gap->reason != GAP_UNWRITTEN &&
		     gap->reason != GAP_BLANKED) ||
		    (uint64_t)gap->offset + gap->size > part->head.length)
			return false;
	}
	return true;
}

/*
 * Returns what is wrong, or NULL. The record is at least as long as its head.
 */
const char *call_decode(struct call *call, uint8_t *record, size_t size)
{
	size_t at = sizeof(call->head);

	memcpy(&call->head, record, at);
	if (!call->head.kind || call->head.kind >= KIND_LIMIT)
		return "is of no known kind";
	if (call->head.parts > MAX_PARTS)
		return "has too many parts";
	for (struct part *part = call->part;
	     part < call->part + call->head.parts; part++) {
		uint64_t gaps, bytes;

		if (size - at < sizeof(part->head))
			return "is too short for its parts";
		memcpy(&part->head, record + at, sizeof(part->head));
		at += sizeof(part->head);
		gaps = part->head.gaps * sizeof(struct gap);
		bytes = (gaps + part->head.before_size + part->head.after_size +
			 7) &
			~7ULL;
		if (bytes > size - at ||
		    part->head.before_size > part->head.length ||
		    part->head.after_size > part->head.length)
			return "has a part of an impossible size";
		part->gaps = (struct gap *)(record + at);
		if (!gaps_fit(part))
			return "has an impossible gap";
		part->before = record + at + gaps;
		part->after = part->before + part->head.before_size;
		at += bytes;
	}
	return at == size ? NULL : "is longer than its parts";
}
