// SPDX-License-Identifier: GPL-2.0
/* Requests that are embedded, allocated, in the wrong container or on a datagram QP. */
#include "sample.h"

void embedded(struct channel *channel)
{
	channel->bare.opcode = IB_WR_REG_MR; /* FLAGGED */
}

void in_an_array(struct channel *channel)
{
	struct ib_send_wr *wr = channel->ring;
	int i;

	for (i = 0; i < 4; i++, wr++)
		wr->opcode = IB_WR_ATOMIC_FETCH_AND_ADD; /* FLAGGED */
}

void wrong_containers(struct channel *channel)
{
	channel->reg.wr.opcode = IB_WR_RDMA_WRITE; /* FLAGGED */
	channel->rdma.wr.opcode = IB_WR_ATOMIC_CMP_AND_SWP; /* FLAGGED */
	channel->any.opcode = IB_WR_LSO; /* FLAGGED */
}

struct ib_send_wr *allocated(void)
{
	struct ib_send_wr *wr = kzalloc(sizeof(*wr), GFP_KERNEL);

	if (!wr)
		return NULL;
	wr->opcode = IB_WR_RDMA_READ; /* FLAGGED */
	return wr;
}

int allocated_too_small(struct ib_qp *qp)
{
	struct ib_rdma_wr *rdma = kzalloc(sizeof(struct ib_send_wr), GFP_KERNEL);

	rdma->wr.opcode = IB_WR_RDMA_READ; /* FLAGGED */
	return ib_post_send(qp, &rdma->wr, NULL);
}

int allocated_and_never_set(struct ib_qp *qp, int count)
{
	struct ib_send_wr *wr = kcalloc(count, sizeof(*wr), GFP_KERNEL);

	return wr ? ib_post_send(qp, wr, NULL) : -ENOMEM; /* FLAGGED */
}

void allocate_here(struct channel *channel)
{
	channel->allocated = kzalloc(sizeof(*channel->allocated), GFP_KERNEL);
	channel->direction = IB_WR_RDMA_READ;
}

void fill_there(struct channel *channel)
{
	channel->allocated->opcode = channel->direction; /* FLAGGED */
}

static void fill(struct ib_send_wr *wr, enum ib_wr_opcode opcode)
{
	wr->opcode = opcode;
}

void through_helper(struct channel *channel)
{
	fill(&channel->rdma.wr, IB_WR_RDMA_WRITE);
	fill(&channel->ring[0], IB_WR_SEND);
	fill(&channel->bare, IB_WR_RDMA_WRITE); /* FLAGGED */
}

void cast_to_a_container(struct channel *channel)
{
	((struct ib_rdma_wr *)&channel->bare)->rkey = 1; /* FLAGGED */
}

static struct ib_send_wr global = { .opcode = IB_WR_RDMA_WRITE }; /* FLAGGED */

int post_global(struct ib_qp *qp)
{
	return ib_post_send(qp, &global, NULL);
}

struct private_channel {
	struct ib_qp *qp;
	struct ib_send_wr drain;
};

int nothing_ever_sets_it(struct private_channel *channel)
{
	return ib_post_send(channel->qp, &channel->drain, NULL); /* FLAGGED */
}

void create_datagram_qp(struct channel *channel, struct ib_pd *pd)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_UD };

	channel->datagram_qp = ib_create_qp(pd, &attr);
}

int send_datagram(struct channel *channel)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };

	return ib_post_send(channel->datagram_qp, &wr, NULL); /* FLAGGED */
}

int send_if_gsi(struct ib_qp *qp)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };

	if (qp->qp_type != IB_QPT_GSI)
		return -EINVAL;
	return ib_post_send(qp, &wr, NULL); /* FLAGGED */
}

int static_and_never_set(struct ib_qp *qp)
{
	static struct ib_send_wr wr;

	return ib_post_send(qp, &wr, NULL); /* FLAGGED */
}

static DEFINE_PER_CPU(struct ib_send_wr, each_cpu);

int per_cpu_request(struct ib_qp *qp)
{
	struct ib_send_wr *wr = this_cpu_ptr(&each_cpu);

	wr->opcode = IB_WR_RDMA_READ; /* FLAGGED */
	return ib_post_send(qp, wr, NULL);
}

int duplicated_without_its_container(struct ib_qp *qp)
{
	struct ib_rdma_wr rdma = { .wr.opcode = IB_WR_RDMA_READ }; /* FLAGGED */
	struct ib_send_wr *wr = kmemdup(&rdma.wr, sizeof(rdma.wr), GFP_KERNEL);

	return ib_post_send(qp, wr, NULL);
}

int from_a_cache_and_only_logged(struct ib_qp *qp, struct kmem_cache *cache)
{
	struct channel *channel = kmem_cache_zalloc(cache, GFP_KERNEL);

	pr_debug("%p\n", &channel->bare);
	return ib_post_send(qp, &channel->bare, NULL); /* FLAGGED */
}

int after_a_transfer(struct ib_qp *qp, struct rdma_rw_ctx *ctx, size_t count)
{
	struct ib_send_wr *wr = kzalloc(array_size(count, sizeof(*wr)), GFP_KERNEL);

	return rdma_rw_ctx_post(ctx, qp, 1, NULL, wr); /* FLAGGED */
}

int in_one_configuration(struct channel *channel)
{
	__auto_type wr = &channel->bare;

#ifdef CONFIG_SMP
	wr->opcode = IB_WR_RDMA_WRITE_WITH_IMM; /* FLAGGED */
#else
	wr->opcode = IB_WR_SEND;
#endif
	return ib_post_send(channel->qp, wr, NULL);
}

int wiped_and_ored(struct channel *channel)
{
	struct ib_send_wr *wr = kmalloc(sizeof(*wr), GFP_KERNEL);

	memzero_explicit(wr, sizeof(*wr));
	wr->opcode |= IB_WR_RDMA_READ; /* FLAGGED */
	return ib_post_send(channel->qp, wr, NULL);
}
