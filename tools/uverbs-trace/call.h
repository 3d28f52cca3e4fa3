/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One call, in memory and in a recording. docs/uverbs-trace-format.md describes
 * the bytes.
 */
#ifndef CALL_H
#define CALL_H

#include "util.h"

#define FORMAT_MAGIC "UVTRACE\n"
#define FORMAT_VERSION 2
#define MAX_PARTS 256
#define MAX_RECORD (64U << 20)

struct file_head {
	char magic[8];
	uint32_t version;
	uint32_t reserved;
};

/* These numbers, and all below, are in recordings. Only add to them. */
enum kind {
	KIND_HOST = 1,
	KIND_END,
	KIND_PROCESS,
	KIND_OPEN,
	KIND_IOCTL,
	KIND_WRITE,
	KIND_MMAP,
	KIND_EVENT,
	KIND_SOCKET,
	KIND_SEND,
	KIND_REPLY,
	KIND_NOTICE,
	KIND_FILE,
	KIND_INTERFACE,
	KIND_READY,
	KIND_LIMIT,
};

enum file_action {
	FILE_OPEN,
	FILE_STAT,
	FILE_LSTAT,
	FILE_ACCESS,
	FILE_READLINK,
	FILE_REALPATH,
	FILE_LIST
};

/* The places in call_head.arg: for ioctl and write, mmap, open and socket. */
enum { ARG_DRIVER, ARG_OBJECT, ARG_METHOD, ARG_HEADER };
enum { ARG_COMMAND = ARG_OBJECT, ARG_COUNT };
enum { ARG_LENGTH, ARG_PROTECTION, ARG_OFFSET };
enum { ARG_MODE, ARG_DEVICE };
enum { ARG_PROTOCOL };
/* For reply and notice, file, interface and host. */
enum { ARG_FLAGS, ARG_GROUPS };
enum { ARG_ACTION, ARG_ACCESS };
enum { ARG_REQUEST, ARG_SELECTOR, ARG_VARIANT };
enum { ARG_DATE };

enum {
	CALL_UNREADABLE = 1, /* The argument itself was a bad pointer. */
	CALL_INCOMPLETE = 2, /* The kernel may have written more. */
};

enum {
	PART_UNREADABLE = 1,
	PART_WRITTEN = 2, /* It is the kernel's, changed or not. */
	PART_NEW_FD = 4,
};

/*
 * Parts that are no attribute. Those of a write() have the numbers of
 * INVOKE_WRITE's.
 */
enum { PART_NAME = 0xff00, PART_DATA, PART_INDIRECT };

struct call_head {
	uint32_t size;
	uint32_t crc;
	uint8_t kind;
	uint8_t flags;
	uint16_t parts;
	int32_t error;
	/*
	 * A program image is one exec. The other two are the same in every run
	 * of it.
	 */
	uint64_t image;
	uint32_t process, thread;
	uint32_t pid, tid;
	uint64_t time, duration;
	int64_t result;
	int32_t fd;
	uint32_t channel;
	uint64_t arg[4];
};

struct part_head {
	uint16_t id;
	uint16_t flags;
	uint32_t length;
	uint32_t before_size, after_size;
	uint16_t attr_flags, attr_flags_after;
	uint16_t attr_data;
	uint16_t gaps;
	uint64_t data, data_after;
};

enum gap_reason { GAP_UNWRITTEN = 1, GAP_BLANKED };

/* Bytes of a part that are left out. Zeros stand in their place. */
struct gap {
	uint32_t offset, size;
	uint32_t reason;
};

struct part {
	struct part_head head;
	struct gap *gaps;
	uint8_t *before, *after;
	/* Only during the call; see preload/outputs.c. */
	bool is_marked;
};

struct call {
	struct call_head head;
	struct part part[MAX_PARTS];
};

/* Replay gives these out in each thread's recorded order. */
static inline bool kind_is_ordered(enum kind kind)
{
	return (kind >= KIND_OPEN && kind <= KIND_MMAP) || kind == KIND_SEND ||
	       kind == KIND_REPLY;
}

/* These arrive unasked. */
static inline bool kind_is_event(enum kind kind)
{
	return kind == KIND_EVENT || kind == KIND_NOTICE;
}

/* The talk with the driver, as opposed to finding it. */
static inline bool kind_is_verbs(enum kind kind)
{
	return kind >= KIND_OPEN && kind <= KIND_EVENT;
}

static inline bool part_is_new_handle(const struct part *part)
{
	return !part->head.length && part->head.flags & PART_WRITTEN;
}

/* A call from call_new() owns its parts' bytes. A decoded one borrows them. */
struct call *call_new(enum kind kind);
void call_free(struct call *call);
struct part *call_add(struct call *call, uint16_t id, uint32_t length);
struct part *call_add_input(struct call *call, uint16_t id, const void *bytes,
			    size_t size);
struct part *call_add_output(struct call *call, uint16_t id, const void *bytes,
			     size_t size);
const struct part *call_find(const struct call *call, uint16_t id);

void part_drop_before(struct part *part);
void part_add_gap(struct part *part, size_t offset, size_t size,
		  enum gap_reason reason);
void part_blank(struct part *part, size_t offset, size_t end);
const struct gap *part_gap(const struct part *part, size_t offset, size_t size,
			   enum gap_reason reason);

uint32_t record_crc(const uint8_t *record, size_t size);
void call_encode(const struct call *call, struct text *record);
const char *call_decode(struct call *call, uint8_t *record, size_t size);

#endif
