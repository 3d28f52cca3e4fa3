// SPDX-License-Identifier: GPL-2.0
/*
 * What is taken out of a verbs call. Trimming clears what means nothing, and
 * often is old stack. Blanking clears what may be a key: a firmware command
 * keeps only what is known to be none.
 */
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <string.h>

#include "redact.h"
#include "schema.h"

#define END SIZE_MAX

/* Offsets in firmware commands and their answers. */
#define OBJECT_TYPE 6
#define REGISTER_ID 10
#define OBJECT_FLAGS 12
#define BODY 16
#define KEY_STATE (BODY + 8)
#define KEY_LABEL (BODY + 48)
#define KEY_LABEL_SIZE 8
/*
 * The opcode and its modifier; and the status, the syndrome and a new number.
 */
#define BARE_COMMAND 8
#define BARE_ANSWER 12

#define ALIAS_FLAG 0x80
#define COOKIE_SIZE 8

enum {
	ACCESS_REG = 0x805,
	CREATE_GENERAL_OBJECT = 0xa00,
	QUERY_GENERAL_OBJECT = 0xa02,
	DESTROY_GENERAL_OBJECT = 0xa03,
};

enum { DEK = 0xc, IMPORT_KEK = 0x1d, CREDENTIAL, CRYPTO_LOGIN, INT_KEK = 0x47 };

/* Any other type is blanked: keys, logins, IPsec, MACsec, and what is new. */
static const uint16_t plain_objects[] = {
	0x08, /* SW_ICM */
	0x0b, /* GENEVE_TLV_OPT */
	0x0d, /* VIRTIO_NET_Q */
	0x18, /* MATCH_DEFINER */
	0x1c, /* VIRTIO_Q_COUNTERS */
	0x20, /* SAMPLER */
	0x22, /* FLEX_PARSE_GRAPH */
	0x23, /* HEADER_MODIFY_ARGUMENT */
	0x24, /* FLOW_METER_ASO */
	0x25, /* FLOW_HIT_ASO */
	0x31, /* CONN_TRACK_OFFLOAD */
	0x40, /* STC */
	0x41, /* RTC */
	0x42, /* STE */
	0x43, /* MODIFY_HDR_PATTERN */
	0x46, /* PAGE_TRACK */
	0x53, /* RDMA_CTRL */
	0x58, /* PCIE_CONG_EVENT */
};

/* Of the others, CRYPTO_COMMISSIONING at least takes keys. */
static const uint16_t plain_registers[] = {
	0x4002, /* QPTS */
	0x4013, /* QPDPM */
	0x4019, /* QCAM */
	0x4030, /* QSHR */
	0x5003, /* PMTU */
	0x5004, /* PTYS */
	0x5006, /* PAOS */
	0x5007, /* PFCC */
	0x5008, /* PPCNT */
	0x507f, /* PCAM */
	0x900a, /* MTMP */
	0x9053, /* MTPPS */
	0x9055, /* MTUTC */
	0x907f, /* MCAM */
	0xc002, /* CRYPTO_OPERATIONAL */
};

/* Clear what no field covers, padding, and the address of the response. */
static void trim_struct(const struct view *view)
{
	uint8_t *bytes = (uint8_t *)view->before;
	struct cursor cursor = {};
	size_t kept = 0;

	while (view_next(view, view->before_size, &cursor)) {
		const struct field *field = &cursor.field;

		if (field->role == ROLE_PADDING ||
		    !strcmp(field->name, "response"))
			continue;
		memset(bytes + kept, 0, field->offset - kept);
		kept = field->offset + field->size;
	}
	if (kept < view->before_size)
		memset(bytes + kept, 0, view->before_size - kept);
}

static void trim_handle(const struct call *call, struct part_head *head,
			const struct view *view)
{
	if (view->direction != DIR_NEW)
		return;
	if (!call->head.error || head->data != head->data_after)
		head->flags |= PART_WRITTEN;
	else
		head->data_after = 0;
	head->data = 0;
}

static bool is_command(const struct call *call)
{
	return call->head.kind == KIND_IOCTL || call->head.kind == KIND_WRITE;
}

void call_trim(struct call *call)
{
	for (int i = 0; is_command(call) && i < call->head.parts; i++) {
		struct part_head *head = &call->part[i].head;
		struct view view;

		view_part(&view, call, &call->part[i]);
		if (!head->length) {
			trim_handle(call, head, &view);
			continue;
		}
		if (view.layout && !view_is_output(&view))
			trim_struct(&view);
		if (view.is_inline) {
			head->data = load(&head->data, head->length);
			head->data_after = head->data;
		}
	}
}

static bool is_among(uint16_t number, const uint16_t *list, size_t count)
{
	while (count--)
		if (list[count] == number)
			return true;
	return false;
}

static uint16_t half_word(const uint8_t *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

/* A program goes by the state of a key, and by the label that it gave one. */
static void blank_key_query(struct part *answer, uint16_t type)
{
	part_blank(answer, BODY, KEY_STATE);
	part_blank(answer, KEY_STATE + 1, type == DEK ? KEY_LABEL : END);
	if (type == DEK)
		part_blank(answer, KEY_LABEL + KEY_LABEL_SIZE, END);
}

static void blank_object(struct part *part, enum direction direction,
			 const uint8_t *command)
{
	uint16_t type = half_word(command + OBJECT_TYPE);
	bool has_state = type == DEK || type == INT_KEK ||
			 (type >= IMPORT_KEK && type <= CRYPTO_LOGIN);

	/*
	 * An alias of any type holds the key that opens another function's
	 * object.
	 */
	if (command[OBJECT_FLAGS] & ALIAS_FLAG)
		has_state = false;
	else if (is_among(type, plain_objects, ARRAY_SIZE(plain_objects)))
		return;
	if (has_state && direction == DIR_OUT &&
	    half_word(command) == QUERY_GENERAL_OBJECT)
		blank_key_query(part, type);
	else
		part_blank(part, BODY, END);
}

static void blank_firmware(struct part *part, enum direction direction,
			   const struct part *in)
{
	uint8_t command[BODY] = {};
	uint16_t opcode;

	if (in && in->head.before_size)
		memcpy(command, in->before, min64(in->head.before_size, BODY));
	opcode = half_word(command);
	if (!schema_opcode(opcode)) {
		part_blank(part,
			   direction == DIR_IN ? BARE_COMMAND : BARE_ANSWER,
			   END);
	} else if (opcode >= CREATE_GENERAL_OBJECT &&
		   opcode <= DESTROY_GENERAL_OBJECT) {
		blank_object(part, direction, command);
	} else if (opcode == ACCESS_REG) {
		if (!is_among(half_word(command + REGISTER_ID), plain_registers,
			      ARRAY_SIZE(plain_registers)))
			part_blank(part, BODY, END);
	} else {
		for (const struct secret *row = schema_secrets(); row->opcode;
		     row++)
			if (row->opcode == opcode &&
			    row->direction == direction)
				part_blank(part, row->offset,
					   row->size ? row->offset + row->size :
						       END);
	}
}

/*
 * An attribute that is not in the table may be a new DevX command. If the call
 * failed or the kernel's flag was on it already, it may be an output that was
 * left alone. A QP of an unknown driver may have the keys that mlx5's has.
 */
static bool is_doubtful(const struct call *call, const struct view *view)
{
	const struct part_head *head = &view->part->head;
	const uint64_t *arg = call->head.arg;
	const char *object = schema_object(arg[ARG_DRIVER], arg[ARG_OBJECT]);

	if (view->name)
		return head->id == UVERBS_ATTR_UHW_IN &&
		       arg[ARG_DRIVER] == RDMA_DRIVER_UNKNOWN &&
		       !strcmp(call_verb(call), "CREATE_QP");
	if (object && strstr(object, "_DEVX"))
		return true;
	return view->direction == DIR_IN && !view->is_inline &&
	       (call->head.error ||
		head->attr_flags & UVERBS_ATTR_F_VALID_OUTPUT);
}

void call_blank(struct call *call)
{
	for (int i = 0; is_command(call) && i < call->head.parts; i++) {
		struct part *part = &call->part[i];
		struct cursor cursor = {};
		struct view view;

		view_part(&view, call, part);
		if (view.is_secret || is_doubtful(call, &view))
			part_blank(part, 0, END);
		else if (view.role == ROLE_FIRMWARE)
			blank_firmware(part, view.direction,
				       call_firmware(call));
		while (view.layout &&
		       view_next(&view, part->head.length, &cursor)) {
			const struct field *field = &cursor.field;

			if (field->is_secret)
				part_blank(part, field->offset,
					   field->offset + field->size);
		}
	}
}

/* Is this a query whose answer may hold a key, and will come as an event? */
bool call_asks_secret_later(const struct call *call)
{
	const uint64_t *arg = call->head.arg;
	const char *method = schema_method(arg[ARG_DRIVER], arg[ARG_OBJECT],
					   arg[ARG_METHOD]);
	uint8_t bytes[1024];
	struct part trial = {
		.head = { .length = sizeof(bytes),
			  .after_size = sizeof(bytes) },
		.after = bytes,
	};

	if (!method || !strstr(method, "_ASYNC_QUERY"))
		return false;
	blank_firmware(&trial, DIR_OUT, call_firmware(call));
	heap_free(trial.gaps);
	return trial.head.gaps;
}

/* Nothing in such an event says which command it answers. */
void answer_blank(struct call *event)
{
	if (event->head.parts)
		part_blank(event->part, COOKIE_SIZE + BARE_ANSWER, END);
}
