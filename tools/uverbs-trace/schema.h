/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel's declarations say, and what that makes of a call's bytes. */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "call.h"

enum direction { DIR_IN, DIR_OUT, DIR_USE, DIR_NEW, DIR_DESTROY };

enum role {
	ROLE_VALUE,
	ROLE_FLAGS,
	ROLE_BYTES,
	ROLE_PADDING,
	ROLE_ADDRESS,
	ROLE_HANDLE,
	ROLE_FD,
	ROLE_NUMBER, /* Chosen by the driver: a key, a queue's number. */
	ROLE_RANDOM, /* Chosen at random by most programs. */
	ROLE_FIRMWARE,
	ROLE_NETLINK,
	ROLE_TEXT,
	ROLE_UNKNOWN, /* Bytes that may hold addresses. */
};

/* A list of these ends with an empty one. */
struct name {
	uint64_t value;
	const char *name;
};

struct field {
	uint32_t offset, size;
	enum role role;
	const char *name;
	bool is_secret;
};

struct layout {
	uint32_t size, count;
	const struct field *fields;
};

struct attribute {
	uint16_t driver, object, method, id;
	enum direction direction;
	enum role role;
	const char *name;
	const struct layout *layout;
	const struct name *names;
	bool is_secret;
};

/* Bytes of a firmware command or its answer that may hold a key. */
struct secret {
	uint16_t opcode;
	enum direction direction;
	/* A size of 0 takes all that follows. */
	uint32_t offset, size;
};

/* A legacy command. If it has private data, that follows its structures. */
struct command {
	uint32_t number;
	bool has_private;
	const char *name;
	const struct layout *request, *response;
};

/* A part of a call, as far as it is understood. */
struct view {
	const char *name;
	enum direction direction;
	enum role role;
	const struct layout *layout;
	const struct name *names;
	bool repeats;
	bool is_secret;
	/* The value is in the attribute itself. */
	bool is_inline;
	const struct part *part;
	const uint8_t *before, *after;
	size_t before_size, after_size;
};

/* For stepping through the fields of a view. Start with all zeros. */
struct cursor {
	struct field field;
	uint32_t next, element;
	bool done;
};

const char *schema_object(uint64_t driver, uint64_t object);
const char *schema_method(uint64_t driver, uint64_t object, uint64_t method);
const struct attribute *schema_attribute(uint64_t driver, uint64_t object,
					 uint64_t method, uint16_t id);
const struct command *schema_command(uint64_t number);
const struct layout *schema_private(uint64_t driver, const char *verb,
				    bool response);
const struct layout *schema_event(size_t size);
const char *schema_opcode(uint16_t opcode);
const struct secret *schema_secrets(void);
const char *schema_name(const struct name *names, uint64_t value);

bool call_command(const struct call *call, uint64_t *number);
const struct part *call_firmware(const struct call *call);
bool call_opcode(const struct call *call, uint16_t *opcode);
const char *call_verb(const struct call *call);
void view_part(struct view *view, const struct call *call,
	       const struct part *part);
void view_bytes(struct view *view, const struct part *part);
bool view_next(const struct view *view, size_t size, struct cursor *cursor);

static inline bool view_is_output(const struct view *view)
{
	return view->direction == DIR_OUT || view->direction == DIR_NEW;
}

#endif
