// SPDX-License-Identifier: GPL-2.0
#include "sample.h"

int needs_nothing(struct ib_qp *qp)
{
	struct ib_send_wr send = { .opcode = IB_WR_SEND_WITH_INV }, invalidate = {};

	invalidate.opcode = IB_WR_LOCAL_INV;
	invalidate.next = &send;
	return ib_post_send(qp, &invalidate, NULL);
}

void contained(struct channel *channel)
{
	struct ib_send_wr *wr = &channel->reg.wr;

	wr->opcode = IB_WR_REG_MR;
	wr = &channel->bare;
	wr->opcode = IB_WR_SEND;
	channel->ud.wr.opcode = IB_WR_LSO;
	channel->any.opcode = IB_WR_ATOMIC_FETCH_AND_ADD;
	((struct ib_send_wr *)&channel->rdma)->opcode = IB_WR_RDMA_READ;
}

void from_who_knows_where(struct ib_send_wr *wr, struct channel *channel)
{
	wr->opcode = IB_WR_RDMA_WRITE;
	channel->current_wr->opcode = IB_WR_RDMA_READ;
}

int chosen_together(struct channel *channel, bool write)
{
	struct ib_send_wr *wr = write ? &channel->rdma.wr : &channel->bare;

	wr->opcode = write ? IB_WR_RDMA_WRITE : IB_WR_SEND;
	return ib_post_send(channel->qp, wr, NULL);
}

static int dispatch(struct channel *channel, enum ib_wr_opcode opcode)
{
	struct ib_send_wr *wr;

	switch (opcode) {
	case IB_WR_RDMA_READ:
	case IB_WR_RDMA_WRITE:
		wr = &channel->rdma.wr;
		break;
	default:
		wr = &channel->bare;
	}
	wr->opcode = opcode;
	return ib_post_send(channel->qp, wr, NULL);
}

int dispatch_both(struct channel *channel)
{
	return dispatch(channel, IB_WR_RDMA_READ) ?: dispatch(channel, IB_WR_SEND);
}

int a_template(struct ib_qp *qp)
{
	static const struct ib_send_wr template = { .opcode = IB_WR_RDMA_WRITE };
	struct ib_rdma_wr one = { .wr = template }, two;

	memcpy(&two.wr, &template, sizeof(template));
	one.wr.next = &two.wr;
	return ib_post_send(qp, &one.wr, NULL);
}

int overwritten(struct ib_qp *qp)
{
	struct ib_send_wr wr = { .opcode = IB_WR_RDMA_WRITE };

	wr.opcode = IB_WR_SEND;
	return ib_post_send(qp, &wr, NULL);
}

int set_out_of_sight(struct ib_qp *qp, enum ib_wr_opcode opcode)
{
	struct ib_send_wr one = {}, two = { .next = &one, .opcode = opcode };

	prepare_elsewhere(&one);
	return ib_post_send(qp, &two, NULL);
}

int set_in_a_loop(struct ib_qp *qp, int count)
{
	struct ib_send_wr wr[8] = {};
	int i;

	for (i = 0; i < count; i++) {
		wr[i].opcode = IB_WR_SEND;
		wr[i].next = i + 1 < count ? &wr[i + 1] : NULL;
	}
	return ib_post_send(qp, wr, NULL);
}

int set_and_posted_on_one_condition(struct ib_qp *qp, int flags)
{
	struct ib_send_wr wr = {};

	if (flags & 1)
		wr.opcode = IB_WR_LOCAL_INV;
	if (!(flags & 1))
		goto out;
	return ib_post_send(qp, &wr, NULL);
out:
	return 0;
}

int same_name_other_type(struct ib_qp *qp)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };
	struct { int opcode; } other = { .opcode = IB_WR_RDMA_WRITE };

	if (other.opcode) {
		struct ib_rdma_wr wr = { .wr = { .opcode = IB_WR_RDMA_WRITE } };

		return ib_post_send(qp, &wr.wr, NULL);
	}
	return ib_post_send(qp, &wr, NULL);
}

int two_kinds_of_qp(struct channel *channel, struct ib_pd *pd)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_UD };
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };

	channel->datagram_qp = ib_create_qp(pd, &attr);
	attr.qp_type = IB_QPT_RC;
	channel->qp = ib_create_qp(pd, &attr);
	return ib_post_send(channel->datagram_qp, &channel->ud.wr, NULL) ?:
	       ib_post_send(channel->qp, &wr, NULL);
}

int only_reads_the_opcode(const struct ib_send_wr *wr)
{
	return wr->opcode == IB_WR_RDMA_WRITE ? rdma_wr(wr)->rkey : 0;
}

int each_configuration_is_right(struct ib_qp *qp)
{
	struct ib_send_wr __maybe_unused bare = {}, *wr;
	struct ib_rdma_wr __maybe_unused rdma = {};

#ifdef CONFIG_SMP
	wr = &rdma.wr;
#else
	wr = &bare;
#endif
#ifndef CONFIG_SMP
	wr->opcode = IB_WR_SEND;
#else
	wr->opcode = IB_WR_RDMA_READ;
#endif
	return ib_post_send(qp, wr, NULL);
}

int swapped(struct ib_qp *qp)
{
	struct ib_send_wr ready = { .opcode = IB_WR_SEND }, spare = {};
	struct ib_send_wr *next = &spare, *last = &ready;

	swap(next, last);
	return ib_post_send(qp, next, NULL);
}

int static_and_set_once(struct ib_qp *qp, bool first)
{
	static struct ib_send_wr wr;

	if (first)
		wr.opcode = IB_WR_SEND;
	return ib_post_send(qp, &wr, NULL);
}
