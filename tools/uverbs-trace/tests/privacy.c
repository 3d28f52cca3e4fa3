// SPDX-License-Identifier: GPL-2.0
/* What a recording leaves out, with seeded property tests. */
#include <sys/socket.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "redact.h"
#include "rig.h"
#include "testing.h"

#define INPUT (RIG_BASE + 512)
#define OUTPUT (RIG_BASE + 1024)
#define ROOM 96
#define KEY "S3cr3t!!"

/* A CQ_CREATE with an input and an output of the driver's. */
static struct call *capture_cq(uint64_t input, size_t size)
{
	struct {
		struct ib_uverbs_ioctl_hdr header;
		struct ib_uverbs_attr attrs[2];
	} request = {
		{ sizeof(request), UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE, 2,
		  0, RDMA_DRIVER_EFA, 0 },
		{ { .attr_id = UVERBS_ATTR_UHW_IN, .len = size, .data = input },
		  { .attr_id = UVERBS_ATTR_UHW_OUT,
		    .len = size,
		    .data = OUTPUT } },
	};

	memory_write(RIG_BASE, &request, sizeof(request));
	return capture_ioctl(RIG_BASE);
}

static void finish_cq(struct call *call, bool fails)
{
	struct ib_uverbs_ioctl_hdr *header = rig_at(RIG_BASE, 1);

	if (!fails)
		header->attrs[1].flags = UVERBS_ATTR_F_VALID_OUTPUT;
	call->head.error = fails;
	capture_results(call, RIG_BASE);
}

/* The kernel writes some words, and often just what was there. */
TEST(just_the_written_words_are_recorded)
{
	for (int seed = 0; seed < 2000; seed++) {
		uint32_t *buffer = rig_at(OUTPUT, ROOM), expected[ROOM / 4];
		uint32_t answer[ROOM / 4] = {}, other[ROOM / 4];
		size_t words = 3 + seed % (ROOM / 4 - 2), size = 4 * words;
		struct call *call, *live;

		srandom(seed);
		for (size_t i = 0; i < words; i++) {
			buffer[i] = seed % 2 || random() % 2 ? random() | 1 : 0;
			expected[i] = buffer[i];
			other[i] = buffer[i] ? random() | 1 : 0;
		}
		call = capture_cq(INPUT, size);
		outputs_mark(call, RIG_BASE);
		for (size_t i = 0; i < words; i++) {
			if (random() % 3 == 0)
				continue;
			answer[i] = random() % 2 ? expected[i] : random() % 256;
			buffer[i] = answer[i];
			expected[i] = answer[i];
			other[i] = answer[i];
		}
		finish_cq(call, seed % 5 == 0);
		assert_memory_equal(buffer, expected, size);
		assert_int_equal(call->part[1].head.before_size, 0);
		assert_memory_equal(call->part[1].after, answer, size);

		/* In the replay, what was not zero is something else. */
		for (size_t i = 0; i < words; i++)
			buffer[i] = part_gap(&call->part[1], 4 * i, 4,
					     GAP_UNWRITTEN) ?
					    other[i] :
					    ~other[i];
		live = capture_cq(INPUT, size);
		assert_true(restore_results(call, live, RIG_BASE));
		assert_memory_equal(buffer, other, size);
		call_free(call);
		call_free(live);
	}
}

TEST(an_output_over_an_input_gets_no_marks)
{
	for (int shift = 0; shift <= 8; shift += 8) {
		uint8_t *buffer = rig_at(OUTPUT, ROOM), old[ROOM];
		struct call *call;

		fill(old, sizeof(old));
		memcpy(buffer, old, sizeof(old));
		call = capture_cq(OUTPUT + shift, 32);
		outputs_mark(call, RIG_BASE);
		assert_memory_equal(buffer, old, sizeof(old));
		finish_cq(call, false);
		assert_int_equal(call->part[1].head.gaps, !!shift);
		call_free(call);
	}
}

static void add_attribute(struct text *message, uint16_t type,
			  const void *bytes, uint16_t size)
{
	text_append(message, &(struct nlattr){ NLA_HDRLEN + size, type },
		    NLA_HDRLEN);
	text_append(message, bytes, size);
	text_append(message, "\0\0\0", -size & 3);
}

static void add_message(struct text *out, uint16_t type, struct text *body)
{
	struct nlmsghdr header = { .nlmsg_len = NLMSG_HDRLEN + body->length,
				   .nlmsg_type = type };

	text_append(out, &header, sizeof(header));
	text_append(out, body->data, body->length);
	text_free(body);
}

/* Blank some messages and free them. Is the word still in them? */
static bool survives(const char *word, struct text *bytes, int protocol,
		     bool is_answer)
{
	struct call *call = call_new(is_answer ? KIND_REPLY : KIND_SEND);
	struct text record = {};
	struct call decoded;
	bool found;

	(is_answer ? call_add_output : call_add_input)(call, PART_DATA,
						       bytes->data,
						       bytes->length);
	netlink_blank(call, protocol);
	call_encode(call, &record);
	assert_null(
		call_decode(&decoded, (uint8_t *)record.data, record.length));
	rig_print(&decoded);
	found = memmem(record.data, record.length, word, strlen(word));
	call_free(call);
	text_free(&record);
	text_free(bytes);
	return found;
}

static void add_link(struct text *out, const char *kind)
{
	struct text body = {}, info = {};

	text_append(&body, &(struct ifinfomsg){}, sizeof(struct ifinfomsg));
	add_attribute(&body, IFLA_IFNAME, "wire7", sizeof("wire7"));
	add_attribute(&info, IFLA_INFO_KIND, kind, strlen(kind) + 1);
	add_attribute(&info, IFLA_INFO_DATA, KEY, strlen(KEY));
	add_attribute(&body, IFLA_LINKINFO | NLA_F_NESTED, info.data,
		      info.length);
	add_message(out, RTM_NEWLINK, &body);
	text_free(&info);
}

static void add_generic(struct text *out, uint16_t family, uint8_t command)
{
	struct text body = {};

	text_append(&body, &(struct genlmsghdr){ .cmd = command }, GENL_HDRLEN);
	add_attribute(&body, 1, KEY, strlen(KEY));
	add_message(out, family, &body);
}

static void name_family(uint16_t id, const char *name)
{
	struct text out = {}, body = {};

	text_append(&body, &(struct genlmsghdr){}, GENL_HDRLEN);
	add_attribute(&body, CTRL_ATTR_FAMILY_NAME, name, strlen(name) + 1);
	add_attribute(&body, CTRL_ATTR_FAMILY_ID, &id, sizeof(id));
	add_message(&out, GENL_ID_CTRL, &body);
	assert_true(survives(name, &out, NETLINK_GENERIC, true));
}

TEST(netlink_keeps_what_finds_a_device)
{
	const uint8_t param_get = 38, flash_update = 58;
	struct text out = {};

	add_link(&out, "gre");
	assert_true(survives("wire7", &out, NETLINK_ROUTE, true));
	add_link(&out, "vlan");
	assert_true(survives(KEY, &out, NETLINK_ROUTE, true));
	add_generic(&out, 40, 1);
	assert_true(survives(KEY, &out, NETLINK_RDMA, false));

	name_family(30, "devlink");
	name_family(31, "wireguard");
	add_generic(&out, 30, param_get);
	assert_true(survives(KEY, &out, NETLINK_GENERIC, true));
	add_generic(&out, 30, flash_update);
	add_generic(&out, 31, param_get);
	assert_false(survives(KEY, &out, NETLINK_GENERIC, true));
}

TEST(netlink_keeps_no_key_in_any_batch_or_cut)
{
	static const int protocols[] = { NETLINK_ROUTE, NETLINK_GENERIC,
					 NETLINK_XFRM };

	for (int seed = 0; seed < 3000; seed++) {
		struct text out = {};

		srandom(seed);
		for (long count = 1 + random() % 4; count; count--) {
			if (seed % 3 == 1 || random() % 2)
				add_generic(&out, 32 + random() % 100,
					    random());
			else
				add_link(&out, "gre");
		}
		out.length -= random() % 2 * (random() % out.length);
		assert_false(survives("S3cr", &out, protocols[seed % 3],
				      random() % 2));
	}
}

/*
 * Whatever else they hold, damaged messages must be walked within their bounds.
 */
TEST(damaged_netlink_is_still_a_good_record)
{
	for (int seed = 0; seed < 5000; seed++) {
		struct text out = {};

		srandom(seed);
		add_link(&out, "vlan");
		add_generic(&out, GENL_ID_CTRL, 1);
		for (int i = 0; i < 3; i++)
			out.data[random() % out.length] = (char)(random() % 80);
		survives(KEY, &out, seed % 2 ? NETLINK_ROUTE : NETLINK_GENERIC,
			 random() % 2);
	}
}

/*
 * The kernel names no opcode from 0x1000 on, and no general object from 0x100
 * on.
 */
TEST(an_unknown_command_keeps_only_its_header)
{
	for (int seed = 0; seed < 1000; seed++) {
		struct call *call = call_new(KIND_IOCTL);
		size_t size = 9 + seed % 200, header = seed % 2 ? 8 : 16;
		uint8_t bytes[256];

		srandom(seed);
		fill(bytes, sizeof(bytes));
		bytes[0] = seed % 2 ? bytes[0] | 0x10 : 0x0a;
		bytes[1] &= 3;
		bytes[6] |= 1;
		call->head.arg[ARG_DRIVER] = RDMA_DRIVER_MLX5;
		call->head.arg[ARG_OBJECT] = MLX5_IB_OBJECT_DEVX;
		call->head.arg[ARG_METHOD] = MLX5_IB_METHOD_DEVX_OTHER;
		call_add_output(call, MLX5_IB_ATTR_DEVX_OTHER_CMD_OUT, bytes,
				size);
		call_add_input(call, MLX5_IB_ATTR_DEVX_OTHER_CMD_IN, bytes,
			       size);
		call_blank(call);
		for (size_t at = 0; at < size; at++) {
			assert_int_equal(call->part[0].after[at],
					 at < header || at < 12 ? bytes[at] :
								  0);
			assert_int_equal(call->part[1].before[at],
					 at < header ? bytes[at] : 0);
		}
		call_free(call);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(just_the_written_words_are_recorded),
		cmocka_unit_test(an_output_over_an_input_gets_no_marks),
		cmocka_unit_test(netlink_keeps_what_finds_a_device),
		cmocka_unit_test(netlink_keeps_no_key_in_any_batch_or_cut),
		cmocka_unit_test(damaged_netlink_is_still_a_good_record),
		cmocka_unit_test(an_unknown_command_keeps_only_its_header),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
