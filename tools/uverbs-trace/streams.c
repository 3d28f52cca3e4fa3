// SPDX-License-Identifier: GPL-2.0
/*
 * The threads of a recording, and which of them a running or another recorded
 * thread is.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "reader.h"

struct listing {
	struct streams *streams;
	struct map images, processes;
	uint64_t previous;
};

/* The arguments are those of /proc/self/cmdline. */
void stream_name(struct stream *stream, const uint8_t *arguments, size_t size)
{
	size_t start = 0, end = 0;

	for (; end < size && arguments[end]; end++)
		if (arguments[end] == '/')
			start = end + 1;
	if (!size)
		return;
	stream->name = hash_bytes(arguments + start, end - start);
	stream->arguments = hash_bytes(arguments + start, size - start);
}

/* The first stream to come with this key. */
static uint64_t first_with(struct map *map, uint64_t key, uint64_t candidate)
{
	if (!map_get(map, key, &candidate))
		map_set(map, key, candidate);
	return candidate;
}

static uint64_t thread_key(uint64_t image, uint32_t process, uint32_t thread)
{
	return hash_pair(image, (uint64_t)process << 32 | thread);
}

/*
 * A link is a distance in units of 8 bytes. No record is shorter than its head,
 * so each has a place of its own. Links only save time: without one, the
 * records between are read.
 */
static long link_place(const struct reader *reader, uint64_t offset)
{
	return reader->links_start +
	       (long)(offset / sizeof(struct call_head) * sizeof(uint32_t));
}

static void link_add(struct reader *reader, uint64_t from, uint64_t to)
{
	uint32_t distance = min64((to - from) / 8, UINT32_MAX);

	if (reader->links >= 0 && distance != UINT32_MAX &&
	    pwrite(reader->links, &distance, sizeof(distance),
		   link_place(reader, from)) < 0)
		reader->links = -1;
}

static uint64_t link_follow(const struct reader *reader, uint64_t from)
{
	uint32_t distance;

	if (reader->links < 0 ||
	    pread(reader->links, &distance, sizeof(distance),
		  link_place(reader, from)) != sizeof(distance))
		return from;
	return from + 8ULL * distance;
}

static bool list_record(struct reader *reader, uint64_t offset, void *context)
{
	const struct call_head *head = &reader->call.head;
	uint64_t process = hash_pair(head->image, head->process), at;
	struct listing *listing = context;
	struct streams *streams = listing->streams;
	struct stream *stream;

	streams->end_time = head->time;
	if (head->kind == KIND_HOST || head->kind == KIND_END)
		return true;
	at = first_with(&streams->places,
			thread_key(head->image, head->process, head->thread),
			streams->count);
	if (at == MAX_STREAMS) {
		streams->excess = offset;
		snprintf(
			reader->error, sizeof(reader->error),
			"has calls from over %d threads. Record a shorter run.",
			MAX_STREAMS);
		return false;
	}
	if (at == streams->count) {
		if (!(at & (at - 1)))
			streams->stream =
				heap_resize(streams->stream,
					    (2 * at + 1) * sizeof(*stream));
		streams->stream[streams->count++] = (struct stream){
			.image = head->image,
			.process = head->process,
			.thread = head->thread,
			.first_of_image = first_with(&listing->images,
						     head->image, at),
			.first_of_process = first_with(&listing->processes,
						       process, at),
			.first = offset,
		};
	}
	stream = &streams->stream[at];
	if (stream->last && stream->last != listing->previous)
		link_add(reader, stream->last, offset);
	listing->previous = offset;
	stream->last = offset;
	if (kind_is_ordered(head->kind)) {
		stream->last_ordered = offset;
		streams->stream[stream->first_of_image].has_ordered = true;
	} else if (head->kind == KIND_PROCESS) {
		const struct part *arguments = call_find(&reader->call,
							 PART_NAME);

		stream_name(&streams->stream[stream->first_of_image],
			    arguments->before, arguments->head.before_size);
	}
	return true;
}

/* This also checks the whole recording. */
bool streams_list(struct reader *reader, struct streams *streams)
{
	struct listing listing = { .streams = streams };
	bool good = reader_walk(reader, list_record, &listing);

	map_free(&listing.images);
	map_free(&listing.processes);
	return good;
}

void streams_free(struct streams *streams)
{
	heap_free(streams->stream);
	map_free(&streams->places);
}

bool stream_has(const struct stream *stream, const struct call_head *head)
{
	return head->image == stream->image &&
	       head->process == stream->process &&
	       head->thread == stream->thread;
}

/*
 * Read the stream's next record after an offset, or its first after 0. Returns
 * its offset, or 0.
 */
uint64_t stream_next(struct reader *reader, const struct stream *stream,
		     uint64_t after)
{
	uint64_t at = after > stream->first ? after : stream->first, own = 0;

	while (at <= stream->last && reader_read(reader, at)) {
		bool is_own = stream_has(stream, &reader->call.head);
		uint64_t link = own && !is_own ? link_follow(reader, own) : 0;

		if (is_own && at != after)
			return at;
		own = is_own ? at : 0;
		at = link > at ? link : at + reader->call.head.size;
	}
	return 0;
}

/*
 * The first unclaimed image with the same command line, or else the same name,
 * or else any with calls.
 */
struct stream *streams_choose(const struct streams *streams,
			      const struct stream *like, bool any)
{
	struct stream *best = NULL;
	int best_score = 0;

	for (size_t i = 0; i < streams->count; i++) {
		struct stream *image = &streams->stream[i];
		int score = 2 * (image->arguments == like->arguments) +
			    2 * (image->name == like->name) +
			    (any && image->has_ordered);

		if (image->first_of_image == i && !image->claim &&
		    score > best_score) {
			best = image;
			best_score = score;
		}
	}
	return best;
}

/* Streams that were not listed here, but copied, get their map on first use. */
struct stream *streams_find(struct streams *streams, uint64_t image,
			    uint32_t process, uint32_t thread)
{
	uint64_t at;

	for (at = streams->places.count ? streams->count : 0;
	     at < streams->count; at++) {
		const struct stream *stream = &streams->stream[at];

		map_set(&streams->places,
			thread_key(stream->image, stream->process,
				   stream->thread),
			at);
	}
	if (!map_get(&streams->places, thread_key(image, process, thread), &at))
		return NULL;
	return &streams->stream[at];
}
