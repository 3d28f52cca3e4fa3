// SPDX-License-Identifier: GPL-2.0
/*
 * Shared receive queues. The plain kind (RMP) and the XRC kind differ only in
 * their commands' layouts, and the driver keeps both in one table of numbers.
 */
#include "queues.h"

static int cx_srq_finish(struct cx_srq *srq, const struct cx_command *cmd, size_t pas_at,
			 u32 log_page_size, u32 page_offset)
{
	if (srq->log_size > CX_LOG_MAX_WQ_SIZE || srq->log_stride < 4 ||
	    BIT(srq->log_stride) > CX_MAX_RECEIVE_SIZE)
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "SRQ of 2^%u descriptors of 2^%u bytes",
				 srq->log_size, srq->log_stride);
	if (!cx_object_use(&srq->object, CX_PD, srq->pd))
		return CX_BAD_RES;
	if (cx_record_check(cmd->fn, srq->record))
		return CX_BAD_PARAM;
	return cx_buffer_init(&srq->object, &srq->buffer, cmd, pas_at, log_page_size, page_offset,
			      BIT_ULL(srq->log_size + srq->log_stride));
}

static int cx_srq_init_plain(void *object, struct cx_command *cmd)
{
	const u8 *wq = IFC_AT(create_rmp_in, cmd->in, ctx.wq);
	struct cx_srq *srq = object;

	srq->log_size = IFC_GET(wq, wq, log_wq_sz);
	srq->log_stride = IFC_GET(wq, wq, log_wq_stride);
	srq->pd = IFC_GET(wq, wq, pd);
	srq->record = IFC_GET64(wq, wq, dbr_addr);
	return cx_srq_finish(srq, cmd, IFC_OFFSET(create_rmp_in, ctx.wq.pas),
			     IFC_GET(wq, wq, log_wq_pg_sz), IFC_GET(wq, wq, page_offset));
}

static int cx_srq_init_xrc(void *object, struct cx_command *cmd)
{
	const u8 *context = IFC_AT(create_xrc_srq_in, cmd->in, xrc_srq_context_entry);
	struct cx_srq *srq = object;

	srq->log_size = IFC_GET(xrc_srqc, context, log_xrc_srq_size);
	srq->log_stride = IFC_GET(xrc_srqc, context, log_rq_stride) + 4;
	srq->pd = IFC_GET(xrc_srqc, context, pd);
	srq->user_index = IFC_GET(xrc_srqc, context, user_index);
	srq->xrcd = IFC_GET(xrc_srqc, context, xrcd);
	srq->record = IFC_GET64(xrc_srqc, context, db_record_addr_h);
	srq->cq = cx_object_use(&srq->object, CX_CQ, IFC_GET(xrc_srqc, context, cqn));
	if (!srq->cq || !cx_object_use(&srq->object, CX_XRCD, srq->xrcd))
		return CX_BAD_RES;
	return cx_srq_finish(srq, cmd, IFC_OFFSET(create_xrc_srq_in, pas),
			     IFC_GET(xrc_srqc, context, log_page_size),
			     IFC_GET(xrc_srqc, context, page_offset));
}

int cx_cmd_create_srq(struct cx_command *cmd)
{
	return cx_cmd_create(cmd, sizeof(struct cx_srq),
			     cmd->opcode == MLX5_CMD_OP_CREATE_RMP ? cx_srq_init_plain :
								     cx_srq_init_xrc);
}

int cx_cmd_arm_srq(struct cx_command *cmd)
{
	struct cx_srq *srq = cx_object_get(cmd->fn, CX_SRQ, cx_command_id(cmd));
	u32 limit;

	if (!srq)
		return CX_BAD_RES;
	if (cmd->opcode == MLX5_CMD_OP_ARM_XRC_SRQ)
		limit = IFC_GET(arm_xrc_srq_in, cmd->in, lwm);
	else if (IFC_GET(modify_rmp_in, cmd->in, bitmask.lwm))
		limit = IFC_GET(modify_rmp_in, cmd->in, ctx.wq.lwm);
	else
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "only an SRQ's limit can be changed");
	if (limit > BIT(srq->log_size))
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "SRQ %u is smaller than the limit %u",
				 srq->object.id, limit);
	srq->limit = limit;
	return CX_OK;
}

int cx_cmd_query_srq(struct cx_command *cmd)
{
	struct cx_srq *srq = cx_object_get(cmd->fn, CX_SRQ, cx_command_id(cmd));

	if (!srq)
		return CX_BAD_RES;
	if (cmd->opcode == MLX5_CMD_OP_QUERY_RMP) {
		IFC_SET(query_rmp_out, cmd->out, rmp_context.state, MLX5_RMPC_STATE_RDY);
		IFC_SET(query_rmp_out, cmd->out, rmp_context.wq.lwm, srq->limit);
		IFC_SET(query_rmp_out, cmd->out, rmp_context.wq.log_wq_sz, srq->log_size);
		IFC_SET(query_rmp_out, cmd->out, rmp_context.wq.log_wq_stride, srq->log_stride);
		IFC_SET(query_rmp_out, cmd->out, rmp_context.wq.pd, srq->pd);
	} else {
		u8 *context = IFC_AT(query_xrc_srq_out, cmd->out, xrc_srq_context_entry);

		IFC_SET(xrc_srqc, context, lwm, srq->limit);
		IFC_SET(xrc_srqc, context, log_xrc_srq_size, srq->log_size);
		IFC_SET(xrc_srqc, context, log_rq_stride, srq->log_stride - 4);
		IFC_SET(xrc_srqc, context, pd, srq->pd);
	}
	return CX_OK;
}
