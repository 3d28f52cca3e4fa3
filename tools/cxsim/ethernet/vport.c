// SPDX-License-Identifier: GPL-2.0
/* An Ethernet port as its function sees it: addresses, state and counters. */
#include "ethernet.h"

enum { CX_LIST_UNICAST, CX_LIST_MULTICAST, CX_LIST_VLAN, CX_LIST_ENTRY = 8 };

#define SELECTED(field)	IFC_GET(modify_nic_vport_context_in, cmd->in, field_select.field)
#define TAKE(field)	IFC_COPY(nic_vport_context, vport->context, from, field)

/* A MAC address is the end of its 8 bytes. */
static const u8 *cx_vport_mac(const struct cx_function *fn)
{
	return IFC_AT(nic_vport_context, fn->vport.context, permanent_address) + 2;
}

void cx_vport_reset(struct cx_function *fn)
{
	struct cx_vport *vport = &fn->vport;

	*vport = (struct cx_vport){};
	/* Locally administered, so that it is no real card's. */
	IFC_SET64(nic_vport_context, vport->context, permanent_address, 0x0200c5000001ULL + fn->port->index);
	IFC_SET64(nic_vport_context, vport->context, system_image_guid, cx_port_guid(fn->port));
	IFC_SET64(nic_vport_context, vport->context, port_guid, cx_port_guid(fn->port));
	IFC_SET64(nic_vport_context, vport->context, node_guid, cx_port_guid(fn->port));
	IFC_SET(nic_vport_context, vport->context, mtu, CX_DEFAULT_MTU);
}

bool cx_vport_has_address(const struct cx_function *fn, const u8 *mac)
{
	const struct cx_vport *vport = &fn->vport;

	for (u32 i = 0; i < vport->addresses; i++)
		if (!memcmp(vport->address[i] + 2, mac, ETH_ALEN))
			return true;
	return !vport->addresses && !memcmp(cx_vport_mac(fn), mac, ETH_ALEN);
}

/* All these commands name their vport in the same way. */
static int cx_vport_check(const struct cx_command *cmd)
{
	if (IFC_GET(query_nic_vport_context_in, cmd->in, other_vport))
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "there is no other port");
	return CX_OK;
}

int cx_cmd_query_nic_vport(struct cx_command *cmd)
{
	u8 *context = IFC_AT(query_nic_vport_context_out, cmd->out, nic_vport_context);
	size_t room = (cmd->outlen - IFC_SIZE(query_nic_vport_context_out)) / CX_LIST_ENTRY;
	const struct cx_vport *vport = &cmd->fn->vport;

	memcpy(context, vport->context, sizeof(vport->context));
	IFC_SET(nic_vport_context, context, qkey_violation_counter, cmd->fn->port->qkey_violations);
	if (IFC_GET(query_nic_vport_context_in, cmd->in, allowed_list_type) == CX_LIST_UNICAST) {
		IFC_SET(nic_vport_context, context, allowed_list_size, vport->addresses);
		memcpy(context + sizeof(vport->context), vport->address,
		       cx_min(room, vport->addresses) * CX_LIST_ENTRY);
	}
	return cx_vport_check(cmd);
}

/* Guess: only the flow tables filter, so the lists matter just for looping frames back. */
static int cx_vport_take_list(struct cx_command *cmd, const u8 *from)
{
	u32 type = IFC_GET(nic_vport_context, from, allowed_list_type);
	size_t count = IFC_GET(nic_vport_context, from, allowed_list_size);
	struct cx_vport *vport = &cmd->fn->vport;

	if (type > CX_LIST_VLAN || count > BIT(type == CX_LIST_VLAN ? CX_LOG_MAX_VLANS : CX_LOG_MAX_MACS))
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "address list of type %u with %zu entries", type,
				 count);
	if (type == CX_LIST_VLAN)
		return CX_OK;
	if (cmd->inlen < IFC_SIZE(modify_nic_vport_context_in) + count * CX_LIST_ENTRY)
		return cx_refuse(cmd->fn, CX_BAD_INPUT_LEN, "the address list is cut off");
	if (type == CX_LIST_UNICAST) {
		memcpy(vport->address, from + sizeof(vport->context), count * CX_LIST_ENTRY);
		vport->addresses = (u32)count;
	}
	return CX_OK;
}

int cx_cmd_modify_nic_vport(struct cx_command *cmd)
{
	const u8 *from = IFC_AT(modify_nic_vport_context_in, cmd->in, nic_vport_context);
	u32 selected = cx_be32(IFC_AT(modify_nic_vport_context_in, cmd->in, field_select));
	u32 offered = SELECTED(mtu) + SELECTED(promisc) + SELECTED(addresses_list) + SELECTED(roce_en);
	struct cx_vport *vport = &cmd->fn->vport;
	int status = cx_vport_check(cmd);

	if (!status && (u32)__builtin_popcount(selected) != offered)
		status = cx_refuse(cmd->fn, CX_BAD_PARAM, "vport fields %#x cannot be changed", selected);
	if (!status && SELECTED(mtu) && IFC_GET(nic_vport_context, from, mtu) > CX_MAX_FRAME)
		status = cx_refuse(cmd->fn, CX_BAD_PARAM, "the MTU may be at most %d", CX_MAX_FRAME);
	if (!status && SELECTED(addresses_list))
		status = cx_vport_take_list(cmd, from);
	if (status)
		return status;

	if (SELECTED(mtu))
		TAKE(mtu);
	if (SELECTED(roce_en))
		TAKE(roce_en);
	if (SELECTED(promisc)) {
		TAKE(promisc_uc);
		TAKE(promisc_mc);
		TAKE(promisc_all);
	}
	return CX_OK;
}

int cx_cmd_query_vport_state(struct cx_command *cmd)
{
	IFC_SET(query_vport_state_out, cmd->out, admin_state, 1);
	IFC_SET(query_vport_state_out, cmd->out, state, !cmd->fn->fabric->link_down);
	return cx_vport_check(cmd);
}

int cx_cmd_query_vnic_env(struct cx_command *cmd)
{
	IFC_SET64(query_vnic_env_out, cmd->out, vport_env.nic_receive_steering_discard,
		  cmd->fn->vport.unsteered);
	return cx_vport_check(cmd);
}

#define COUNTER(field)	IFC_OFFSET(query_vport_counter_out, field)

void cx_vport_counters_put(const struct cx_function *fn, u8 *out)
{
	static const size_t at[2][CX_CASTS] = {
		{ COUNTER(received_eth_unicast), COUNTER(received_eth_multicast),
		  COUNTER(received_eth_broadcast) },
		{ COUNTER(transmitted_eth_unicast), COUNTER(transmitted_eth_multicast),
		  COUNTER(transmitted_eth_broadcast) },
	};

	for (int sent = 0; sent < 2; sent++)
		for (int cast = 0; cast < CX_CASTS; cast++)
			cx_traffic_put(out + at[sent][cast], &fn->port->ethernet.frames[sent][cast]);
	cx_traffic_put(out + COUNTER(received_errors), &fn->port->ethernet.too_long[false]);
	cx_traffic_put(out + COUNTER(transmit_errors), &fn->port->ethernet.too_long[true]);
}
