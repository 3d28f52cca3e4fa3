// SPDX-License-Identifier: GPL-2.0
/* Faults that one file shows in full, without its headers. */
#include "sample.h"

struct link {
	struct ib_qp *qp;
	struct ib_send_wr plain, ring[4];
	struct ib_reg_wr reg;
};

int wrong_container_assigned(struct link *link)
{
	link->reg.wr.opcode = IB_WR_RDMA_WRITE; /* FLAGGED */
	return ib_post_send(link->qp, &link->reg.wr, NULL);
}

int wrong_container_initialized(struct ib_qp *qp)
{
	struct ib_rdma_wr one = { .wr.opcode = IB_WR_REG_MR }; /* FLAGGED */
	struct ib_ud_wr two = {
		.wr = {
			.next = &one.wr,
			.opcode = IB_WR_ATOMIC_CMP_AND_SWP, /* FLAGGED */
		},
	};

	return ib_post_send(qp, &two.wr, NULL);
}

int wrong_container_through_a_pointer(struct ib_qp *qp, bool write)
{
	struct ib_reg_wr reg = {};
	struct ib_send_wr *wr = &reg.wr;

	wr->opcode = write ? IB_WR_RDMA_WRITE : IB_WR_RDMA_READ; /* FLAGGED */
	return ib_post_send(qp, wr, NULL);
}

int member_of_an_array(struct link *link, int i)
{
	link->ring[i].opcode = /* FLAGGED */
		IB_WR_MASKED_ATOMIC_FETCH_AND_ADD;
	return ib_post_send(link->qp, &link->ring[i], NULL);
}

static void make_it_a_read(struct ib_send_wr *wr)
{
	wr->num_sge = 0;
	wr->opcode = IB_WR_RDMA_READ;
}

int helper_with_a_constant(struct ib_qp *qp)
{
	static struct ib_send_wr wr;

	make_it_a_read(&wr); /* FLAGGED */
	return ib_post_send(qp, &wr, NULL);
}

int declared_together(struct ib_qp *qp, bool send)
{
	struct ib_send_wr invalidate, write;

	invalidate = (struct ib_send_wr) { .opcode = IB_WR_LOCAL_INV, .next = &write };
	memset(&write, 0, sizeof(write));
	write.opcode = send ? IB_WR_SEND : IB_WR_RDMA_WRITE; /* FLAGGED */
	return ib_post_send(qp, &invalidate, NULL);
}

int registration(struct ib_qp *qp)
{
	struct ib_send_wr wr[2] = {};

	wr[0].opcode = IB_WR_REG_MR; /* FLAGGED */
	return ib_post_send(qp, wr, NULL);
}

int send_if_datagram(struct ib_qp *qp)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };

	if (qp->qp_type == IB_QPT_UD)
		return ib_post_send(qp, &wr, NULL); /* FLAGGED */
	return 0;
}

u32 downcasts(struct link *link)
{
	struct ib_send_wr *wr = &link->plain;
	u32 key = rdma_wr(wr)->rkey; /* FLAGGED */

	key += container_of(&link->plain, struct ib_atomic_wr, wr)->rkey; /* FLAGGED */
	key += ((struct ib_reg_wr *)&link->plain)->key; /* FLAGGED */
	key += ud_wr(&link->reg.wr)->remote_qkey; /* FLAGGED */
	return key + reg_wr(&link->reg.wr)->key;
}
