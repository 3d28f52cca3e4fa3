// SPDX-License-Identifier: GPL-2.0
/*
 * usage: devx-flow DEVICE [COMMAND]
 * Add a rule that leads UDP port 9 to a TIR made with DevX, by MLX5_IB_METHOD_CREATE_FLOW.
 * With COMMAND the rule has a counter, which is printed after the shell has run that.
 */
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/mlx5dv.h>

/* Commands and rules are made of big-endian words. These are indices of words. */
enum { OPCODE, NUMBER = 2, TIR_QUEUE = 15, TIR_WORDS = 68, QUERY_COUNTER = 7, ANSWER_PACKETS = 5 };
enum { MATCH_PROTOCOL = 4, MATCH_UDP_PORTS = 7, MATCH_WORDS = 16 };
enum { CREATE_TIR = 0x900, ALLOC_FLOW_COUNTER = 0x939, QUERY_FLOW_COUNTER = 0x93b };

static void *need(void *result, const char *what)
{
	if (!result) {
		fprintf(stderr, "devx-flow: cannot %s: %s\n", what, strerror(errno));
		exit(1);
	}
	return result;
}

static struct ibv_context *device_open(const char *name)
{
	struct mlx5dv_context_attr attr = { .flags = MLX5DV_CONTEXT_FLAGS_DEVX };
	struct ibv_device **device = need(ibv_get_device_list(NULL), "list the devices");

	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	errno = ENODEV;
	return need(mlx5dv_open_device(need(*device, "find the device"), &attr), "open the device");
}

static struct mlx5dv_devx_obj *object_create(struct ibv_context *context, uint32_t *in, size_t size,
					     uint32_t opcode, uint32_t *number)
{
	struct mlx5dv_devx_obj *object;
	uint32_t out[4] = {};

	in[OPCODE] = htobe32(opcode << 16);
	object = need(mlx5dv_devx_obj_create(context, in, size, out, sizeof(out)), "run a command");
	*number = be32toh(out[NUMBER]) & 0xffffff;
	return object;
}

/* Its queue is never started, so the frames end there. */
static struct mlx5dv_devx_obj *tir_create(struct ibv_context *context, uint32_t *number)
{
	struct ibv_wq_init_attr attr = {
		.wq_type = IBV_WQT_RQ, .max_wr = 4, .max_sge = 1,
		.pd = need(ibv_alloc_pd(context), "allocate a PD"),
		.cq = need(ibv_create_cq(context, 4, NULL, NULL, 0), "create a CQ"),
	};
	struct ibv_wq *queue = need(ibv_create_wq(context, &attr), "create a queue");
	uint32_t in[TIR_WORDS] = { [TIR_QUEUE] = htobe32(queue->wq_num) };

	return object_create(context, in, sizeof(in), CREATE_TIR, number);
}

static struct mlx5dv_flow_match_parameters *match_create(uint32_t protocol, uint32_t port)
{
	uint32_t words[MATCH_WORDS] = {
		[MATCH_PROTOCOL] = htobe32(protocol << 24), [MATCH_UDP_PORTS] = htobe32(port)
	};
	struct mlx5dv_flow_match_parameters *match = need(malloc(sizeof(*match) + sizeof(words)), "allocate");

	match->match_sz = sizeof(words);
	memcpy(match->match_buf, words, sizeof(words));
	return match;
}

int main(int argc, char **argv)
{
	struct mlx5dv_flow_matcher_attr attr = { .match_criteria_enable = 1 };
	struct mlx5dv_flow_action_attr action[2] = {
		{ .type = MLX5DV_FLOW_ACTION_DEST_DEVX }, { .type = MLX5DV_FLOW_ACTION_COUNTERS_DEVX }
	};
	uint32_t in[8] = {}, out[8] = {}, tir, counter;
	struct mlx5dv_flow_matcher *matcher;
	struct ibv_context *context;

	if (argc < 2 || argc > 3) {
		fputs("usage: devx-flow DEVICE [COMMAND]\n", stderr);
		return 2;
	}
	context = device_open(argv[1]);
	action[0].obj = tir_create(context, &tir);
	action[1].obj = object_create(context, in, 4 * sizeof(*in), ALLOC_FLOW_COUNTER, &counter);
	attr.match_mask = match_create(0xff, 0xffff);
	matcher = need(mlx5dv_create_flow_matcher(context, &attr), "create a matcher");
	need(mlx5dv_create_flow(matcher, match_create(17, 9), argc - 1, action), "create the flow");
	printf("tir=%u\n", tir);
	if (argc == 2)
		return 0;

	in[OPCODE] = htobe32((uint32_t)QUERY_FLOW_COUNTER << 16);
	in[QUERY_COUNTER] = htobe32(counter);
	if (system(argv[2]) || mlx5dv_devx_obj_query(action[1].obj, in, sizeof(in), out, sizeof(out))) {
		fputs("devx-flow: the command or the query failed\n", stderr);
		return 1;
	}
	printf("counter=%u\npackets=%u\n", counter, be32toh(out[ANSWER_PACKETS]));
	return 0;
}
