// SPDX-License-Identifier: GPL-2.0
/* Reading, checking and mending a recording. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "reader.h"

#define WINDOW 8192
#define ASK_NEW "Make a recording with 'uverbs-trace record'."
#define ASK_UNPACKED "Give a file from 'uverbs-trace record', unpacked."
#define ASK_AGAIN "Copy it again, as binary, or make a new recording."

struct reader *reader_new(int fd)
{
	struct reader *reader = heap_zeros(sizeof(*reader));
	off_t size = lseek(fd, 0, SEEK_END);

	reader->fd = fd;
	reader->links = -1;
	reader->size = size > 0 ? size : 0;
	return reader;
}

void reader_free(struct reader *reader)
{
	heap_free(reader->window);
	heap_free(reader);
}

static FORMAT(2) bool fail(struct reader *reader, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	vsnprintf(reader->error, sizeof(reader->error), format, values);
	va_end(values);
	return false;
}

static bool fail_short(struct reader *reader)
{
	return fail(reader,
		    "is truncated: it stops at byte %" PRIu64
		    ", before its end mark. %s",
		    reader->size, ASK_AGAIN);
}

static bool fail_record(struct reader *reader, uint64_t offset, const char *how)
{
	return fail(reader,
		    "is corrupt: the record at byte %" PRIu64 " %s. " ASK_AGAIN,
		    offset, how);
}

static uint8_t *fetch(struct reader *reader, uint64_t offset, size_t size)
{
	ssize_t got;

	if (offset >= reader->start &&
	    offset + size <= reader->start + reader->filled)
		return reader->window + (offset - reader->start);
	if (offset + size > reader->size) {
		fail_short(reader);
		return NULL;
	}
	if (size > reader->room || !reader->window) {
		reader->room = size > WINDOW ? size : WINDOW;
		reader->window = heap_resize(reader->window, reader->room);
	}
	got = pread(reader->fd, reader->window, size > WINDOW ? size : WINDOW,
		    (off_t)offset);
	reader->start = offset;
	reader->filled = got > 0 ? got : 0;
	if (reader->filled >= size)
		return reader->window;
	fail(reader, "cannot be read: %s.",
	     got < 0 ? strerror(errno) : "it shrank meanwhile");
	return NULL;
}

bool reader_start(struct reader *reader)
{
	size_t size = min64(reader->size, sizeof(struct file_head));
	struct file_head head = {};
	const uint8_t *bytes;

	if (!size)
		return fail(reader, "is empty. %s", ASK_NEW);
	bytes = fetch(reader, 0, size);
	if (!bytes)
		return false;
	memcpy(&head, bytes, size);
	if (memcmp(head.magic, FORMAT_MAGIC,
		   min64(size, sizeof(head.magic) - 1)) != 0)
		return fail(reader, "is not a recording. %s", ASK_UNPACKED);
	if (size < sizeof(head))
		return fail_short(reader);
	if (head.magic[7] != '\n' || !head.version || head.reserved)
		return fail(
			reader,
			"is corrupt: its header has been changed. " ASK_AGAIN);
	if (head.version > FORMAT_VERSION)
		return fail(
			reader,
			"has format %u, and this release reads up to %u. %s",
			head.version, FORMAT_VERSION, "Use a newer one.");
	reader->format = head.version;
	return true;
}

bool reader_read(struct reader *reader, uint64_t offset)
{
	uint8_t *record = fetch(reader, offset, sizeof(struct call_head));
	const char *wrong;
	uint32_t size;

	if (!record)
		return false;
	size = load(record, sizeof(size));
	if (size < sizeof(struct call_head) || size > MAX_RECORD || size % 8)
		return fail_record(reader, offset, "has an impossible size");
	record = fetch(reader, offset, size);
	if (!record)
		return false;
	if (!reader->checked && load(record + sizeof(size), sizeof(size)) !=
					record_crc(record, size))
		return fail_record(reader, offset, "fails its checksum");
	wrong = call_decode(&reader->call, record, size);
	return !wrong || fail_record(reader, offset, wrong);
}

/*
 * Visit each record up to the end mark, until one is bad or the visitor fails.
 */
bool reader_walk(struct reader *reader,
		 bool (*visit)(struct reader *, uint64_t, void *),
		 void *context)
{
	if (!reader_start(reader))
		return false;
	for (uint64_t offset = FIRST_RECORD; reader_read(reader, offset);
	     offset += reader->call.head.size) {
		if (!visit(reader, offset, context))
			return false;
		if (reader->call.head.kind == KIND_END) {
			reader->size = offset + reader->call.head.size;
			reader->checked = true;
			return true;
		}
	}
	return false;
}

/*
 * A process that is killed within write() leaves the first pages of a record,
 * and others may append after them. Close such gaps. The file must not be
 * O_APPEND.
 */
bool reader_mend(struct reader *reader)
{
	uint64_t from = FIRST_RECORD, to = from;

	while (from < reader->size) {
		ssize_t size;

		if (!reader_read(reader, from)) {
			from += 8;
			continue;
		}
		size = reader->call.head.size;
		if (to != from && pwrite(reader->fd, fetch(reader, from, size),
					 size, (off_t)to) != size)
			return false;
		from += size;
		to += size;
	}
	return to == reader->size || !ftruncate(reader->fd, (off_t)to);
}
