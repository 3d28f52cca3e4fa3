// SPDX-License-Identifier: GPL-2.0
/* Requests on the stack. */
#include "sample.h"

int assigned(struct ib_qp *qp)
{
	struct ib_send_wr wr;

	memset(&wr, 0, sizeof(wr));
	wr.opcode = IB_WR_RDMA_WRITE; /* FLAGGED */
	return ib_post_send(qp, &wr, NULL);
}

int initialized(struct ib_qp *qp)
{
	struct ib_send_wr wr = {
		.wr_id = 1,
		.opcode = IB_WR_RDMA_READ, /* FLAGGED */
	};

	return qp->device->ops.post_send(qp, &wr, NULL);
}

static int chain_and_post(struct ib_qp *qp, struct ib_send_wr *head, struct ib_send_wr *wr)
{
	if (head)
		head->next = wr;
	return ib_post_send(qp, head ?: wr, NULL);
}

static int driver_post_send(struct ib_qp *qp, const struct ib_send_wr *wr,
			    const struct ib_send_wr **bad_wr)
{
	return wr->num_sge;
}

int posted_by_its_own_driver(struct ib_qp *qp)
{
	struct ib_send_wr wr = { .opcode = IB_WR_RDMA_WRITE }; /* FLAGGED */

	return driver_post_send(qp, &wr, NULL);
}

int literal(struct ib_qp *qp, struct ib_send_wr *head)
{
	struct ib_send_wr wr;

	wr = (struct ib_send_wr) { .opcode = IB_WR_RDMA_WRITE_WITH_IMM }; /* FLAGGED */
	return chain_and_post(qp, head, &wr);
}

int one_of_several(struct ib_qp *qp, bool send)
{
	struct ib_send_wr first = { .opcode = IB_WR_SEND }, second, *alias = &second;

	first.next = alias;
	second.next = NULL;
	if (send)
		alias->opcode = IB_WR_SEND_WITH_IMM;
	else
		alias->opcode = IB_WR_RDMA_WRITE_WITH_IMM; /* FLAGGED */
	return ib_post_send(qp, &first, NULL);
}

int never_set(struct ib_qp *qp)
{
	struct ib_send_wr wr = {};

	wr.send_flags = IB_SEND_SIGNALED;
	return ib_post_send(qp, &wr, NULL); /* FLAGGED */
}

int set_in_one_branch(struct ib_qp *qp, bool send)
{
	struct ib_send_wr wr = { 0 };

	if (send)
		wr.opcode = IB_WR_SEND;
	return ib_post_send(qp, &wr, NULL); /* FLAGGED */
}

int through_variable(struct ib_qp *qp, bool write)
{
	enum ib_wr_opcode opcode = write ? IB_WR_RDMA_WRITE : IB_WR_SEND;
	struct ib_send_wr wr = {};

	wr.opcode = opcode; /* FLAGGED */
	return submit_elsewhere(qp, &wr);
}

int through_macros(struct ib_qp *qp)
{
	struct ib_send_wr wr = {};

	SET_OPCODE(&wr, PULL); /* FLAGGED */
	return ib_post_send(qp, &wr, NULL);
}

int through_header(struct ib_qp *qp)
{
	struct ib_send_wr wr = {};

	header_prepare(&wr, IB_WR_RDMA_READ); /* FLAGGED */
	return ib_post_send(qp, &wr, NULL);
}

static enum ib_wr_opcode pick(int direction)
{
	switch (direction) {
	case DMA_TO_DEVICE:
		return IB_WR_RDMA_WRITE;
	default:
		return IB_WR_SEND;
	}
}

int through_result(struct ib_qp *qp, int direction)
{
	struct ib_send_wr wr = { .opcode = pick(direction) }; /* FLAGGED */

	return ib_post_send(qp, &wr, NULL);
}

static const enum ib_wr_opcode opcodes[] = { IB_WR_SEND, IB_WR_RDMA_READ };

int through_table(struct ib_qp *qp, int kind)
{
	struct ib_send_wr wr = {};

	wr.opcode = opcodes[kind]; /* FLAGGED */
	return ib_post_send(qp, &wr, NULL);
}

int copied_out_of_its_container(struct ib_qp *qp)
{
	struct ib_rdma_wr whole = { .wr.opcode = IB_WR_RDMA_WRITE }; /* FLAGGED */
	struct ib_send_wr part = whole.wr;

	return ib_post_send(qp, &part, NULL);
}
