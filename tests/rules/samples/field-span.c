// SPDX-License-Identifier: GPL-2.0
#include "sample.h"

#define NAME_SIZE 16

struct frame {
	u8 target[6], source[6];
	__be16 protocol;

	struct_group(ports,
		__be16 from;
		__be16 to;
	);
	char name[NAME_SIZE];
	u8 table[256];
	u8 start[2];
	u8 rest[];
};

void constant_lengths(struct frame *frame, void *other)
{
	memcpy(frame->target, other, 12); /* FLAGGED */
	memcpy(other, frame->target, 2 * sizeof(frame->target)); /* FLAGGED */
	memmove(&frame->from, other, sizeof(u32)); /* FLAGGED */
	memset((void *)&frame->protocol, 0, sizeof(*frame) - offsetof(struct frame, protocol)); /* FLAGGED */
	memcpy(&frame->name[8], other, NAME_SIZE); /* FLAGGED */
	memcpy(frame->name + 1, other, sizeof(frame->name)); /* FLAGGED */
}

void unlimited(struct frame *frame, void *other, size_t length)
{
	memcpy(frame->name, other, length); /* FLAGGED */
	memcpy(frame->start, other, length_from_elsewhere()); /* FLAGGED */
}

int limited_too_loosely(struct frame *frame, void __user *other, size_t length)
{
	if (length > NAME_SIZE + 1)
		return -EINVAL;
	return copy_from_user(frame->name, other, length); /* FLAGGED */
}

void clamped_to_the_wrong_size(struct frame *frame, void *other, size_t length)
{
	memcpy(frame->name, other, min(length, sizeof(frame->table))); /* FLAGGED */
}

void fitting(struct frame *frame, void *other, size_t length, u8 small)
{
	u8 local[4], *pointer = frame->target;

	memcpy(frame->target, other, sizeof(frame->target));
	memcpy(&frame->ports, other, 4);
	memcpy(frame, other, sizeof(*frame));
	memcpy(frame->rest, other, length);
	memcpy(frame->table, other, small);
	memcpy(frame->name, other, min_t(size_t, length, NAME_SIZE));
	memcpy(frame->name, other, length > NAME_SIZE ? NAME_SIZE : length);
	memcpy(frame->name, other, length & 15);
	memcpy(local, frame->source, sizeof(local));
	memcpy(pointer, local, 4);
}

int checked(struct frame *frame, void *other, size_t one, size_t two, size_t three)
{
	if (!other || WARN_ON(one >= sizeof(frame->name)))
		return -EINVAL;
	memcpy(frame->name, other, one + 1);
	if (two <= NAME_SIZE)
		memcpy(frame->name, other, two);
	if (three > 2)
		three = 2;
	memcpy(frame->start, other, three);
	return 0;
}

static void set_name(struct frame *frame, const char *name, size_t length)
{
	memcpy(frame->name, name, length);
}

void limited_by_the_caller(struct frame *frame)
{
	set_name(frame, "short", 6);
}

void deliberate(struct frame *frame, void *other, size_t length)
{
	unsafe_memcpy(frame->start, other, length, /* the frame goes on */);
	memcpy(frame->target, other, 12); /* mlx5-backport: allow field-span: both addresses */
}

int other_copies(struct frame *frame, struct sk_buff *skb, struct ib_udata *udata)
{
	skb_copy_from_linear_data(skb, frame->target, 6);
	skb_copy_from_linear_data(skb, frame->target, 14); /* FLAGGED */
	skb_copy_bits(skb, 14, frame->start, 2);
	skb_copy_bits(skb, 0, frame->start, 14); /* FLAGGED */
	return ib_copy_to_udata(udata, frame->source, 8); /* FLAGGED */
}
