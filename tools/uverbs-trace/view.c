// SPDX-License-Identifier: GPL-2.0
/*
 * The attribute decoder: what each part of a call is, and where its fields lie.
 */
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <string.h>

#include "schema.h"

static const struct attribute *attribute_of(const struct call *call,
					    const struct part *part)
{
	const uint64_t *arg = call->head.arg;

	if (call->head.kind == KIND_WRITE)
		return schema_attribute(0, UVERBS_OBJECT_DEVICE,
					UVERBS_METHOD_INVOKE_WRITE,
					part->head.id);
	if (call->head.kind == KIND_IOCTL)
		return schema_attribute(arg[ARG_DRIVER], arg[ARG_OBJECT],
					arg[ARG_METHOD], part->head.id);
	return NULL;
}

/* Is this a legacy command, by either way in? */
bool call_command(const struct call *call, uint64_t *number)
{
	const struct call_head *head = &call->head;
	const struct part *part = call_find(call, UVERBS_ATTR_WRITE_CMD);

	if (head->kind == KIND_WRITE) {
		*number = head->arg[ARG_COMMAND];
		return !(head->flags & CALL_UNREADABLE);
	}
	*number = load(&part->head.data, part->head.length);
	return head->kind == KIND_IOCTL &&
	       head->arg[ARG_OBJECT] == UVERBS_OBJECT_DEVICE &&
	       head->arg[ARG_METHOD] == UVERBS_METHOD_INVOKE_WRITE &&
	       part->head.length;
}

/* The command of a DevX call, or NULL. */
const struct part *call_firmware(const struct call *call)
{
	for (int i = 0; i < call->head.parts; i++) {
		const struct attribute *attribute =
			attribute_of(call, &call->part[i]);

		if (attribute && attribute->role == ROLE_FIRMWARE &&
		    attribute->direction == DIR_IN)
			return &call->part[i];
	}
	return NULL;
}

bool call_opcode(const struct call *call, uint16_t *opcode)
{
	const struct part *part = call_firmware(call);

	if (!part || part->head.before_size < sizeof(*opcode))
		return false;
	*opcode = __builtin_bswap16(load(part->before, sizeof(*opcode)));
	return true;
}

static const struct command *command_of(const struct call *call)
{
	uint64_t number;

	return call_command(call, &number) ? schema_command(number) : NULL;
}

/*
 * What a call does, in one spelling for the method, the command and the
 * extended command.
 */
const char *call_verb(const struct call *call)
{
	static const char *const spellings[][2] = {
		{ "UVERBS_METHOD_GET_CONTEXT", "GET_CONTEXT" },
		{ "UVERBS_METHOD_CQ_CREATE", "CREATE_CQ" },
		{ "UVERBS_METHOD_QP_CREATE", "CREATE_QP" },
		{ "UVERBS_METHOD_WQ_CREATE", "CREATE_WQ" },
		{ "UVERBS_METHOD_SRQ_CREATE", "CREATE_SRQ" },
		{ "IB_USER_VERBS_CMD_CREATE_XSRQ", "CREATE_SRQ" },
	};
	const struct command *command = command_of(call);
	const uint64_t *arg = call->head.arg;
	const char *name = command ? command->name : NULL;

	if (!name && call->head.kind == KIND_IOCTL)
		name = schema_method(arg[ARG_DRIVER], arg[ARG_OBJECT],
				     arg[ARG_METHOD]);
	for (size_t i = 0; name && i < ARRAY_SIZE(spellings); i++)
		if (!strcmp(name, spellings[i][0]))
			return spellings[i][1];
	return command && name ? strstr(name, "CMD_") + strlen("CMD_") : "";
}

static const struct layout *private_layout(const struct call *call,
					   const struct part *part,
					   bool response)
{
	uint64_t driver = call->head.arg[ARG_DRIVER];
	const struct layout *rss = schema_private(driver, "CREATE_RSS_QP",
						  response);
	const char *verb = call_verb(call);

	/*
	 * mlx5 takes a second, far longer, request for a QP that only spreads
	 * packets.
	 */
	if (rss && !strcmp(verb, "CREATE_QP") && part->head.length >= rss->size)
		return rss;
	return schema_private(driver, verb, response);
}

static void view_attribute(struct view *view, const struct call *call,
			   const struct part *part,
			   const struct attribute *attribute)
{
	const struct command *command = command_of(call);
	bool response = attribute->direction == DIR_OUT;

	view->name = attribute->name;
	view->direction = attribute->direction;
	view->role = attribute->role;
	view->names = attribute->names;
	view->is_secret = attribute->is_secret;
	view->layout = attribute->layout;
	view->repeats = view->layout &&
			part->head.length >= 2 * view->layout->size;
	if (strstr(view->name, "_UHW_")) {
		view->role = ROLE_UNKNOWN;
		view->layout = private_layout(call, part, response);
	} else if (strstr(view->name, "ATTR_CORE_")) {
		view->role = ROLE_UNKNOWN;
		if (command)
			view->layout = response ? command->response :
						  command->request;
	}
}

static void view_other(struct view *view, const struct call *call,
		       const struct part *part)
{
	enum kind kind = call->head.kind;
	uint64_t action = call->head.arg[ARG_ACTION];
	bool is_text = action != FILE_STAT && action != FILE_LSTAT &&
		       action != FILE_LIST;

	view->name = part->head.id == PART_NAME ? "name" :
		     part->head.id == PART_DATA ? "data" :
						  "indirect";
	view->role = ROLE_BYTES;
	if (part->head.id == PART_NAME || kind == KIND_HOST ||
	    (kind == KIND_FILE && is_text))
		view->role = ROLE_TEXT;
	else if (kind == KIND_SEND)
		view->role = ROLE_NETLINK;
	else if (kind == KIND_EVENT)
		view->layout = schema_event(part->head.length);
	else if (!strcmp(call_verb(call), "MODIFY_SRQ"))
		view->layout = schema_private(RDMA_DRIVER_RXE, "RESIZE_CQ",
					      true);
}

/* Point a view at the bytes of a part, which may be of another call. */
void view_bytes(struct view *view, const struct part *part)
{
	const struct part_head *head = &part->head;

	view->part = part;
	view->before = view->is_inline ? (const uint8_t *)&head->data :
					 part->before;
	view->after = view->is_inline ? (const uint8_t *)&head->data_after :
					part->after;
	view->before_size = head->before_size;
	view->after_size = head->after_size;
	if (view->is_inline) {
		/*
		 * Handles and descriptors are 32 bits wide, in a field of 64.
		 */
		size_t size = head->length ?
				      min64(head->length, sizeof(head->data)) :
				      sizeof(uint32_t);

		view->before_size = part_is_new_handle(part) ? 0 : size;
		view->after_size = view->direction == DIR_NEW ? size : 0;
	}
}

void view_part(struct view *view, const struct call *call,
	       const struct part *part)
{
	const struct attribute *attribute = attribute_of(call, part);
	const struct part_head *head = &part->head;
	bool is_attribute = call->head.kind == KIND_IOCTL &&
			    head->id != PART_INDIRECT;

	*view = (struct view){ .direction = DIR_IN, .role = ROLE_UNKNOWN };
	if (attribute) {
		view_attribute(view, call, part, attribute);
	} else if (!is_attribute) {
		view_other(view, call, part);
	} else if (!head->length) {
		/*
		 * A handle or a descriptor. Of the two, a descriptor promises
		 * less about its value.
		 */
		view->role = ROLE_FD;
		view->direction = part_is_new_handle(part) ||
						  head->data !=
							  head->data_after ?
					  DIR_NEW :
					  DIR_USE;
	}

	/* What the kernel did counts for more than what it declared. */
	if (head->after_size)
		view->direction = DIR_OUT;
	if (is_attribute && view->direction != DIR_OUT &&
	    head->length <= sizeof(head->data))
		view->is_inline = head->length || view->direction != DIR_IN;
	view_bytes(view, part);
}

/*
 * A view with no layout is one field with no name, or a list of handles or
 * descriptors.
 */
static bool next_plain(const struct view *view, size_t size,
		       struct cursor *cursor)
{
	bool is_list = (view->role == ROLE_HANDLE || view->role == ROLE_FD) &&
		       size % 4 == 0;
	uint32_t offset = cursor->field.offset + cursor->field.size;

	if (offset >= size)
		return false;
	cursor->field = (struct field){ offset, is_list ? 4 : size, view->role,
					NULL, false };
	if (view->role < ROLE_FIRMWARE &&
	    (cursor->field.size > 8 ||
	     __builtin_popcount(cursor->field.size) > 1))
		cursor->field.role = ROLE_BYTES;
	return true;
}

/*
 * Step to the next field that lies within so many bytes. What a layout leaves
 * over is "more".
 */
bool view_next(const struct view *view, size_t size, struct cursor *cursor)
{
	const struct layout *layout = view->layout;
	bool is_secret = false;
	size_t base, rest;

	if (!layout)
		return next_plain(view, size, cursor);
	if (cursor->done)
		return false;
	if (cursor->next == layout->count && view->repeats &&
	    (cursor->element + 2ULL) * layout->size <= size) {
		cursor->element++;
		cursor->next = 0;
	}
	base = (size_t)cursor->element * layout->size;
	rest = base + layout->size;
	if (cursor->next < layout->count) {
		cursor->field = layout->fields[cursor->next++];
		cursor->field.offset += base;
		if (cursor->field.offset + cursor->field.size <= size)
			return true;
		rest = cursor->field.offset;
		is_secret = cursor->field.is_secret;
	}
	cursor->done = true;
	cursor->field = (struct field){ rest, size - rest, ROLE_UNKNOWN, "more",
					is_secret };
	return rest < size;
}
