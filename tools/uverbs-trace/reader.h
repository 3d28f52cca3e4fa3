/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a recording through a small window, and listing its threads. */
#ifndef READER_H
#define READER_H

#include "call.h"

#define FIRST_RECORD sizeof(struct file_head)
/* The most threads in a recording, for record, replay and diff alike. */
#define MAX_STREAMS 65536

struct reader {
	int fd;
	uint64_t size;
	uint32_t format;
	/* Set once a walk has reached the end, to spare the checksums. */
	bool checked;
	uint8_t *window;
	uint64_t start, filled, room;
	/* A file, or -1, with the way from a record to its thread's next. */
	int links;
	long links_start;
	/* The last record read, good until the next. */
	struct call call;
	char error[256];
};

/*
 * The calls of one thread. The first stream of a process or an image also
 * stands for that.
 */
struct stream {
	uint64_t image;
	uint32_t process, thread;
	uint32_t first_of_image, first_of_process;
	uint64_t first, last;
	uint64_t last_ordered;

	/* Of an image. */
	uint64_t name, arguments;
	uint64_t claim;
	bool has_ordered;

	/* How far a replay has come: the last ordered call that it took. */
	uint64_t played;
	/*
	 * The same for records of any kind; and whether other threads have
	 * given up waiting for it.
	 */
	uint64_t reached;
	bool lags;
};

struct streams {
	struct stream *stream;
	size_t count;
	uint64_t end_time;
	/* The first record of a thread too many, or 0. */
	uint64_t excess;
	struct map places;
};

struct reader *reader_new(int fd);
void reader_free(struct reader *reader);
bool reader_start(struct reader *reader);
bool reader_read(struct reader *reader, uint64_t offset);
bool reader_walk(struct reader *reader,
		 bool (*visit)(struct reader *, uint64_t, void *),
		 void *context);
bool reader_mend(struct reader *reader);

bool streams_list(struct reader *reader, struct streams *streams);
bool stream_has(const struct stream *stream, const struct call_head *head);
uint64_t stream_next(struct reader *reader, const struct stream *stream,
		     uint64_t after);
void stream_name(struct stream *stream, const uint8_t *arguments, size_t size);
struct stream *streams_choose(const struct streams *streams,
			      const struct stream *like, bool any);
void streams_free(struct streams *streams);
struct stream *streams_find(struct streams *streams, uint64_t image,
			    uint32_t process, uint32_t thread);

#endif
