// SPDX-License-Identifier: GPL-2.0
/*
 * Two recordings side by side: programs are paired, then their threads, then
 * their calls.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compare.h"
#include "print.h"

/* How many calls ahead to look for the place where two threads agree again. */
#define LOOKAHEAD 256
/* How many calls in a row are enough to agree. */
#define AGREEMENT 3

struct side {
	struct reader *reader;
	struct streams streams;
	const char *prefix;
	int links;

	/* The next calls of the thread at hand, in a ring. */
	const struct stream *stream;
	uint64_t last;
	uint64_t offsets[LOOKAHEAD], keys[LOOKAHEAD];
	size_t head, count;
};

struct diff {
	struct side a, b;
	struct comparison comparison;
	struct text out;
	long different;
	int fd;
};

static void side_fill(struct side *side)
{
	while (side->stream && side->count < LOOKAHEAD) {
		size_t at = (side->head + side->count) % LOOKAHEAD;

		side->last = stream_next(side->reader, side->stream,
					 side->last);
		if (!side->last) {
			side->stream = NULL;
		} else if (kind_is_verbs(side->reader->call.head.kind)) {
			side->offsets[at] = side->last;
			side->keys[at] = call_key(&side->reader->call);
			side->count++;
		}
	}
}

static uint64_t side_key(const struct side *side, size_t ahead)
{
	return ahead < side->count ?
		       side->keys[(side->head + ahead) % LOOKAHEAD] :
		       0;
}

static bool side_take(struct side *side)
{
	uint64_t offset = side->offsets[side->head];

	side->head = (side->head + 1) % LOOKAHEAD;
	side->count--;
	return reader_read(side->reader, offset);
}

static void print_side(struct diff *diff, const struct side *side)
{
	struct text lines = {};

	print_text(&lines, &side->reader->call);
	print_indented(&diff->out, side->prefix, &lines);
	text_free(&lines);
}

static void flush(struct diff *diff)
{
	write_all(diff->fd, diff->out.data, diff->out.length);
	diff->out.length = 0;
	diff->different++;
}

static void take_lone(struct diff *diff, struct side *side, size_t count)
{
	while (count-- && side_take(side)) {
		text_add(&diff->out, "@ only in the %s\n",
			 side == &diff->a ? "first" : "second");
		print_side(diff, side);
		flush(diff);
	}
}

static void take_both(struct diff *diff)
{
	if (!side_take(&diff->a) || !side_take(&diff->b) ||
	    compare_calls(&diff->comparison, &diff->a.reader->call,
			  &diff->b.reader->call))
		return;
	print_indented(&diff->out, "@ ", &diff->comparison.differences);
	print_side(diff, &diff->a);
	print_side(diff, &diff->b);
	flush(diff);
}

static bool agree(const struct diff *diff, size_t skip_a, size_t skip_b,
		  size_t calls)
{
	if (skip_a >= diff->a.count || skip_b >= diff->b.count)
		return false;
	for (size_t i = 0; i < calls; i++)
		if (side_key(&diff->a, skip_a + i) !=
		    side_key(&diff->b, skip_b + i))
			return false;
	return true;
}

/* Pass over as few calls as will bring the two back in step. */
static void resume(struct diff *diff)
{
	for (size_t calls = AGREEMENT; calls; calls--) {
		for (size_t both = 1; both < diff->a.count + diff->b.count;
		     both++) {
			for (size_t skip = 0; skip <= both; skip++) {
				if (!agree(diff, skip, both - skip, calls))
					continue;
				take_lone(diff, &diff->a, skip);
				take_lone(diff, &diff->b, both - skip);
				return;
			}
		}
	}
	take_lone(diff, &diff->a, diff->a.count);
	take_lone(diff, &diff->b, diff->b.count);
}

/* Either thread may be missing. */
static void diff_threads(struct diff *diff, const struct stream *a,
			 const struct stream *b)
{
	diff->a.stream = a;
	diff->b.stream = b;
	diff->a.last = 0;
	diff->b.last = 0;
	for (;;) {
		side_fill(&diff->a);
		side_fill(&diff->b);
		if (!diff->a.count && !diff->b.count)
			return;
		if (agree(diff, 0, 0, 1))
			take_both(diff);
		else
			resume(diff);
	}
}

/*
 * Each image's claim becomes one more than its partner's place. Like names go
 * first.
 */
static void pair_images(struct streams *a, struct streams *b)
{
	for (int any = 0; any < 2; any++) {
		for (size_t i = 0; i < a->count; i++) {
			struct stream *image = &a->stream[i], *partner;

			if (image->first_of_image != i || image->claim ||
			    !image->has_ordered)
				continue;
			partner = streams_choose(b, image, any);
			if (partner) {
				partner->claim = i + 1;
				image->claim = partner - b->stream + 1;
			}
		}
	}
}

static void diff_images(struct diff *diff)
{
	struct streams *a = &diff->a.streams, *b = &diff->b.streams;

	pair_images(a, b);
	for (const struct stream *thread = a->stream;
	     thread && thread < a->stream + a->count; thread++) {
		uint64_t claim = a->stream[thread->first_of_image].claim;
		struct stream *partner = NULL;

		if (claim)
			partner = streams_find(b, b->stream[claim - 1].image,
					       thread->process, thread->thread);
		if (partner)
			partner->played = partner->last;
		diff_threads(diff, thread, partner);
	}
	for (size_t i = 0; i < b->count; i++)
		if (!b->stream[i].played)
			diff_threads(diff, NULL, &b->stream[i]);
}

static bool side_start(struct side *side)
{
	side->links = memfd_create("uverbs-trace-links", MFD_CLOEXEC);
	side->reader->links = side->links;
	return streams_list(side->reader, &side->streams);
}

static void side_end(struct side *side)
{
	if (side->links >= 0)
		close(side->links);
	side->reader->links = -1;
	streams_free(&side->streams);
}

long diff_recordings(struct reader *a, struct reader *b, int fd)
{
	struct diff diff = {
		.a = { .reader = a, .prefix = "- " },
		.b = { .reader = b, .prefix = "+ ", .links = -1 },
		.fd = fd,
	};

	if (side_start(&diff.a) && side_start(&diff.b))
		diff_images(&diff);
	side_end(&diff.a);
	side_end(&diff.b);
	comparison_free(&diff.comparison);
	text_free(&diff.out);
	return a->error[0] || b->error[0] ? -1 : diff.different;
}
