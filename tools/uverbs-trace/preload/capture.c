// SPDX-License-Identifier: GPL-2.0
/*
 * The memory of a verbs call: taken before it, taken again after it, and put
 * back in a replay. The table only spares reads. What is an output is decided
 * by what the kernel did.
 */
#include <fcntl.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "preload.h"
#include "schema.h"

#define MAX_ATTRIBUTES (MAX_PARTS - 1)
#define ATTRIBUTES(address) ((address) + sizeof(struct ib_uverbs_ioctl_hdr))
#define INLINE_SIZE sizeof(uint64_t)
/* The size of Soft-RoCE's struct mminfo. */
#define RXE_MAPPING 16

static const struct attribute *declared(const struct call *call,
					const struct part *part)
{
	const uint64_t *arg = call->head.arg;

	return schema_attribute(arg[ARG_DRIVER], arg[ARG_OBJECT],
				arg[ARG_METHOD], part->head.id);
}

static void take_before(struct part *part)
{
	part->before = memory_copy(part->head.data, part->head.length);
	if (part->before)
		part->head.before_size = part->head.length;
	else
		part->head.flags |= PART_UNREADABLE;
}

static void take_after(struct part *part, size_t size, bool written)
{
	part->after = memory_copy(part->head.data, size);
	if (part->after) {
		part->head.after_size = size;
		part->head.flags |= written ? PART_WRITTEN : 0;
	}
}

static struct part *add_memory(struct call *call, uint16_t id, uint64_t address,
			       size_t size)
{
	struct part *part = call_add(call, id, size);

	part->head.data = address;
	part->head.data_after = address;
	return part;
}

/* Two legacy commands write to memory that no attribute covers. */
static void add_indirect(struct call *call)
{
	const struct part *in = call_find(call, UVERBS_ATTR_CORE_IN);
	const struct part *out = call_find(call, UVERBS_ATTR_CORE_OUT);
	const struct part *driver_data = call_find(call, UVERBS_ATTR_UHW_IN);
	uint64_t number, size;

	if (!call_command(call, &number))
		return;
	if (number == IB_USER_VERBS_CMD_POLL_CQ &&
	    in->head.before_size >= sizeof(struct ib_uverbs_poll_cq)) {
		size = load(in->before + offsetof(struct ib_uverbs_poll_cq, ne),
			    sizeof(uint32_t));
		size = min64(sizeof(struct ib_uverbs_poll_cq_resp) +
				     size * sizeof(struct ib_uverbs_wc),
			     MAX_DATA);
		if (size > out->head.length)
			add_memory(call, PART_INDIRECT,
				   out->head.data + out->head.length,
				   size - out->head.length);
	} else if (number == IB_USER_VERBS_CMD_MODIFY_SRQ &&
		   call->head.arg[ARG_DRIVER] == RDMA_DRIVER_RXE &&
		   driver_data->head.length == INLINE_SIZE) {
		add_memory(call, PART_INDIRECT,
			   driver_data->before ? load(driver_data->before, 8) :
						 driver_data->head.data,
			   RXE_MAPPING);
	}
}

static void take_indirect(const struct call *call, struct part *part)
{
	const struct part *out = call_find(call, UVERBS_ATTR_CORE_OUT);
	uint64_t size = part->head.length;

	if (out->head.after_size >= sizeof(struct ib_uverbs_poll_cq_resp)) {
		size = sizeof(struct ib_uverbs_poll_cq_resp) +
		       load(out->after, 4) * sizeof(struct ib_uverbs_wc);
		size = min64(size - min64(size, out->head.length),
			     part->head.length);
	}
	if (!call->head.error)
		take_after(part, size, true);
}

static void add_attribute(struct call *call, const struct ib_uverbs_attr *attr)
{
	struct part *part = add_memory(call, attr->attr_id, attr->data,
				       attr->len);
	const struct attribute *attribute = declared(call, part);

	part->head.attr_flags = attr->flags;
	part->head.attr_flags_after = attr->flags;
	part->head.attr_data = attr->attr_data.reserved;
	/*
	 * Up to 8 bytes, an input is the field itself, and an output a pointer.
	 * If unsure, look.
	 */
	if (attr->len > INLINE_SIZE ||
	    (attr->len && (!attribute || attribute->direction == DIR_OUT)))
		take_before(part);
}

struct call *capture_ioctl(uint64_t address)
{
	struct call *call = call_new(KIND_IOCTL);
	struct ib_uverbs_ioctl_hdr header;
	struct ib_uverbs_attr *attrs;

	if (!memory_read(&header, address, sizeof(header))) {
		call->head.flags = CALL_UNREADABLE;
		return call;
	}
	call->head.arg[ARG_DRIVER] = header.driver_id;
	call->head.arg[ARG_OBJECT] = header.object_id;
	call->head.arg[ARG_METHOD] = header.method_id;
	call->head.arg[ARG_HEADER] =
		header.length | (uint64_t)header.num_attrs << 16 |
		(uint64_t)(header.reserved1 || header.reserved2) << 32;
	if (header.length !=
		    sizeof(header) + header.num_attrs * sizeof(*attrs) ||
	    header.num_attrs > MAX_ATTRIBUTES) {
		call->head.flags = CALL_INCOMPLETE;
		return call;
	}
	attrs = (struct ib_uverbs_attr *)memory_copy(ATTRIBUTES(address),
						     header.num_attrs *
							     sizeof(*attrs));
	for (int i = 0; attrs && i < header.num_attrs; i++)
		add_attribute(call, &attrs[i]);
	if (!attrs)
		call->head.flags = CALL_UNREADABLE;
	heap_free(attrs);
	add_indirect(call);
	return call;
}

/* Cut a request or a response into the core's structure and the driver's. */
static void add_halves(struct call *call, bool response, uint64_t address,
		       size_t core, size_t total)
{
	core = min64(core, total);
	if (core)
		take_before(add_memory(call,
				       response ? UVERBS_ATTR_CORE_OUT :
						  UVERBS_ATTR_CORE_IN,
				       address, core));
	if (total > core)
		take_before(add_memory(call,
				       response ? UVERBS_ATTR_UHW_OUT :
						  UVERBS_ATTR_UHW_IN,
				       address + core, total - core));
}

static void add_plain_command(struct call *call,
			      const struct ib_uverbs_cmd_hdr *header,
			      uint64_t body, size_t size)
{
	const struct command *command = schema_command(header->command);
	bool splits = command && command->has_private;
	uint64_t response;

	add_halves(call, false, body, splits ? command->request->size : size,
		   size);
	if ((!command || command->response) && size >= sizeof(response) &&
	    memory_read(&response, body, sizeof(response)))
		add_halves(call, true, response,
			   splits && command->response ?
				   command->response->size :
				   MAX_DATA,
			   header->out_words * 4UL);
}

struct call *capture_write(uint64_t address, size_t count, uint32_t driver)
{
	struct call *call = call_new(KIND_WRITE);
	struct ib_uverbs_cmd_hdr header = {};
	struct ib_uverbs_ex_cmd_hdr more;
	uint64_t body = address + sizeof(header);
	size_t size = min64(count, MAX_DATA) - min64(count, sizeof(header));

	if (!memory_read(&header, address, min64(count, sizeof(header))))
		call->head.flags = CALL_UNREADABLE;
	call->head.arg[ARG_DRIVER] = driver;
	call->head.arg[ARG_COMMAND] = header.command;
	call->head.arg[ARG_COUNT] = count;
	call->head.arg[ARG_HEADER] = header.in_words |
				     (uint64_t)header.out_words << 16;
	if (call->head.flags)
		return call;
	if (!(header.command & IB_USER_VERBS_CMD_FLAG_EXTENDED)) {
		add_plain_command(call, &header, body, size);
	} else if (size >= sizeof(more) &&
		   memory_read(&more, body, sizeof(more))) {
		add_halves(call, false, body + sizeof(more),
			   header.in_words * 8UL, size - sizeof(more));
		add_halves(call, true, more.response, header.out_words * 8UL,
			   (header.out_words + more.provider_out_words) * 8UL);
	}
	add_indirect(call);
	return call;
}

static void take_attribute(const struct call *call, struct part *part,
			   const struct ib_uverbs_attr *attr)
{
	const struct attribute *attribute = declared(call, part);
	struct part_head *head = &part->head;
	bool flagged = attr->flags & ~head->attr_flags &
		       UVERBS_ATTR_F_VALID_OUTPUT;
	/*
	 * The kernel never clears the flag, so one that was there before proves
	 * nothing.
	 */
	bool stale = head->attr_flags & UVERBS_ATTR_F_VALID_OUTPUT &&
		     !call->head.error;

	head->attr_flags_after = attr->flags;
	head->data_after = attr->data;
	if (!head->length)
		return;
	if (flagged || (attribute && attribute->direction == DIR_OUT)) {
		take_after(part, head->length, flagged || stale);
	} else if (!attribute && part->before) {
		take_after(part, head->length, stale);
		if (part->after &&
		    memcmp(part->before, part->after, head->length) != 0)
			return;
		/*
		 * An input after all. Whatever a small one seemed to point at
		 * is none of our business.
		 */
		heap_free(part->after);
		part->after = NULL;
		head->after_size = 0;
		head->flags &= ~PART_WRITTEN;
		if (head->length <= INLINE_SIZE)
			part_drop_before(part);
	}
}

/* Of the parts that a call has made, mark and follow the descriptors. */
static void note_descriptor(const struct call *call, struct part *part)
{
	const struct attribute *attribute = call->head.kind == KIND_IOCTL ?
						    declared(call, part) :
						    NULL;
	int fd = (int)part->head.data_after;
	struct channel *channel;
	uint64_t number;

	if (call_command(call, &number)) {
		if (part->head.id != UVERBS_ATTR_CORE_OUT ||
		    part->head.after_size < sizeof(fd) ||
		    (number != IB_USER_VERBS_CMD_GET_CONTEXT &&
		     number != IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL))
			return;
		fd = (int)load(part->after, sizeof(fd));
	} else if (attribute ? attribute->direction != DIR_NEW ||
				       attribute->role != ROLE_FD :
			       part->head.length || channel_of(fd) ||
				       !channel_adopt(fd)) {
		return;
	}
	part->head.flags |= PART_NEW_FD;
	channel = channel_add(fd, CHANNEL_EVENTS);
	channel->has_answers = attribute &&
			       strstr(attribute->name, "ASYNC_CMD_FD");
}

static size_t count_attributes(const struct call *call)
{
	size_t count = call->head.kind == KIND_IOCTL ? call->head.parts : 0;

	return min64(count, (uint16_t)(call->head.arg[ARG_HEADER] >> 16));
}

void capture_results(struct call *call, uint64_t address)
{
	size_t count = count_attributes(call);
	struct ib_uverbs_attr *attrs;

	attrs = (struct ib_uverbs_attr *)memory_copy(ATTRIBUTES(address),
						     count * sizeof(*attrs));
	if (call->head.error)
		call->head.flags &= ~CALL_INCOMPLETE;
	for (size_t i = 0; attrs && i < call->head.parts; i++) {
		struct part *part = &call->part[i];

		if (i < count)
			take_attribute(call, part, &attrs[i]);
		else if (part->head.id == PART_INDIRECT)
			take_indirect(call, part);
		else if (part->head.id == UVERBS_ATTR_CORE_OUT ||
			 part->head.id == UVERBS_ATTR_UHW_OUT)
			take_after(part, part->head.length, !call->head.error);
		if (!call->head.error)
			note_descriptor(call, part);
	}
	heap_free(attrs);
	outputs_settle(call);
}

/* Format 1 has no gaps. There, only the bytes that changed are the kernel's. */
static bool restore_changes(const struct part *recorded, uint64_t address,
			    size_t size)
{
	for (size_t start = 0, end; start < size; start = end + 1) {
		for (end = start; end < size && recorded->before[end] !=
							recorded->after[end];)
			end++;
		if (!memory_write(address + start, recorded->after + start,
				  end - start))
			return false;
	}
	return true;
}

static bool restore_memory(const struct part *recorded, const struct part *live)
{
	size_t size = min64(recorded->head.after_size, live->head.length);
	uint64_t address = live->head.data;
	size_t at = 0;

	if (!size)
		return true;
	if (!(recorded->head.flags & PART_WRITTEN) &&
	    recorded->head.before_size >= size)
		return restore_changes(recorded, address, size);
	for (int i = 0; i < recorded->head.gaps; i++) {
		const struct gap *gap = &recorded->gaps[i];

		if (gap->reason != GAP_UNWRITTEN || gap->offset < at ||
		    gap->offset >= size)
			continue;
		if (!memory_write(address + at, recorded->after + at,
				  gap->offset - at))
			return false;
		at = min64(gap->offset + gap->size, size);
	}
	return memory_write(address + at, recorded->after + at, size - at);
}

/*
 * The calls have been found equal, so their parts correspond. False if memory
 * is bad.
 */
bool restore_results(const struct call *recorded, struct call *live,
		     uint64_t address)
{
	size_t count = count_attributes(live);
	bool good = true;

	for (size_t i = 0; i < live->head.parts; i++) {
		const struct part_head *head = &recorded->part[i].head;
		uint64_t attr = ATTRIBUTES(address) +
				i * sizeof(struct ib_uverbs_attr);
		uint64_t data = attr + offsetof(struct ib_uverbs_attr, data);
		int64_t value = (int64_t)head->data_after;
		struct view view;

		view_part(&view, recorded, &recorded->part[i]);
		good &= restore_memory(&recorded->part[i], &live->part[i]);
		if (head->flags & PART_NEW_FD) {
			value = channel_make_queue(CHANNEL_EVENTS,
						   SOCK_CLOEXEC);
			if (value < 0)
				player_refuse(live,
					      "its events got no descriptor");
			if (head->length >= sizeof(int))
				good &= memory_write(live->part[i].head.data,
						     &value, sizeof(int));
		} else if (view.role == ROLE_ADDRESS && !head->gaps &&
			   head->after_size == sizeof(value)) {
			uint64_t moved =
				player_address(load(view.after, sizeof(value)));

			good &= memory_write(live->part[i].head.data, &moved,
					     sizeof(moved));
		}
		if (i >= count)
			continue;
		if (head->attr_flags_after != head->attr_flags)
			good &= memory_write(
				attr + offsetof(struct ib_uverbs_attr, flags),
				&head->attr_flags_after,
				sizeof(head->attr_flags_after));
		if (!head->length &&
		    (head->flags & (PART_NEW_FD | PART_WRITTEN) ||
		     head->data_after != head->data ||
		     (view.direction == DIR_NEW && !recorded->head.error)))
			good &= memory_write(data, &value, sizeof(value));
	}
	return good;
}
