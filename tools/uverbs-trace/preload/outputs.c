// SPDX-License-Identifier: GPL-2.0
/*
 * Which bytes of an output are the kernel's. It does not say, and may write
 * just what was there. So for the length of the call, each word of the buffer
 * that is not zero gives way to a mark. A mark that survives was not written:
 * the program gets its word back, and the recording gets a gap.
 */
#include <string.h>

#include "preload.h"
#include "schema.h"

#define WORD sizeof(uint32_t)

static const uint32_t mark = 0xd3c75a9e;

static bool overlaps(const struct part *part, uint64_t address, size_t size)
{
	return part->head.data < address + size &&
	       address < part->head.data + part->head.length;
}

/* Another part whose memory has some of this one's. */
static const struct part *neighbour(const struct call *call,
				    const struct part *part)
{
	for (const struct part *other = call->part;
	     other < call->part + call->head.parts; other++)
		if (other != part && other->head.before_size &&
		    overlaps(part, other->head.data, other->head.length))
			return other;
	return NULL;
}

/* Only the table can tell beforehand that the kernel will not read a buffer. */
static bool may_mark(const struct call *call, const struct part *part)
{
	struct view view;

	if (!part->head.before_size ||
	    (call->head.kind == KIND_WRITE &&
	     !schema_command(call->head.arg[ARG_COMMAND])))
		return false;
	view_part(&view, call, part);
	return view.direction == DIR_OUT && !neighbour(call, part);
}

static bool put_marks(const struct part *part)
{
	uint8_t *bytes = heap_copy(part->before, part->head.length);
	bool marked = false;

	for (size_t at = 0; at + WORD <= part->head.length; at += WORD) {
		if (load(bytes + at, WORD)) {
			memcpy(bytes + at, &mark, WORD);
			marked = true;
		}
	}
	if (marked &&
	    !memory_write(part->head.data, bytes, part->head.length)) {
		memory_write(part->head.data, part->before, part->head.length);
		marked = false;
	}
	heap_free(bytes);
	return marked;
}

/* Just before the real call, whose request lies at this address. */
void outputs_mark(struct call *call, uint64_t address)
{
	const uint64_t *arg = call->head.arg;
	size_t size = call->head.kind == KIND_WRITE ? arg[ARG_COUNT] :
						      (uint16_t)arg[ARG_HEADER];

	for (struct part *part = call->part;
	     part < call->part + call->head.parts; part++)
		part->is_marked = may_mark(call, part) &&
				  !overlaps(part, address, size) &&
				  put_marks(part);
}

/* Such a buffer hides nothing, for the recording has the input. */
static bool is_also_input(const struct call *call, const struct part *part)
{
	const struct part *other = neighbour(call, part);

	return other && !other->head.after_size && !call_firmware(call) &&
	       other->head.data == part->head.data &&
	       other->head.length >= part->head.length;
}

/* For a word with no mark. If in doubt, a replay leaves it alone. */
static bool seems_written(const struct part *part, size_t at, size_t size)
{
	uint32_t word = load(part->after + at, size);

	if (word != load(part->before + at, size))
		return true;
	if (!(part->head.flags & PART_WRITTEN))
		return false;
	/*
	 * Zeros give nothing away, and the kernel's flag speaks for the start.
	 */
	return !word || !at || (size < WORD && !part->head.gaps);
}

static void find_gaps(struct part *part)
{
	for (size_t at = 0; at < part->head.after_size; at += WORD) {
		size_t size = min64(WORD, part->head.after_size - at);
		bool has_mark = part->is_marked && size == WORD &&
				load(part->before + at, WORD);

		if (has_mark ? load(part->after + at, WORD) != mark :
			       seems_written(part, at, size))
			continue;
		memset(part->after + at, 0, size);
		part_add_gap(part, at, size, GAP_UNWRITTEN);
	}
}

static void take_marks(const struct part *part)
{
	if (!part->after)
		memory_write(part->head.data, part->before, part->head.length);
	for (int i = 0; i < part->head.gaps; i++) {
		const struct gap *gap = &part->gaps[i];

		memory_write(part->head.data + gap->offset,
			     part->before + gap->offset, gap->size);
	}
}

/* After it: take the marks away, and forget what the buffers held before. */
void outputs_settle(struct call *call)
{
	struct part *part, *end = call->part + call->head.parts;

	for (part = call->part; part < end; part++) {
		if (part->before && part->after &&
		    !(part->head.flags & PART_WRITTEN &&
		      is_also_input(call, part)))
			find_gaps(part);
		if (part->is_marked)
			take_marks(part);
	}
	for (part = call->part; part < end; part++) {
		struct view view;

		view_part(&view, call, part);
		if (view.direction == DIR_OUT)
			part_drop_before(part);
	}
}
