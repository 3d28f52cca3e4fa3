// SPDX-License-Identifier: GPL-2.0
/*
 * Replay compares what two calls ask, and diff also what they got. In a replay
 * the program is handed the recorded handles and numbers, so there those must
 * be equal.
 */
#include <inttypes.h>
#include <linux/netlink.h>
#include <string.h>

#include "compare.h"
#include "print.h"

/* Offsets in firmware commands. */
#define MKEY_START_ADDR 0x20
#define MKEY_TRANSLATIONS 0x110
#define NEW_OBJECT_ID 8
#define OBJECT_ID_MASK 0xffffffU

/*
 * One part of two calls. The bytes are the inputs, or for an output what came
 * back.
 */
struct pair {
	struct comparison *comparison;
	const struct call *call;
	struct view a, b;
	const uint8_t *bytes_a, *bytes_b;
	bool is_output;
};

/* Equal for calls that do the same thing, whatever their values. */
uint64_t call_key(const struct call *call)
{
	struct fact facts[MAX_FACTS];
	size_t count = call_facts(call, facts);
	uint64_t key = call->head.kind;

	for (size_t i = 0; i < count; i++)
		if (facts[i].is_enum)
			key = hash_pair(key, facts[i].number);
	return key;
}

/* Where Linux puts heaps, stacks and libraries. */
static bool looks_like_address(uint64_t value)
{
	return value >> 38 && !(value >> 48);
}

/* Only format 1 says what a buffer held before. Later ones have zeros there. */
static bool touched(const struct view *view, size_t at)
{
	return view->after[at] !=
	       (at < view->before_size ? view->before[at] : 0);
}

static bool is_blanked(const struct pair *pair, size_t at)
{
	return part_gap(pair->a.part, at, 1, GAP_BLANKED) ||
	       part_gap(pair->b.part, at, 1, GAP_BLANKED);
}

/*
 * A byte of an output that neither kernel changed is just what lay in the
 * buffer.
 */
static bool same_bytes(const struct pair *pair, size_t offset, size_t size)
{
	for (size_t at = offset; at < offset + size; at++)
		if (pair->bytes_a[at] != pair->bytes_b[at] &&
		    !is_blanked(pair, at) &&
		    (!pair->is_output || touched(&pair->a, at) ||
		     touched(&pair->b, at)))
			return false;
	return true;
}

static void learn_number(struct comparison *comparison, uint32_t a, uint32_t b)
{
	if (!comparison->is_replay && a != b)
		map_set(&comparison->numbers, (uint64_t)a << 32 | b, true);
}

static bool known_number(const struct comparison *comparison, uint32_t a,
			 uint32_t b)
{
	uint64_t found;

	return a == b ||
	       map_get(&comparison->numbers, (uint64_t)a << 32 | b, &found);
}

static bool is_opcode(const struct call *call, const char *word)
{
	uint16_t opcode;

	return call_opcode(call, &opcode) && schema_opcode(opcode) &&
	       strstr(schema_opcode(opcode), word);
}

static bool same_firmware_word(const struct pair *pair, size_t at, uint32_t a,
			       uint32_t b)
{
	if (pair->is_output && at == NEW_OBJECT_ID &&
	    (is_opcode(pair->call, "_CREATE_") ||
	     is_opcode(pair->call, "_ALLOC_")))
		learn_number(pair->comparison, a & OBJECT_ID_MASK,
			     b & OBJECT_ID_MASK);
	if (!pair->is_output && is_opcode(pair->call, "CREATE_MKEY") &&
	    (at / 8 == MKEY_START_ADDR / 8 ||
	     (at >= MKEY_TRANSLATIONS && at % 16 >= 8)))
		return true;
	/*
	 * A word holds a number whole, or one in its first byte and another in
	 * the rest.
	 */
	return known_number(pair->comparison, a, b) ||
	       (known_number(pair->comparison, a >> 24, b >> 24) &&
		known_number(pair->comparison, a & OBJECT_ID_MASK,
			     b & OBJECT_ID_MASK));
}

/*
 * Is there a reason for these four bytes to differ, where no layout names them?
 */
static bool excused(const struct pair *pair, const struct field *field,
		    size_t at)
{
	size_t end = field->offset + field->size, word = at & ~7UL,
	       size = min64(4, end - at);
	uint32_t a = load(pair->bytes_a + at, size),
		 b = load(pair->bytes_b + at, size);

	if (field->role == ROLE_FIRMWARE)
		return same_firmware_word(pair, at, __builtin_bswap32(a),
					  __builtin_bswap32(b));
	if (field->role == ROLE_NETLINK)
		return at == offsetof(struct nlmsghdr, nlmsg_seq) ||
		       at == offsetof(struct nlmsghdr, nlmsg_pid);
	if (field->role != ROLE_UNKNOWN)
		return false;
	return known_number(pair->comparison, a, b) ||
	       (word + 8 <= end &&
		looks_like_address(load(pair->bytes_a + word, 8)) &&
		looks_like_address(load(pair->bytes_b + word, 8)));
}

static void name_difference(const struct pair *pair, const struct field *field)
{
	struct text *out = &pair->comparison->differences;

	text_add(out, "%s",
		 pair->a.name ? pair->a.name : "an unknown attribute");
	if (field->name)
		text_add(out, ".%s", field->name);
}

static void compare_bytes(const struct pair *pair, const struct field *field)
{
	struct text *out = &pair->comparison->differences;
	size_t end = field->offset + field->size;

	for (size_t at = field->offset; at < end; at += 4) {
		size_t size = min64(4, end - at);

		if (same_bytes(pair, at, size) || excused(pair, field, at))
			continue;
		name_difference(pair, field);
		text_add(out, " at byte %zu: ", at - field->offset);
		text_add_hex(out, pair->bytes_a + at, size);
		text_add(out, " became ");
		text_add_hex(out, pair->bytes_b + at, size);
		text_add(out, "\n");
		return;
	}
}

/*
 * Handles may have any numbers, but must name the objects that the same calls
 * made.
 */
static bool same_handle(const struct pair *pair, uint32_t a, uint32_t b)
{
	uint64_t key = (uint64_t)pair->call->head.channel << 32 | a, wanted = b;

	if (pair->is_output) {
		map_set(&pair->comparison->handles, key, b);
		learn_number(pair->comparison, a, b);
		return true;
	}
	map_get(&pair->comparison->handles, key, &wanted);
	/* The legacy commands leave a handle that they do not use at zero. */
	return wanted == b || (!a && !b && pair->a.layout);
}

static bool same_scalar(const struct pair *pair, const struct field *field)
{
	uint64_t a = load(pair->bytes_a + field->offset, field->size);
	uint64_t b = load(pair->bytes_b + field->offset, field->size);
	struct comparison *comparison = pair->comparison;

	switch (field->role) {
	case ROLE_ADDRESS:
		/*
		 * Events bring these back. The smallest are port numbers there.
		 */
		if (comparison->is_replay && a > UINT8_MAX &&
		    (!field->name || strcmp(field->name, "response") != 0))
			map_set(&comparison->addresses, a, b);
		return true;
	case ROLE_PADDING:
	case ROLE_FD:
	case ROLE_RANDOM:
		return true;
	case ROLE_HANDLE:
		return comparison->is_replay ? a == b : same_handle(pair, a, b);
	case ROLE_NUMBER:
		learn_number(comparison, a, b);
		return !comparison->is_replay || a == b;
	default:
		return same_bytes(pair, field->offset, field->size);
	}
}

static void compare_field(const struct pair *pair, const struct field *field)
{
	struct text *out = &pair->comparison->differences;

	if (field->role == ROLE_BYTES ||
	    (field->role >= ROLE_FIRMWARE && field->role != ROLE_TEXT)) {
		compare_bytes(pair, field);
	} else if (!same_scalar(pair, field)) {
		name_difference(pair, field);
		text_add(out, ": ");
		print_field(out, &pair->a, field, pair->bytes_a);
		text_add(out, " became ");
		print_field(out, &pair->a, field, pair->bytes_b);
		text_add(out, "\n");
	}
}

static void compare_number(struct comparison *comparison, const char *owner,
			   const char *what, uint64_t a, uint64_t b)
{
	if (a != b)
		text_add(&comparison->differences,
			 "the %s of %s: %#" PRIx64 " became %#" PRIx64 "\n",
			 what, owner, a, b);
}

/*
 * An output that an unknown method left alone looks like an input, but holds
 * anything.
 */
static bool may_be_idle_output(const struct pair *pair, const struct part *a,
			       const struct part *b)
{
	return !pair->a.name && !pair->is_output && a->head.length &&
	       !((a->head.flags | b->head.flags) & PART_UNREADABLE) &&
	       (pair->a.is_inline || pair->call->head.error);
}

static void compare_parts(struct pair *pair, const struct part *a,
			  const struct part *b, bool with_outputs)
{
	struct comparison *comparison = pair->comparison;
	size_t known = comparison->differences.length, size;
	struct cursor cursor = {};
	const char *name;

	view_part(&pair->a, pair->call, a);
	pair->b = pair->a;
	view_bytes(&pair->b, b);
	pair->is_output = view_is_output(&pair->a);
	name = pair->a.name ? pair->a.name : "an unknown attribute";

	compare_number(comparison, name, "number", a->head.id, b->head.id);
	compare_number(comparison, name, "length", a->head.length,
		       b->head.length);
	compare_number(comparison, name, "flags", a->head.attr_flags,
		       b->head.attr_flags);
	compare_number(comparison, name, "element", a->head.attr_data,
		       b->head.attr_data);
	if (!pair->a.is_inline &&
	    (a->head.flags ^ b->head.flags) & PART_UNREADABLE)
		text_add(&comparison->differences,
			 "%s is a bad pointer in one call only\n", name);
	if (comparison->differences.length != known ||
	    (pair->is_output && !with_outputs))
		return;
	if (may_be_idle_output(pair, a, b))
		return;

	pair->bytes_a = pair->is_output ? pair->a.after : pair->a.before;
	pair->bytes_b = pair->is_output ? pair->b.after : pair->b.before;
	size = pair->is_output ?
		       min64(pair->a.after_size, pair->b.after_size) :
		       min64(pair->a.before_size, pair->b.before_size);
	while (view_next(&pair->a, size, &cursor))
		compare_field(pair, &cursor.field);
}

static void compare_heads(struct comparison *comparison,
			  const struct call_head *a, const struct call_head *b)
{
	const char *name = kind_name(a->kind);

	if ((a->flags ^ b->flags) & CALL_UNREADABLE)
		text_add(&comparison->differences,
			 "the argument is a bad pointer in one call only\n");
	if (a->kind == KIND_IOCTL || a->kind == KIND_WRITE) {
		compare_number(comparison, name, "driver", a->arg[ARG_DRIVER],
			       b->arg[ARG_DRIVER]);
		compare_number(comparison, name, "header", a->arg[ARG_HEADER],
			       b->arg[ARG_HEADER]);
	} else if (a->kind == KIND_MMAP) {
		compare_number(comparison, name, "length", a->arg[ARG_LENGTH],
			       b->arg[ARG_LENGTH]);
		compare_number(comparison, name, "protection",
			       a->arg[ARG_PROTECTION], b->arg[ARG_PROTECTION]);
	}
	if (comparison->is_replay) {
		if (a->kind == KIND_MMAP)
			compare_number(comparison, name, "offset",
				       a->arg[ARG_OFFSET], b->arg[ARG_OFFSET]);
		if (a->kind != KIND_SEND && a->channel && b->channel &&
		    a->channel != b->channel)
			text_add(&comparison->differences,
				 "it is made on another descriptor\n");
	} else if (a->error != b->error) {
		text_add(&comparison->differences, "the result\n");
	}
}

/* If they are not the same, comparison->differences says how. */
bool compare_calls(struct comparison *comparison, const struct call *a,
		   const struct call *b)
{
	struct pair pair = { .comparison = comparison, .call = a };
	bool with_outputs = !comparison->is_replay &&
			    a->head.error == b->head.error;
	/* A mapping's contents are the data path's. */
	size_t count = a->head.kind == KIND_MMAP ?
			       0 :
			       min64(a->head.parts, b->head.parts);

	comparison->differences.length = 0;
	if (call_key(a) != call_key(b)) {
		text_add(&comparison->differences, "it is another call\n");
		return false;
	}
	compare_heads(comparison, &a->head, &b->head);
	if (a->head.kind != KIND_MMAP)
		compare_number(comparison, "attributes", "number",
			       a->head.parts, b->head.parts);
	for (size_t i = 0; i < count; i++) {
		struct view view;

		/* What a failed call leaves in a handle names nothing. */
		view_part(&view, a, &a->part[i]);
		compare_parts(&pair, &a->part[i], &b->part[i],
			      with_outputs && (!a->head.error ||
					       (view.direction == DIR_OUT &&
						!view.layout)));
	}
	return !comparison->differences.length;
}

void comparison_free(struct comparison *comparison)
{
	map_free(&comparison->addresses);
	map_free(&comparison->handles);
	map_free(&comparison->numbers);
	text_free(&comparison->differences);
}
