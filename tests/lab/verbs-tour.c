// SPDX-License-Identifier: GPL-2.0
/*
 * usage: verbs-tour DEVICE
 * Make and destroy one of each thing that the model offers to a program. It is
 * a workload for the sweeps, and starts much faster than pyverbs. After a failure
 * the kernel frees whatever is left, which is part of the tour.
 */
#include <fcntl.h>

#include "verbs.h"

/* The region moves to pages of its own: DMA debugging objects to two mappings of one. */
enum { REGION = 1 << 16, PAGE = 4096 };
static _Alignas(PAGE) char buffer[REGION + PAGE];

static void connect_to_itself(struct ibv_qp *qp, uint16_t lid)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT, .port_num = 1, .path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num, .ah_attr = { .dlid = lid, .port_num = 1 },
	};
	struct ibv_qp_init_attr init;

	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			    IBV_QP_ACCESS_FLAGS), "INIT");
	attr.qp_state = IBV_QPS_RTR;
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER), "RTR");
	attr.qp_state = IBV_QPS_RTS;
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
			    IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC), "RTS");
	must(!ibv_query_qp(qp, &attr, IBV_QP_STATE, &init), "query QP");
}

static void tour_connected(struct ibv_pd *pd, struct ibv_cq *cq, uint16_t lid)
{
	struct ibv_srq_init_attr shared = { .attr = { .max_wr = 8, .max_sge = 1, .srq_limit = 2 } };
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 8, 8, 1, 1, 0 }, .qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp;

	init.srq = ibv_create_srq(pd, &shared);
	must(!!init.srq, "SRQ");
	must(!ibv_modify_srq(init.srq, &shared.attr, IBV_SRQ_LIMIT), "arm SRQ");
	must(!ibv_query_srq(init.srq, &shared.attr), "query SRQ");
	qp = ibv_create_qp(pd, &init);
	must(!!qp, "RC QP");
	connect_to_itself(qp, lid);
	must(!ibv_destroy_qp(qp) && !ibv_destroy_srq(init.srq), "destroy RC QP");
}

static void tour_datagram(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_flow_attr all = { .size = sizeof(all), .port = 1, .flags = IBV_FLOW_ATTR_FLAGS_EGRESS };
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 8, 8, 1, 1, 0 }, .qp_type = IBV_QPT_UD,
	};
	const union ibv_gid group = { .raw = { 0xff, 0x12, [15] = 7 } };
	struct ibv_qp *qp = ibv_create_qp(pd, &init);
	struct ibv_flow *flow;

	must(!!qp, "UD QP");
	must(!ibv_attach_mcast(qp, &group, 0xc007), "attach");
	flow = ibv_create_flow(qp, &all);
	must(!!flow, "flow");
	must(!ibv_destroy_flow(flow) && !ibv_detach_mcast(qp, &group, 0xc007) && !ibv_destroy_qp(qp),
	     "destroy UD QP");
}

static void tour_xrc(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, .fd = -1, .oflags = O_CREAT,
	};
	struct ibv_xrcd *xrcd = ibv_open_xrcd(pd->context, &domain);
	struct ibv_srq_init_attr_ex shared = {
		.attr = { .max_wr = 8, .max_sge = 1 }, .srq_type = IBV_SRQT_XRC, .pd = pd, .cq = cq, .xrcd = xrcd,
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_CQ |
			     IBV_SRQ_INIT_ATTR_XRCD,
	};
	struct ibv_qp_init_attr_ex target = {
		.qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD, .xrcd = xrcd,
	};

	must(!!xrcd, "XRCD");
	must(!!ibv_create_srq_ex(pd->context, &shared), "XRC SRQ");
	must(!!ibv_create_qp_ex(pd->context, &target), "XRC QP");
}

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_pd(argc == 2 ? argv[1] : "");
	struct ibv_port_attr port;
	struct ibv_cq *cq;
	struct ibv_mr *mr;

	must(!ibv_query_port(pd->context, 1, &port), "query port");
	cq = ibv_create_cq(pd->context, 16, NULL, NULL, 0);
	must(!!cq, "CQ");
	must(!ibv_resize_cq(cq, 128), "resize");
	mr = ibv_reg_mr(pd, buffer, REGION, IBV_ACCESS_LOCAL_WRITE);
	must(!!mr, "region");
	must(!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, buffer + REGION, PAGE, 0), "change region");
	must(!ibv_dereg_mr(mr), "free region");
	tour_connected(pd, cq, port.lid);
	tour_datagram(pd, cq);
	tour_xrc(pd, cq);
	return 0;
}
