// SPDX-License-Identifier: GPL-2.0
/* Starting and stopping the function, and what it says that it can do. */
#include "cxsim.h"

enum { CX_CAP_GENERAL = 0, CX_CAP_ATOMIC = 3, CX_CAP_IPOIB = 5, CX_CAP_FLOW_TABLE = 7 };
enum { CX_ATOMIC_CMP_SWAP = 1, CX_ATOMIC_FETCH_ADD = 2 };

#define CAP(field, value)	IFC_SET(cmd_hca_cap, caps, field, value)

static void cx_caps_limits(u8 *caps)
{
	CAP(log_max_qp, CX_LOG_MAX_OBJECTS);
	CAP(log_max_cq, CX_LOG_MAX_OBJECTS);
	CAP(log_max_pd, CX_LOG_MAX_OBJECTS);
	CAP(log_max_mkey, CX_LOG_MAX_OBJECTS);
	CAP(log_max_srq, CX_LOG_MAX_OBJECTS);
	CAP(log_max_rmp, CX_LOG_MAX_OBJECTS);
	CAP(log_max_xrcd, CX_LOG_MAX_OBJECTS);
	CAP(log_max_mcg, 8);
	CAP(max_qp_mcg, 64);
	CAP(log_max_eq, CX_LOG_MAX_EQS - 1);
	CAP(log_max_eq_sz, CX_LOG_MAX_CQ_SIZE);
	CAP(log_max_cq_sz, CX_LOG_MAX_CQ_SIZE);
	CAP(log_max_qp_sz, CX_LOG_MAX_WQ_SIZE);
	CAP(log_max_srq_sz, CX_LOG_MAX_WQ_SIZE);
	CAP(max_wqe_sz_sq, CX_MAX_WQE_SIZE);
	CAP(max_wqe_sz_rq, CX_MAX_RECEIVE_SIZE);
	CAP(log_max_msg, CX_LOG_MAX_MESSAGE);
	CAP(log_max_ra_req_qp, 4);
	CAP(log_max_ra_res_qp, 4);
	CAP(log_max_mrw_sz, 64);
	CAP(log_max_klm_list_size, 16);
	CAP(log_pg_sz, CX_PAGE_SHIFT);
	CAP(log_bf_reg_size, 9);
	CAP(local_ca_ack_delay, 16);
}

/* Zero means one InfiniBand port with 128 P_Keys and 8 GIDs, and no other feature. */
static void cx_caps_general(const struct cx_dev *dev, u8 *caps)
{
	memset(caps, 0, IFC_SIZE(cmd_hca_cap));
	cx_caps_limits(caps);
	CAP(num_ports, 1);
	CAP(ib_virt, 1);
	CAP(rc, 1);
	CAP(uc, 1);
	CAP(ud, 1);
	CAP(xrc, 1);
	CAP(atomic, 1);
	CAP(pkv, 1);
	CAP(qkv, 1);
	CAP(block_lb_mc, 1);
	CAP(cq_resize, 1);
	CAP(cq_oi, 1);
	CAP(vport_counters, 1);
	CAP(nic_flow_table, 1);
	CAP(force_teardown, dev->faults.forced_teardown);
	/* Enhanced offloads would move IPoIB to the Ethernet driver's data path. */
	CAP(ipoib_basic_offloads, 1);
	CAP(umr_indirect_mkey_disabled, 1);
}

static void cx_caps_atomic(u8 *caps)
{
	IFC_SET(atomic_caps, caps, atomic_req_8B_endianness_mode, 1);
	IFC_SET(atomic_caps, caps, supported_atomic_req_8B_endianness_mode_1, 1);
	IFC_SET(atomic_caps, caps, atomic_operations,
		CX_ATOMIC_CMP_SWAP | CX_ATOMIC_FETCH_ADD);
	IFC_SET(atomic_caps, caps, atomic_size_qp, MLX5_ATOMIC_CAPS_ATOMIC_SIZE_QP_8_BYTES);
}

static void cx_caps_flow_table(u8 *caps)
{
	u8 *transmit = IFC_AT(flow_table_nic_cap, caps, flow_table_properties_nic_transmit);

	IFC_SET(flow_table_prop_layout, transmit, ft_support, 1);
	IFC_SET(flow_table_prop_layout, transmit, flow_modify_en, 1);
	IFC_SET(flow_table_prop_layout, transmit, modify_root, 1);
	IFC_SET(flow_table_prop_layout, transmit, identified_miss_table_mode, 1);
	IFC_SET(flow_table_prop_layout, transmit, flow_table_modify, 1);
	IFC_SET(flow_table_prop_layout, transmit, log_max_ft_size, CX_LOG_MAX_FT_SIZE);
	IFC_SET(flow_table_prop_layout, transmit, max_ft_level, 64);
	/* The driver sizes the transmit tree by this too. */
	IFC_SET(flow_table_nic_cap, caps, flow_table_properties_nic_receive.max_ft_level, 64);
}

int cx_cmd_query_hca_cap(struct cx_command *cmd)
{
	u8 *caps = IFC_AT(query_hca_cap_out, cmd->out, capability);
	bool current = cmd->op_mod & 1;

	switch (cmd->op_mod >> 1) {
	case CX_CAP_GENERAL:
		cx_caps_general(cmd->dev, caps);
		if (current)
			memcpy(caps, cmd->dev->caps, sizeof(cmd->dev->caps));
		return CX_OK;
	case CX_CAP_ATOMIC:
		cx_caps_atomic(caps);
		return CX_OK;
	case CX_CAP_FLOW_TABLE:
		cx_caps_flow_table(caps);
		return CX_OK;
	case CX_CAP_IPOIB:
		return CX_OK;
	default:
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "no capability page %#x", cmd->op_mod >> 1);
	}
}

/* Only the number of QPs can be changed. The driver sends the rest as it got it. */
int cx_cmd_set_hca_cap(struct cx_command *cmd)
{
	const u8 *wanted = IFC_AT(set_hca_cap_in, cmd->in, capability);
	u8 caps[IFC_SIZE(cmd_hca_cap)] = {};

	if (cmd->dev->state == CX_RUNNING)
		return cx_refuse(cmd->dev, CX_BAD_SYS_STATE, "SET_HCA_CAP after INIT_HCA");

	if (cmd->op_mod >> 1 == CX_CAP_ATOMIC) {
		if (IFC_GET(atomic_caps, wanted, atomic_req_8B_endianness_mode) != 1)
			return cx_refuse(cmd->dev, CX_BAD_PARAM, "atomics are only host-endian");
		return CX_OK;
	}

	cx_caps_general(cmd->dev, caps);
	if (IFC_GET(cmd_hca_cap, wanted, log_max_qp) <= CX_LOG_MAX_OBJECTS)
		IFC_COPY(cmd_hca_cap, caps, wanted, log_max_qp);
	if (cmd->op_mod >> 1 != CX_CAP_GENERAL || memcmp(caps, wanted, sizeof(caps)) != 0)
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "SET_HCA_CAP asks for what is not offered");
	memcpy(cmd->dev->caps, caps, sizeof(caps));
	return CX_OK;
}

/* Guess: a driver that starts over, after a crash or kexec, gets a clean function. */
int cx_cmd_enable_hca(struct cx_command *cmd)
{
	cx_objects_free(cmd->dev, false);
	cx_sa_forget(cmd->dev);
	cx_caps_general(cmd->dev, cmd->dev->caps);
	cmd->dev->state = CX_ENABLED;
	return CX_OK;
}

int cx_cmd_disable_hca(struct cx_command *cmd)
{
	cx_objects_free(cmd->dev, true);
	cmd->dev->state = CX_DISABLED;
	return CX_OK;
}

int cx_cmd_init_hca(struct cx_command *cmd)
{
	if (cmd->dev->state == CX_RUNNING)
		return cx_refuse(cmd->dev, CX_BAD_SYS_STATE, "INIT_HCA twice");
	cmd->dev->state = CX_RUNNING;
	cmd->dev->port_caps = 0;
	return CX_OK;
}

/* Guess: the objects stay until the next start, and an event may or may not follow. */
static int cx_teardown_forced(struct cx_dev *dev)
{
	dev->no_command_event = !dev->faults.teardown_event;
	cx_log(dev, "injected", "forced teardown, %s event", dev->no_command_event ? "no" : "with an");
	dev->state = CX_ENABLED;
	return CX_OK;
}

int cx_cmd_teardown_hca(struct cx_command *cmd)
{
	u32 profile = IFC_GET(teardown_hca_in, cmd->in, profile);

	if (profile == MLX5_TEARDOWN_HCA_IN_PROFILE_FORCE_CLOSE &&
	    IFC_GET(cmd_hca_cap, cmd->dev->caps, force_teardown))
		return cx_teardown_forced(cmd->dev);
	if (profile != MLX5_TEARDOWN_HCA_IN_PROFILE_GRACEFUL_CLOSE)
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "only a graceful teardown is offered");
	cx_objects_free(cmd->dev, true);
	cx_sa_forget(cmd->dev);
	cmd->dev->state = CX_ENABLED;
	return CX_OK;
}

int cx_cmd_query_issi(struct cx_command *cmd)
{
	IFC_SET(query_issi_out, cmd->out, supported_issi_dw0, BIT(1));
	return CX_OK;
}

int cx_cmd_set_issi(struct cx_command *cmd)
{
	if (IFC_GET(set_issi_in, cmd->in, current_issi) != 1)
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "only ISSI 1 is offered");
	return CX_OK;
}

/* The model keeps its state in its own memory, so it asks for no pages. */
int cx_cmd_query_pages(struct cx_command *cmd)
{
	if (cmd->op_mod < MLX5_QUERY_PAGES_IN_OP_MOD_BOOT_PAGES ||
	    cmd->op_mod > MLX5_QUERY_PAGES_IN_OP_MOD_REGULAR_PAGES)
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "no kind of pages %u", cmd->op_mod);
	return CX_OK;
}

/* Older drivers hand over the pages that were asked for even if those are none. */
int cx_cmd_manage_pages(struct cx_command *cmd)
{
	if (IFC_GET(manage_pages_in, cmd->in, input_num_entries))
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "no pages were asked for");
	return CX_OK;
}

int cx_cmd_query_adapter(struct cx_command *cmd)
{
	static const char board[] = "CXSIM0000000001";
	u8 *adapter = IFC_AT(query_adapter_out, cmd->out, query_adapter_struct);

	IFC_SET(query_adapter_param_block, adapter, ieee_vendor_id, 0x0002c9);
	memcpy(IFC_AT(query_adapter_param_block, adapter, vsd_contd_psid), board, sizeof(board));
	return CX_OK;
}

/* None of the special keys is offered, so each reads as zero. */
int cx_cmd_query_special_contexts(struct cx_command *cmd)
{
	return cx_cmd_nop(cmd);
}

int cx_cmd_nop(struct cx_command *cmd)
{
	if (cmd->op_mod)
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "op_mod %#x means nothing", cmd->op_mod);
	return CX_OK;
}
