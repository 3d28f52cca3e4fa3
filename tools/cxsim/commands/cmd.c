// SPDX-License-Identifier: GPL-2.0
/* The firmware's commands: which exist, when they may run, and their sizes. */
#include "commands.h"

struct cx_handler {
	const char *name;
	int (*run)(struct cx_command *cmd);
	size_t inlen, outlen;
	u32 opcode;
	enum cx_hca_state earliest;
	enum cx_type type;		/* CX_TYPES if it names no object */
	enum cx_links links;
};

#define CX_HANDLER_ON(links, op, layout, function, state, about) {		\
	#op, cx_cmd_##function, IFC_SIZE(layout##_in), IFC_SIZE(layout##_out),	\
	MLX5_CMD_OP_##op, state, about, links }
#define CX_HANDLER(...)	CX_HANDLER_ON(CX_ON_BOTH, __VA_ARGS__)
#define CX_ETHERNET(op, layout, function, about) \
	CX_HANDLER_ON(CX_ON_ETHERNET, op, layout, function, CX_RUNNING, about)

static const struct cx_handler cx_handlers[] = {
	CX_HANDLER(ENABLE_HCA, enable_hca, enable_hca, CX_DISABLED, CX_TYPES),
	CX_HANDLER(DISABLE_HCA, disable_hca, disable_hca, CX_ENABLED, CX_TYPES),
	CX_HANDLER(QUERY_ISSI, query_issi, query_issi, CX_ENABLED, CX_TYPES),
	CX_HANDLER(SET_ISSI, set_issi, set_issi, CX_ENABLED, CX_TYPES),
	CX_HANDLER(QUERY_PAGES, query_pages, query_pages, CX_ENABLED, CX_TYPES),
	CX_HANDLER(MANAGE_PAGES, manage_pages, manage_pages, CX_ENABLED, CX_TYPES),
	CX_HANDLER(QUERY_HCA_CAP, query_hca_cap, query_hca_cap, CX_ENABLED, CX_TYPES),
	CX_HANDLER(SET_HCA_CAP, set_hca_cap, set_hca_cap, CX_ENABLED, CX_TYPES),
	CX_HANDLER(QUERY_ADAPTER, query_adapter, query_adapter, CX_ENABLED, CX_TYPES),
	CX_HANDLER(INIT_HCA, init_hca, init_hca, CX_ENABLED, CX_TYPES),
	CX_HANDLER(TEARDOWN_HCA, teardown_hca, teardown_hca, CX_RUNNING, CX_TYPES),
	CX_HANDLER(NOP, nop, nop, CX_ENABLED, CX_TYPES),
	CX_HANDLER(QUERY_SPECIAL_CONTEXTS, query_special_contexts, query_special_contexts,
		   CX_RUNNING, CX_TYPES),

	CX_HANDLER(ACCESS_REG, access_register, access_reg, CX_ENABLED, CX_TYPES),
	CX_HANDLER(QUERY_HCA_VPORT_CONTEXT, query_hca_vport_context, query_vport_context,
		   CX_RUNNING, CX_TYPES),
	CX_HANDLER(MODIFY_HCA_VPORT_CONTEXT, modify_hca_vport_context, modify_vport_context,
		   CX_RUNNING, CX_TYPES),
	CX_HANDLER(QUERY_HCA_VPORT_GID, query_hca_vport_gid, query_vport_gid,
		   CX_RUNNING, CX_TYPES),
	CX_HANDLER(QUERY_HCA_VPORT_PKEY, query_hca_vport_pkey, query_vport_pkey,
		   CX_RUNNING, CX_TYPES),
	CX_HANDLER(QUERY_VPORT_COUNTER, query_vport_counter, query_vport_counter,
		   CX_RUNNING, CX_TYPES),

	CX_HANDLER(ALLOC_UAR, alloc_uar, alloc, CX_RUNNING, CX_UAR),
	CX_HANDLER(DEALLOC_UAR, dealloc_uar, destroy, CX_RUNNING, CX_UAR),
	CX_HANDLER(ALLOC_PD, alloc_pd, alloc, CX_RUNNING, CX_PD),
	CX_HANDLER(DEALLOC_PD, dealloc_pd, destroy, CX_RUNNING, CX_PD),
	CX_HANDLER(ALLOC_XRCD, alloc_xrcd, alloc, CX_RUNNING, CX_XRCD),
	CX_HANDLER(DEALLOC_XRCD, dealloc_xrcd, destroy, CX_RUNNING, CX_XRCD),
	CX_HANDLER(CREATE_EQ, create_eq, create_eq, CX_RUNNING, CX_EQ),
	CX_HANDLER(QUERY_EQ, query_eq, query_eq, CX_RUNNING, CX_EQ),
	CX_HANDLER(DESTROY_EQ, destroy_eq, destroy, CX_RUNNING, CX_EQ),
	CX_HANDLER(CREATE_CQ, create_cq, create_cq, CX_RUNNING, CX_CQ),
	CX_HANDLER(QUERY_CQ, query_cq, query_cq, CX_RUNNING, CX_CQ),
	CX_HANDLER(MODIFY_CQ, modify_cq, modify_cq, CX_RUNNING, CX_CQ),
	CX_HANDLER(DESTROY_CQ, destroy_cq, destroy_cq, CX_RUNNING, CX_CQ),
	CX_HANDLER(CREATE_MKEY, create_mkey, create_mkey, CX_RUNNING, CX_MKEY),
	CX_HANDLER(QUERY_MKEY, query_mkey, query_mkey, CX_RUNNING, CX_MKEY),
	CX_HANDLER(DESTROY_MKEY, destroy_mkey, destroy, CX_RUNNING, CX_MKEY),

	CX_HANDLER(CREATE_RMP, create_rmp, create_srq, CX_RUNNING, CX_SRQ),
	CX_HANDLER(MODIFY_RMP, modify_rmp, arm_srq, CX_RUNNING, CX_SRQ),
	CX_HANDLER(QUERY_RMP, query_rmp, query_srq, CX_RUNNING, CX_SRQ),
	CX_HANDLER(DESTROY_RMP, destroy_rmp, destroy, CX_RUNNING, CX_SRQ),
	CX_HANDLER(CREATE_XRC_SRQ, create_xrc_srq, create_srq, CX_RUNNING, CX_SRQ),
	CX_HANDLER(ARM_XRC_SRQ, arm_xrc_srq, arm_srq, CX_RUNNING, CX_SRQ),
	CX_HANDLER(QUERY_XRC_SRQ, query_xrc_srq, query_srq, CX_RUNNING, CX_SRQ),
	CX_HANDLER(DESTROY_XRC_SRQ, destroy_xrc_srq, destroy, CX_RUNNING, CX_SRQ),

	CX_HANDLER(CREATE_QP, create_qp, create_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(RST2INIT_QP, rst2init_qp, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(INIT2INIT_QP, init2init_qp, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(INIT2RTR_QP, init2rtr_qp, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(RTR2RTS_QP, rtr2rts_qp, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(RTS2RTS_QP, rts2rts_qp, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(SQERR2RTS_QP, sqerr2rts_qp, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(2ERR_QP, qp_2err, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(2RST_QP, qp_2rst, modify_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(QUERY_QP, query_qp, query_qp, CX_RUNNING, CX_QP),
	CX_HANDLER(DESTROY_QP, destroy_qp, destroy, CX_RUNNING, CX_QP),
	CX_HANDLER(ATTACH_TO_MCG, attach_to_mcg, attach, CX_RUNNING, CX_QP),
	CX_HANDLER(DETACH_FROM_MCG, detach_from_mcg, detach, CX_RUNNING, CX_QP),

	CX_HANDLER(CREATE_FLOW_TABLE, create_flow_table, create_flow_table,
		   CX_RUNNING, CX_FLOW_TABLE),
	CX_HANDLER(MODIFY_FLOW_TABLE, modify_flow_table, modify_flow_table, CX_RUNNING, CX_TYPES),
	CX_HANDLER(DESTROY_FLOW_TABLE, destroy_flow_table, destroy_flow_table,
		   CX_RUNNING, CX_TYPES),
	CX_HANDLER(SET_FLOW_TABLE_ROOT, set_flow_table_root, set_flow_table_root,
		   CX_RUNNING, CX_TYPES),
	CX_HANDLER(CREATE_FLOW_GROUP, create_flow_group, create_flow_group,
		   CX_RUNNING, CX_FLOW_GROUP),
	CX_HANDLER(DESTROY_FLOW_GROUP, destroy_flow_group, destroy_flow_group,
		   CX_RUNNING, CX_TYPES),
	CX_HANDLER(SET_FLOW_TABLE_ENTRY, set_fte, set_flow_entry, CX_RUNNING, CX_TYPES),
	CX_HANDLER(DELETE_FLOW_TABLE_ENTRY, delete_fte, delete_flow_entry, CX_RUNNING, CX_TYPES),

	CX_ETHERNET(QUERY_NIC_VPORT_CONTEXT, query_nic_vport_context, query_nic_vport, CX_TYPES),
	CX_ETHERNET(MODIFY_NIC_VPORT_CONTEXT, modify_nic_vport_context, modify_nic_vport, CX_TYPES),
	CX_ETHERNET(QUERY_VPORT_STATE, query_vport_state, query_vport_state, CX_TYPES),
	CX_ETHERNET(QUERY_VNIC_ENV, query_vnic_env, query_vnic_env, CX_TYPES),
	CX_ETHERNET(SET_ROCE_ADDRESS, set_roce_address, set_roce_address, CX_TYPES),
	CX_ETHERNET(QUERY_ROCE_ADDRESS, query_roce_address, query_roce_address, CX_TYPES),
	CX_ETHERNET(ALLOC_Q_COUNTER, alloc_q_counter, alloc_counter, CX_QUEUE_COUNTER),
	CX_ETHERNET(QUERY_Q_COUNTER, query_q_counter, query_queue_counter, CX_TYPES),
	CX_ETHERNET(DEALLOC_Q_COUNTER, dealloc_q_counter, destroy, CX_QUEUE_COUNTER),
	CX_ETHERNET(ALLOC_FLOW_COUNTER, alloc_flow_counter, alloc_counter, CX_FLOW_COUNTER),
	CX_ETHERNET(QUERY_FLOW_COUNTER, query_flow_counter, query_flow_counter, CX_TYPES),
	CX_ETHERNET(DEALLOC_FLOW_COUNTER, dealloc_flow_counter, destroy, CX_FLOW_COUNTER),

	CX_ETHERNET(ALLOC_TRANSPORT_DOMAIN, alloc_transport_domain, alloc, CX_TRANSPORT_DOMAIN),
	CX_ETHERNET(DEALLOC_TRANSPORT_DOMAIN, dealloc_transport_domain, destroy, CX_TRANSPORT_DOMAIN),
	CX_ETHERNET(CREATE_TIS, create_tis, create_tis, CX_TIS),
	CX_ETHERNET(MODIFY_TIS, modify_tis, modify_tis, CX_TIS),
	CX_ETHERNET(QUERY_TIS, query_tis, query_tis, CX_TIS),
	CX_ETHERNET(DESTROY_TIS, destroy_tis, destroy, CX_TIS),
	CX_ETHERNET(CREATE_SQ, create_sq, create_sq, CX_SQ),
	CX_ETHERNET(MODIFY_SQ, modify_sq, modify_sq, CX_SQ),
	CX_ETHERNET(QUERY_SQ, query_sq, query_sq, CX_SQ),
	CX_ETHERNET(DESTROY_SQ, destroy_sq, destroy, CX_SQ),
	CX_ETHERNET(CREATE_RQ, create_rq, create_rq, CX_RQ),
	CX_ETHERNET(MODIFY_RQ, modify_rq, modify_rq, CX_RQ),
	CX_ETHERNET(QUERY_RQ, query_rq, query_rq, CX_RQ),
	CX_ETHERNET(DESTROY_RQ, destroy_rq, destroy, CX_RQ),
	CX_ETHERNET(CREATE_RQT, create_rqt, create_rqt, CX_RQT),
	CX_ETHERNET(MODIFY_RQT, modify_rqt, modify_rqt, CX_RQT),
	CX_ETHERNET(DESTROY_RQT, destroy_rqt, destroy, CX_RQT),
	CX_ETHERNET(CREATE_TIR, create_tir, create_tir, CX_TIR),
	CX_ETHERNET(MODIFY_TIR, modify_tir, modify_tir, CX_TIR),
	CX_ETHERNET(QUERY_TIR, query_tir, query_tir, CX_TIR),
	CX_ETHERNET(DESTROY_TIR, destroy_tir, destroy, CX_TIR),

	CX_ETHERNET(CREATE_UCTX, create_uctx, create_uctx, CX_UCTX),
	CX_ETHERNET(DESTROY_UCTX, destroy_uctx, destroy, CX_UCTX),
	CX_ETHERNET(CREATE_UMEM, create_umem, create_umem, CX_UMEM),
	CX_ETHERNET(DESTROY_UMEM, destroy_umem, destroy, CX_UMEM),
};

/* The opcode of a command by its name, or 0. */
u32 cx_command_opcode(const char *name)
{
	for (size_t i = 0; i < CX_COUNT(cx_handlers); i++)
		if (!strcmp(cx_handlers[i].name, name))
			return cx_handlers[i].opcode;
	return 0;
}

/* The name that goes with an index of the fabric's commands, or NULL past the last. */
const char *cx_command_name(size_t index)
{
	_Static_assert(CX_COUNT(cx_handlers) <= CX_MAX_HANDLERS, "raise CX_MAX_HANDLERS");
	return index < CX_COUNT(cx_handlers) ? cx_handlers[index].name : NULL;
}

static const struct cx_handler *cx_handler_find(const struct cx_function *fn, u32 opcode)
{
	for (size_t i = 0; i < CX_COUNT(cx_handlers); i++)
		if (cx_handlers[i].opcode == opcode && cx_link_is(fn, cx_handlers[i].links))
			return &cx_handlers[i];
	return NULL;
}

/*
 * Some layouts grew between kernels, and the driver sends the size that it was
 * built with. For those, only the part that the handler touches is required.
 */
static void cx_handler_sizes(const struct cx_handler *handler, size_t *inlen, size_t *outlen)
{
	*inlen = handler->inlen;
	*outlen = handler->outlen;
	switch (handler->opcode) {
	case MLX5_CMD_OP_INIT_HCA:
	case MLX5_CMD_OP_QUERY_SPECIAL_CONTEXTS:
		*inlen = CX_SLOT_DATA;
		*outlen = CX_SLOT_DATA;
		break;
	case MLX5_CMD_OP_QUERY_QP:
		*outlen = IFC_OFFSET(query_qp_out, qpc) + IFC_SIZE(qpc);
		break;
	case MLX5_CMD_OP_SET_FLOW_TABLE_ROOT:
		*inlen = IFC_OFFSET(set_flow_table_root_in, underlay_qpn);
		break;
	default:
		break;
	}
}

static int cx_command_dispatch(const struct cx_handler *handler, struct cx_command *cmd)
{
	struct cx_function *fn = cmd->fn;
	u32 uid = cx_be16(cmd->in + 2);
	size_t inlen, outlen;
	int status;

	cx_handler_sizes(handler, &inlen, &outlen);
	if (cmd->inlen < inlen)
		return cx_refuse(fn, CX_BAD_INPUT_LEN, "%s needs %zu bytes, not %zu",
				 handler->name, inlen, cmd->inlen);
	if (cmd->outlen < outlen)
		return cx_refuse(fn, CX_BAD_OUTPUT_LEN, "%s answers with %zu bytes, not %zu",
				 handler->name, outlen, cmd->outlen);
	if (fn->state < handler->earliest)
		return cx_refuse(fn, CX_BAD_SYS_STATE, "%s before %s", handler->name,
				 fn->state == CX_DISABLED ? "ENABLE_HCA" : "INIT_HCA");
	if (uid == CX_SHARED_UID && cx_is_ethernet(fn))
		uid = 0;
	if (uid && !cx_object_find(fn, CX_UCTX, uid))
		return cx_refuse(fn, CX_BAD_PARAM, "%s for a user context that there is not", handler->name);
	if (cx_fault_strikes(fn, &fn->adapter->faults.fail, cmd->opcode))
		return (int)fn->adapter->faults.fail.value;

	cmd->type = handler->type;
	fn->uid = uid;
	status = handler->run(cmd);
	fn->uid = 0;
	return status;
}

/* Both buffers have at least 16 bytes, and @out is zeroed. */
void cx_command_run(struct cx_function *fn, const u8 *in, size_t inlen, u8 *out, size_t outlen)
{
	struct cx_command cmd = { fn, in, out, inlen, outlen, cx_be16(in), cx_be16(in + 6), 0 };
	const struct cx_handler *handler = cx_handler_find(fn, cmd.opcode);
	u32 id;

	cx_count(fn, CX_N_COMMANDS);
	if (!handler) {
		out[0] = (u8)cx_refuse(fn, CX_BAD_OP, "unknown command %#x, op_mod %#x",
				       cmd.opcode, cmd.op_mod);
		return;
	}

	fn->adapter->commands[handler - cx_handlers]++;
	out[0] = (u8)cx_command_dispatch(handler, &cmd);
	id = cx_be32(out + 8) & CX_24_BITS;
	if (out[0])
		cx_log(fn, "command", "%s op_mod=%#x failed with status %#x", handler->name,
		       cmd.op_mod, out[0]);
	else if (handler->type == CX_TYPES)
		cx_trace(fn, "%s op_mod=%#x", handler->name, cmd.op_mod);
	else
		cx_trace(fn, "%s %s=%u", handler->name, cx_type_name(handler->type),
			 id ? id : cx_command_id(&cmd));
}
