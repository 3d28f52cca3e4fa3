// SPDX-License-Identifier: GPL-2.0
/* A call as one line of JSON. */
#include <inttypes.h>

#include "print.h"

static void json_name(struct text *out, const char *key, const char *name)
{
	if (name)
		text_add(out, "\"%s\":\"%s\"", key, name);
	else
		text_add(out, "\"%s\":null", key);
}

static void json_hex(struct text *out, const uint8_t *bytes, size_t size)
{
	text_add(out, "\"");
	text_add_hex(out, bytes, size);
	text_add(out, "\"");
}

/*
 * Most readers of JSON would round a number of 64 bits, so those are strings.
 */
static void json_field(struct text *out, const struct field *field,
		       const uint8_t *bytes)
{
	uint64_t value = load(bytes + field->offset, field->size);

	if (field->role == ROLE_TEXT)
		text_add_quoted(out, bytes + field->offset, field->size);
	else if (field->role == ROLE_BYTES || field->role >= ROLE_FIRMWARE)
		json_hex(out, bytes + field->offset, field->size);
	else if (field->role == ROLE_FD)
		text_add(out, "%d", (int32_t)value);
	else if (field->size > sizeof(uint32_t))
		text_add(out, "\"0x%" PRIx64 "\"", value);
	else
		text_add(out, "%" PRIu64, value);
}

static void json_value(struct text *out, const struct view *view,
		       const uint8_t *bytes, size_t size)
{
	bool is_list = view->repeats ||
		       (!view->layout && size > sizeof(uint32_t) &&
			(view->role == ROLE_HANDLE || view->role == ROLE_FD));
	struct cursor cursor = {};
	const char *separator = "";
	uint32_t element = 0;

	text_add(out, "%s%s", is_list ? "[" : "", view->layout ? "{" : "");
	while (view_next(view, size, &cursor)) {
		if (cursor.field.role == ROLE_PADDING)
			continue;
		text_add(out, "%s",
			 cursor.element != element ? "},{" : separator);
		if (cursor.field.name)
			text_add(out, "\"%s\":", cursor.field.name);
		json_field(out, &cursor.field, bytes);
		element = cursor.element;
		separator = ",";
	}
	text_add(out, "%s%s", view->layout ? "}" : "", is_list ? "]" : "");
}

static void json_side(struct text *out, const char *key,
		      const struct view *view, const uint8_t *bytes,
		      size_t size)
{
	if (!size)
		return;
	text_add(out, ",\"%s\":", key);
	json_value(out, view, bytes, size);
	text_add(out, ",\"%s_hex\":", key);
	json_hex(out, bytes, size);
}

static void json_gaps(struct text *out, const char *key,
		      const struct part *part, enum gap_reason reason)
{
	int count = 0;

	for (int i = 0; i < part->head.gaps; i++) {
		const struct gap *gap = &part->gaps[i];

		if (gap->reason != reason)
			continue;
		if (count++)
			text_add(out, ",");
		else
			text_add(out, ",\"%s\":[", key);
		text_add(out, "[%u,%u]", gap->offset, gap->size);
	}
	text_add(out, "%s", count ? "]" : "");
}

static void json_part(struct text *out, const struct call *call,
		      const struct part *part)
{
	const struct part_head *head = &part->head;
	struct view view;

	view_part(&view, call, part);
	text_add(out, "{");
	json_name(out, "name", view.name);
	text_add(out, ",\"id\":%u,\"direction\":\"%s\"", head->id,
		 direction_name(view.direction));
	text_add(out, ",\"length\":%u,\"flags\":%u,\"element\":%u",
		 head->length, head->attr_flags_after, head->attr_data);
	if (head->flags & PART_UNREADABLE && !view.is_inline)
		text_add(out, ",\"bad_pointer\":true");
	json_side(out, "before", &view, view.before, view.before_size);
	json_side(out, "after", &view, view.after, view.after_size);
	json_gaps(out, "unwritten", part, GAP_UNWRITTEN);
	json_gaps(out, "blanked", part, GAP_BLANKED);
	text_add(out, "}");
}

void print_json(struct text *out, const struct call *call)
{
	const struct call_head *head = &call->head;
	struct fact facts[MAX_FACTS];
	size_t count = call_facts(call, facts);

	text_add(out,
		 "{\"call\":\"%s\",\"time\":%" PRIu64 ",\"duration\":%" PRIu64,
		 kind_name(head->kind), head->time, head->duration);
	text_add(out, ",\"pid\":%u,\"tid\":%u,\"fd\":%d", head->pid, head->tid,
		 head->fd);
	if (head->kind == KIND_IOCTL || head->kind == KIND_WRITE)
		text_add(out, ",\"driver\":%" PRIu64, head->arg[ARG_DRIVER]);
	if (head->flags & CALL_UNREADABLE)
		text_add(out, ",\"bad_pointer\":true");
	for (const struct fact *fact = facts; fact < facts + count; fact++) {
		text_add(out, ",");
		if (fact->is_enum) {
			json_name(out, fact->key, fact->name);
			text_add(out, ",\"%s_id\":%" PRIu64, fact->key,
				 fact->number);
		} else {
			text_add(out, "\"%s\":\"0x%" PRIx64 "\"", fact->key,
				 fact->number);
		}
	}
	text_add(out, ",\"result\":%" PRId64 ",\"errno\":%d", head->result,
		 head->error);
	if (head->error) {
		text_add(out, ",\"error\":\"");
		print_errno(out, head->error);
		text_add(out, "\"");
	}
	text_add(out, ",\"attributes\":[");
	for (int i = 0; i < head->parts; i++) {
		text_add(out, "%s", i ? "," : "");
		json_part(out, call, &call->part[i]);
	}
	text_add(out, "]}\n");
}
