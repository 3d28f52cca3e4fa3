// SPDX-License-Identifier: GPL-2.0
/* A call as text: a line for the call, and one for each attribute. */
#include <inttypes.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <string.h>
#include <sys/wait.h>

#include "print.h"

#define MOST_BYTES 256
#define MOST_OLD_BYTES 16
#define NAMED(constant)             \
	{                           \
		constant, #constant \
	}

static const struct name protocols[] = {
	NAMED(NETLINK_ROUTE),
	NAMED(NETLINK_GENERIC),
	NAMED(NETLINK_RDMA),
	{},
};

static const struct name requests[] = {
	NAMED(SIOCGIFNAME),   NAMED(SIOCGIFINDEX),
	NAMED(SIOCGIFFLAGS),  NAMED(SIOCSIFFLAGS),
	NAMED(SIOCGIFMTU),    NAMED(SIOCSIFMTU),
	NAMED(SIOCGIFHWADDR), NAMED(SIOCGIFADDR),
	NAMED(SIOCSIFADDR),   NAMED(SIOCSIFHWADDR),
	NAMED(SIOCADDRT),     NAMED(SIOCDELRT),
	NAMED(SIOCETHTOOL),   {},
};

static const struct name actions[] = {
	{ FILE_OPEN, "open" },	       { FILE_STAT, "stat" },
	{ FILE_LSTAT, "lstat" },       { FILE_ACCESS, "access" },
	{ FILE_READLINK, "readlink" }, { FILE_REALPATH, "realpath" },
	{ FILE_LIST, "list" },	       {},
};

const char *kind_name(enum kind kind)
{
	static const char *const names[KIND_LIMIT] = {
		NULL,	  "host", "end",       "process", "open", "ioctl",
		"write",  "mmap", "event",     "socket",  "send", "reply",
		"notice", "file", "interface", "ready",
	};

	return names[kind];
}

const char *direction_name(enum direction direction)
{
	static const char *const names[] = { "in", "out", "use", "new",
					     "destroy" };

	return names[direction];
}

/* What tells this call from others of its kind, for both forms of output. */
size_t call_facts(const struct call *call, struct fact *facts)
{
	const uint64_t *arg = call->head.arg;
	struct fact *fact = facts;
	uint64_t number;
	uint16_t opcode;

	switch (call->head.flags & CALL_UNREADABLE ? 0 : call->head.kind) {
	case KIND_IOCTL:
		number = arg[ARG_OBJECT];
		*fact++ = (struct fact){ "object",
					 schema_object(arg[ARG_DRIVER], number),
					 number, true };
		*fact++ = (struct fact){ "method",
					 schema_method(arg[ARG_DRIVER], number,
						       arg[ARG_METHOD]),
					 arg[ARG_METHOD], true };
		break;
	case KIND_MMAP:
		*fact++ = (struct fact){ "length", .number = arg[ARG_LENGTH] };
		*fact++ = (struct fact){ "protection",
					 .number = arg[ARG_PROTECTION] };
		*fact++ = (struct fact){ "offset", .number = arg[ARG_OFFSET] };
		break;
	case KIND_SOCKET:
		*fact++ = (struct fact){ "protocol",
					 schema_name(protocols, arg[0]), arg[0],
					 true };
		break;
	case KIND_FILE:
		*fact++ = (struct fact){ "action", schema_name(actions, arg[0]),
					 arg[0], true };
		break;
	case KIND_INTERFACE:
		*fact++ = (struct fact){ "request",
					 schema_name(requests, arg[0]), arg[0],
					 true };
		*fact++ = (struct fact){ "selector",
					 .number = arg[ARG_SELECTOR] };
		break;
	}
	if (call_command(call, &number)) {
		const struct command *command = schema_command(number);

		*fact++ = (struct fact){ "command",
					 command ? command->name : NULL, number,
					 true };
	}
	if (call_opcode(call, &opcode))
		*fact++ = (struct fact){ "opcode", schema_opcode(opcode),
					 opcode, true };
	return fact - facts;
}

void print_errno(struct text *out, int error)
{
#if __GLIBC_PREREQ(2, 32)
	if (strerrorname_np(error)) {
		text_add(out, "%s", strerrorname_np(error));
		return;
	}
#endif
	text_add(out, "errno %d", error);
}

/* Zeros at the end are left out, as is whatever passes the limit. */
static void print_bytes(struct text *out, const uint8_t *bytes, size_t size,
			size_t most)
{
	size_t used = size;

	while (used && !bytes[used - 1])
		used--;
	text_add(out, "[%zu%s", size, used ? ": " : " zeros");
	for (size_t at = 0; at < min64(used, most); at += 4) {
		text_add(out, "%s", at ? " " : "");
		text_add_hex(out, bytes + at, min64(4, size - at));
	}
	text_add(out, "%s]", used > most ? " ..." : "");
}

static void print_flags(struct text *out, const struct name *names,
			uint64_t value)
{
	const char *separator = "";

	for (int bit = 0; bit < 64; bit++) {
		const char *name = value >> bit & 1 ?
					   schema_name(names, 1ULL << bit) :
					   NULL;

		if (name) {
			text_add(out, "%s%s", separator, name);
			value &= ~(1ULL << bit);
			separator = "|";
		}
	}
	if (value || !*separator)
		text_add(out, "%s%#" PRIx64, separator, value);
}

/* The bytes are those of the whole part. */
void print_field(struct text *out, const struct view *view,
		 const struct field *field, const uint8_t *bytes)
{
	uint64_t value = load(bytes + field->offset, field->size);

	if (field->role == ROLE_TEXT)
		text_add_quoted(out, bytes + field->offset, field->size);
	else if (field->size > sizeof(value) || field->role == ROLE_BYTES ||
		 (field->role >= ROLE_FIRMWARE && view->name))
		print_bytes(out, bytes + field->offset, field->size,
			    MOST_BYTES);
	else if (field->role == ROLE_FLAGS)
		print_flags(out, view->names, value);
	else if (schema_name(view->names, value))
		text_add(out, "%s", schema_name(view->names, value));
	else if (field->role == ROLE_FD)
		text_add(out, "%d", (int32_t)value);
	else if (field->role == ROLE_ADDRESS || field->role == ROLE_UNKNOWN ||
		 value > UINT16_MAX ||
		 (field->name && (strstr(field->name, "mask") ||
				  strstr(field->name, "flags"))))
		text_add(out, "%#" PRIx64, value);
	else
		text_add(out, "%" PRIu64, value);
}

static void print_value(struct text *out, const struct view *view,
			const uint8_t *bytes, size_t size)
{
	struct cursor cursor = {};
	const char *separator = "";
	uint32_t element = 0;

	text_add(out, "%s", view->layout ? "{" : "");
	while (view_next(view, size, &cursor)) {
		if (cursor.field.role == ROLE_PADDING)
			continue;
		text_add(out, "%s",
			 cursor.element != element ? "} {" : separator);
		if (cursor.field.name)
			text_add(out, "%s=", cursor.field.name);
		print_field(out, view, &cursor.field, bytes);
		element = cursor.element;
		separator = " ";
	}
	text_add(out, "%s", view->layout ? "}" : *separator ? "" : "[]");
}

static void print_output(struct text *out, const struct view *view)
{
	if (view->before_size > sizeof(uint64_t) ||
	    (view->before_size && view->layout))
		print_bytes(out, view->before, view->before_size,
			    MOST_OLD_BYTES);
	else if (view->before_size)
		print_value(out, view, view->before, view->before_size);
	text_add(out, "%s", view->before_size ? " -> " : "");
	if (view->role == ROLE_FIRMWARE && view->after_size >= 8)
		text_add(out, "status=%#x syndrome=%#x ", view->after[0],
			 __builtin_bswap32(load(view->after + 4, 4)));
	print_value(out, view, view->after, view->after_size);
}

static bool is_unchanged(const struct call *call, const struct view *view)
{
	const struct gap *gap = part_gap(view->part, 0, 1, GAP_UNWRITTEN);

	if (gap)
		return gap->size == view->after_size;
	return call->head.error && !(view->part->head.flags & PART_WRITTEN) &&
	       view->before_size == view->after_size &&
	       (!view->after_size ||
		!memcmp(view->before, view->after, view->after_size));
}

static void print_part(struct text *out, const struct call *call,
		       const struct part *part, bool done)
{
	struct view view;

	view_part(&view, call, part);
	if (!done && !view.name && part->head.length)
		text_add(out, "    %-7s ", "?");
	else
		text_add(out, "    %-7s ", direction_name(view.direction));
	if (view.name)
		text_add(out, "%s ", view.name);
	else
		text_add(out, "%#x ", part->head.id);
	if (part->head.attr_data)
		text_add(out, "element %u ", part->head.attr_data);

	if (part->head.flags & PART_UNREADABLE && !view.is_inline)
		text_add(out, "bad pointer %#" PRIx64, part->head.data);
	else if (!view_is_output(&view))
		print_value(out, &view, view.before, view.before_size);
	else if (!done)
		text_add(out, "[%u]", part->head.length);
	else if (is_unchanged(call, &view))
		text_add(out, "unchanged");
	else
		print_output(out, &view);
	if (part_gap(part, 0, part->head.length, GAP_BLANKED))
		text_add(out, " (blanked)");
	text_add(out, "\n");
}

static void print_result(struct text *out, const struct call_head *head)
{
	if (head->error) {
		text_add(out, " = -1 ");
		print_errno(out, head->error);
	} else {
		text_add(out,
			 head->kind == KIND_MMAP ? " = %#" PRIx64 :
						   " = %" PRId64,
			 head->result);
	}
	text_add(out, " <%.6f>", (double)head->duration / NANO);
}

static void print_call(struct text *out, const struct call *call, bool done)
{
	const struct call_head *head = &call->head;
	struct fact facts[MAX_FACTS];
	size_t count = call_facts(call, facts);

	text_add(out, "%s", kind_name(head->kind));
	if (head->fd != -1)
		text_add(out, " %d", head->fd);
	if (head->flags & CALL_UNREADABLE)
		text_add(out, " bad pointer");
	for (const struct fact *fact = facts; fact < facts + count; fact++) {
		if (fact->name)
			text_add(out, " %s", fact->name);
		else
			text_add(out, " %s=%#" PRIx64, fact->key, fact->number);
	}
	if (head->kind == KIND_END && WIFSIGNALED(head->result))
		text_add(out, " by signal %d", WTERMSIG((int)head->result));
	else if (head->kind == KIND_END)
		text_add(out, " with status %d",
			 WEXITSTATUS((int)head->result));
	else if (done && head->kind > KIND_PROCESS && head->kind != KIND_READY)
		print_result(out, head);
	text_add(out, "\n");
	for (int i = 0; i < head->parts; i++)
		print_part(out, call, &call->part[i], done);
}

/* A call that has no answer. */
void print_request(struct text *out, const struct call *call)
{
	print_call(out, call, false);
}

void print_text(struct text *out, const struct call *call)
{
	const struct call_head *head = &call->head;

	text_add(out, "%.6f %u", (double)head->time / NANO, head->pid);
	if (head->tid != head->pid)
		text_add(out, "/%u", head->tid);
	text_add(out, " ");
	print_call(out, call, true);
}

void print_indented(struct text *out, const char *prefix,
		    const struct text *lines)
{
	for (size_t at = 0, length; at < lines->length; at += length) {
		length = strcspn(lines->data + at, "\n") + 1;
		text_add(out, "%s", prefix);
		text_append(out, lines->data + at, length);
	}
}
