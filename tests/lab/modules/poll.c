// SPDX-License-Identifier: GPL-2.0
/* Completions of two QPs in one poll, for cq-wrong-qp. */
#include "probe.h"

/* Have the QP complete one receive, by flushing it. */
static int poll_flush_one(struct rig *rig, struct ib_qp *qp, u64 id)
{
	struct ib_sge sge = { rig->dma, 64, rig->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .wr_id = id, .sg_list = &sge, .num_sge = 1 };
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	return ib_post_recv(qp, &wr, NULL) ?: ib_modify_qp(qp, &attr, IB_QP_STATE);
}

static int poll_both(struct rig *rig, struct ib_qp *smi)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT };
	struct ib_wc wc[2];
	int err, i;

	err = ib_modify_qp(smi, &attr, IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_QKEY) ?:
	      poll_flush_one(rig, smi, 100) ?: poll_flush_one(rig, rig->qp[0], 200);
	if (err)
		return err;

	/* The model flushes before it answers the command. */
	if (ib_poll_cq(rig->cq, 2, wc) != 2)
		return -ENOMSG;
	for (i = 0; i < 2; i++)
		pr_info("%s=%llu\n", wc[i].qp == smi ? "qp0" : "other", wc[i].wr_id);
	return 0;
}

/* The rig's first QP should be the one that the firmware calls 0. */
int probe_qp0_neighbour(struct rig *rig)
{
	struct ib_qp_init_attr init = {
		.send_cq = rig->cq,
		.recv_cq = rig->cq,
		.cap = { 4, 4, 1, 1 },
		.qp_type = IB_QPT_SMI,
		.port_num = 1,
	};
	struct ib_qp *smi;
	int err;

	if (rig->qp[0]->qp_num)
		return -EDOM;
	smi = ib_create_qp(rig->pd, &init);
	if (IS_ERR(smi))
		return PTR_ERR(smi);
	err = poll_both(rig, smi);
	ib_destroy_qp(smi);
	return err;
}
