// SPDX-License-Identifier: GPL-2.0
/* Two QPs on one port, connected by hand, so that no IP address is needed. */
#include <endian.h>
#include <errno.h>
#include <string.h>

#include "traffic.h"

enum { TR_PORT = 1, TR_FOREVER = 7 };
enum { TR_FIRST_MULTICAST_LID = 0xc000, TR_FULL_MEMBER = 0x8000 };

static struct ibv_context *tr_device_open(const char *name)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	struct ibv_context *context;

	while (device && *device && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	if (!device || !*device)
		tr_end(TR_CANNOT_RUN,
		       "libibverbs does not see the device. Install its mlx5 provider, and load ib_uverbs");
	context = ibv_open_device(*device);
	/* If the node is forbidden, libibverbs goes on to a path that is not there. */
	if (!context && (errno == EACCES || errno == EPERM || errno == ENOENT))
		tr_end(TR_CANNOT_RUN,
		       "its node in /dev/infiniband is missing or forbidden. Run it as root");
	tr_must(context, "ibv_open_device");
	return context;
}

/* The first GID is made from the MAC address, and is not looked up by IP. */
static struct ibv_ah_attr tr_path_to_self(struct ibv_context *context,
					  const struct ibv_port_attr *port)
{
	struct ibv_ah_attr path = { .port_num = TR_PORT, .dlid = port->lid };

	if (port->link_layer != IBV_LINK_LAYER_ETHERNET) {
		if (!port->lid || port->lid >= TR_FIRST_MULTICAST_LID)
			tr_end(TR_CANNOT_RUN, "no subnet manager has given the port a LID");
		if (!(port->flags & IBV_QPF_GRH_REQUIRED))
			return path;
	}
	if (ibv_query_gid(context, TR_PORT, 0, &path.grh.dgid) ||
	    !path.grh.dgid.global.interface_id)
		tr_end(TR_CANNOT_RUN,
		       "the port has no GID here: RoCE is off, or its interface is in another namespace");
	path.is_global = 1;
	path.grh.hop_limit = 1;
	return path;
}

/* Two limited members of a partition may not talk to each other. */
static uint16_t tr_full_pkey(struct ibv_context *context,
			     const struct ibv_port_attr *port)
{
	for (uint16_t index = 0; index < port->pkey_tbl_len; index++) {
		__be16 key;

		tr_must(!ibv_query_pkey(context, TR_PORT, index, &key), "ibv_query_pkey");
		if (be16toh(key) > TR_FULL_MEMBER)
			return index;
	}
	tr_end(TR_CANNOT_RUN, "the port is a full member of no partition");
}

static struct ibv_qp *tr_qp_create(struct ibv_pd *pd)
{
	struct ibv_cq *cq = ibv_create_cq(pd->context, 4, NULL, NULL, 0);
	struct ibv_qp_init_attr queues = tr_link_queues(cq);
	struct ibv_qp *qp;

	tr_must_pin(cq, "ibv_create_cq");
	qp = ibv_create_qp(pd, &queues);
	tr_must_pin(qp, "ibv_create_qp");
	return qp;
}

/*
 * A timeout of 0 never ends. So a port that carries nothing gives no error
 * completion, and raises no counter that somebody watches.
 */
static void tr_qp_connect(struct ibv_qp *qp, const struct ibv_qp *other,
			  struct ibv_ah_attr path, uint16_t pkey, enum ibv_mtu mtu)
{
	struct ibv_qp_attr attr = {
		.port_num = TR_PORT, .ah_attr = path,
		.pkey_index = pkey, .path_mtu = mtu,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
		.dest_qp_num = other->qp_num,
		.max_rd_atomic = 1, .max_dest_rd_atomic = 1,
		.timeout = 0, .retry_cnt = TR_FOREVER, .rnr_retry = TR_FOREVER,
	};

	attr.qp_state = IBV_QPS_INIT;
	tr_must_zero(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX |
				   IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
		     "moving a QP to INIT");
	attr.qp_state = IBV_QPS_RTR;
	tr_must_zero(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV |
				   IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER),
		     "moving a QP to RTR");
	attr.qp_state = IBV_QPS_RTS;
	tr_must_zero(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT |
				   IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
				   IBV_QP_MAX_QP_RD_ATOMIC),
		     "moving a QP to RTS");
}

void tr_loopback(const char *name)
{
	struct ibv_context *context = tr_device_open(name);
	struct ibv_port_attr port = {};
	struct tr_link link = {};
	struct tr_memory *memory;
	struct ibv_qp *responder;
	struct ibv_ah_attr path;
	struct ibv_pd *pd;
	uint16_t pkey;

	tr_must_zero(ibv_query_port(context, TR_PORT, &port), "ibv_query_port");
	path = tr_path_to_self(context, &port);
	pkey = tr_full_pkey(context, &port);
	pd = ibv_alloc_pd(context);
	tr_must(pd, "ibv_alloc_pd");

	link.mr = tr_link_memory(pd);
	memory = link.mr->addr;
	link.target = memory->target;
	link.target_address = (uintptr_t)memory->target;
	link.target_key = link.mr->rkey;
	link.port_is_down = port.state != IBV_PORT_ACTIVE;
	link.qp = tr_qp_create(pd);
	responder = tr_qp_create(pd);
	tr_qp_connect(link.qp, responder, path, pkey, port.active_mtu);
	tr_qp_connect(responder, link.qp, path, pkey, port.active_mtu);

	tr_link_receive(responder, link.mr);
	tr_link_check(&link);
	tr_link_wait(&link, responder->recv_cq, "the receive");
	tr_end(TR_PASSED, "a send, a write and their reads arrived intact");
}
