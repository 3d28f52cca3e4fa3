/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the command and the library within the program agree on. None of it
 * outlives a run.
 */
#ifndef SHARED_H
#define SHARED_H

#include <limits.h>

#include "reader.h"

/* MODE OPTIONS LAUNCHER START, and then FD DEVICE INODE for each line. */
#define SESSION_VARIABLE "UVERBS_TRACE_SESSION"
/*
 * Far enough up to leave the program's numbering alone, and below those that rr
 * takes.
 */
#define HIGH_FD 900

#define DMA_MESSAGE \
	"What the card writes by DMA is not replayed, so no completion comes."

enum mode { MODE_OFF, MODE_RUN, MODE_RECORD, MODE_REPLAY };
enum { OPTION_JSON = 1, OPTION_ALL = 2, OPTION_KEEP_SECRETS = 4 };

/*
 * Descriptors of the launcher. A process that has closed one opens it again
 * through /proc.
 */
enum line { LINE_FILE, LINE_MESSAGES, LINE_STATE, LINES };

/*
 * The start of the state file. In a replay, the streams follow, a watch for
 * each, and the links.
 */
struct state {
	uint8_t attached;
	uint8_t lost;
	uint8_t stopped;
	uint8_t debugged;
	/* Some process awaits an event that may hold a key. */
	uint8_t secret_asked;
	uint8_t scratch;
	uint64_t streams;
	uint64_t end_time;
};

enum watch_level { WATCH_NONE, WATCH_QUEUE, WATCH_COMPLETION };

/*
 * A process holds a lock on its watch. That tells the launcher its pid, and
 * that it lives.
 */
struct watch {
	uint64_t calls;
	/* How long the recorded process took from here to its next call. */
	uint64_t gap;
	uint64_t level;
};

static inline long stream_offset(size_t index)
{
	return (long)(sizeof(struct state) + index * sizeof(struct stream));
}

static inline long watch_offset(size_t streams, size_t index)
{
	return stream_offset(streams) + (long)(index * sizeof(struct watch));
}

#define LINKS_OFFSET watch_offset(MAX_STREAMS, MAX_STREAMS)

/*
 * These neither allocate nor use stdio, for they also run between vfork() and
 * exec.
 */
bool program_find(const char *name, char path[PATH_MAX]);
const char *program_obstacle(const char *path);
int watch_holder(int state, size_t streams, size_t index);
bool process_is_debugged(int pid);
bool device_is_harmless(uint64_t device);

#endif
