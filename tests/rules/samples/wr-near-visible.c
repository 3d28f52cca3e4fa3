// SPDX-License-Identifier: GPL-2.0
/* Right code that looks wrong to a rule which reads one file, without its headers. */
#include "sample.h"

#define A_SEND .opcode = IB_WR_SEND

struct link {
	struct ib_qp *qp;
	struct ib_send_wr pattern, ring[4];
	struct {
		struct ib_sge *sg_list;
		enum ib_wr_opcode opcode;
	} note;
	union {
		struct ib_send_wr head;
		struct ib_rdma_wr write;
	};
};

int in_a_union(struct link *link)
{
	link->head.opcode = IB_WR_RDMA_WRITE;
	return rdma_wr(&link->head)->rkey ? ib_post_send(link->qp, &link->head, NULL) : 0;
}

int in_a_union_of_a_header(struct channel *channel)
{
	channel->any.opcode = IB_WR_RDMA_WRITE;
	channel->as_rdma.rkey = 1U;
	return ib_post_send(channel->qp, &channel->any, NULL);
}

u32 downcast_in_a_union_of_a_header(struct channel *channel)
{
	return rdma_wr(&channel->any)->rkey;
}

void not_a_request(struct link *link)
{
	link->note.sg_list = NULL;
	link->note.opcode = IB_WR_RDMA_READ;
}

int local_template(struct ib_qp *qp)
{
	struct ib_send_wr model;
	struct ib_rdma_wr rdma = {};

	memset(&model, 0, sizeof(model));
	model.opcode = IB_WR_RDMA_READ;
	rdma = (struct ib_rdma_wr) { .wr = model };
	return ib_post_send(qp, &rdma.wr, NULL);
}

int member_template(struct link *link)
{
	struct ib_rdma_wr rdma = {};

	link->pattern.opcode = IB_WR_RDMA_READ;
	rdma.wr = link->pattern;
	return ib_post_send(link->qp, &rdma.wr, NULL);
}

int callers_request_for_a_write(struct ib_qp *qp, struct ib_send_wr *wr, bool write)
{
	struct ib_send_wr own = {};

	if (!write)
		wr = &own;
	wr->opcode = write ? IB_WR_RDMA_WRITE : IB_WR_SEND;
	return ib_post_send(qp, wr, NULL);
}

int opcode_chooses_the_request(struct ib_qp *qp, bool write)
{
	enum ib_wr_opcode opcode = write ? IB_WR_RDMA_WRITE : IB_WR_REG_MR;
	struct ib_rdma_wr rdma = {};
	struct ib_reg_wr reg = {};

	if (opcode == IB_WR_RDMA_WRITE) {
		rdma.wr.opcode = opcode;
		return ib_post_send(qp, &rdma.wr, NULL);
	}
	reg.wr.opcode = opcode;
	return ib_post_send(qp, &reg.wr, NULL);
}

static void send_or_write(struct ib_send_wr *wr, bool write)
{
	if (!write) {
		wr->opcode = IB_WR_SEND;
		return;
	}
	wr->opcode = IB_WR_RDMA_WRITE;
}

int helper_told_to_send(struct ib_qp *qp)
{
	struct ib_send_wr wr = {};

	send_or_write(&wr, false);
	return ib_post_send(qp, &wr, NULL);
}

static void count_unless(struct ib_send_wr *wr, enum ib_wr_opcode opcode)
{
	wr->wr_id += wr->opcode != opcode;
}

int helper_only_compares(struct ib_qp *qp)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };

	count_unless(&wr, IB_WR_RDMA_READ);
	return ib_post_send(qp, &wr, NULL);
}

static int link_post_send(struct link *link, struct ib_send_wr *wr)
{
	wr->opcode = IB_WR_SEND;
	return ib_post_send(link->qp, wr, NULL);
}

int set_by_the_poster(struct link *link)
{
	struct ib_send_wr wr = {};

	return link_post_send(link, &wr);
}

int set_by_a_macro(struct ib_qp *qp)
{
	struct ib_send_wr wr = { A_SEND };

	return ib_post_send(qp, &wr, NULL);
}

int changed_in_one_branch(struct ib_qp *qp, bool immediate)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };

	if (immediate)
		wr.opcode = IB_WR_SEND_WITH_IMM;
	return ib_post_send(qp, &wr, NULL);
}

void fill_the_ring(struct link *link, int i)
{
	link->ring[i].opcode = IB_WR_SEND;
}

int post_from_the_ring(struct link *link, int i)
{
	return ib_post_send(link->qp, &link->ring[i], NULL);
}

int allocated_with_room(struct ib_qp *qp)
{
	struct ib_send_wr *wr = kzalloc(sizeof(struct ib_rdma_wr), GFP_KERNEL);

	wr->opcode = IB_WR_RDMA_WRITE;
	return ib_post_send(qp, wr, NULL);
}

int bare_unless_datagram(struct ib_qp *qp, struct ib_ud_wr *datagram)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };
	int err;

	if (qp->qp_type == IB_QPT_UD)
		err = ib_post_send(qp, &datagram->wr, NULL);
	else
		err = ib_post_send(qp, &wr, NULL);
	return err;
}
