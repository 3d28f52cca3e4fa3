// SPDX-License-Identifier: GPL-2.0
/* The counters that a driver allocates: those of flows, and those of queues. */
#include "queues.h"

void cx_traffic_put(u8 *to, const struct cx_traffic *traffic)
{
	IFC_SET64(traffic_counter, to, packets, traffic->packets);
	IFC_SET64(traffic_counter, to, octets, traffic->octets);
}

int cx_cmd_alloc_counter(struct cx_command *cmd)
{
	if (cmd->type == CX_FLOW_COUNTER && cx_be32(cmd->in + 12))
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "flow counters come one at a time");
	return cx_cmd_create(cmd, sizeof(struct cx_tally), NULL);
}

/* Guess: in a range, the numbers that are not allocated read as zero. */
int cx_cmd_query_flow_counter(struct cx_command *cmd)
{
	u32 first = IFC_GET(query_flow_counter_in, cmd->in, flow_counter_id);
	u32 count = IFC_GET(query_flow_counter_in, cmd->in, num_of_counters);
	size_t header = IFC_SIZE(query_flow_counter_out), size = IFC_SIZE(traffic_counter);

	if (count > BIT(CX_LOG_MAX_COUNTER_QUERY))
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "query of %u flow counters", count);
	if (!count && !cx_object_get(cmd->fn, CX_FLOW_COUNTER, first))
		return CX_BAD_RES;
	count += !count;
	if (cmd->outlen < header + count * size)
		return cx_refuse(cmd->fn, CX_BAD_OUTPUT_LEN, "no room for %u flow counters", count);

	for (u32 i = 0; i < count; i++) {
		struct cx_tally *tally = cx_object_find(cmd->fn, CX_FLOW_COUNTER, first + i);

		if (!tally)
			continue;
		cx_traffic_put(cmd->out + header + i * size, &tally->traffic);
		if (IFC_GET(query_flow_counter_in, cmd->in, clear))
			tally->traffic = (struct cx_traffic){};
	}
	return CX_OK;
}

/* Only frames that found no receive are counted. */
int cx_cmd_query_queue_counter(struct cx_command *cmd)
{
	struct cx_tally *tally = cx_object_get(cmd->fn, CX_QUEUE_COUNTER,
					       IFC_GET(query_q_counter_in, cmd->in, counter_set_id));

	if (!tally)
		return CX_BAD_RES;
	IFC_SET(query_q_counter_out, cmd->out, out_of_buffer, (u32)tally->traffic.packets);
	if (IFC_GET(query_q_counter_in, cmd->in, clear))
		tally->traffic = (struct cx_traffic){};
	return CX_OK;
}
