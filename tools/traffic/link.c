// SPDX-License-Identifier: GPL-2.0
/* A send, a write and their reads over an RC connection, wherever it leads. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "traffic.h"

/* A poll a millisecond. A host may have hundreds of ports that are down. */
enum { TR_POLLS = 5000, TR_POLLS_IF_DOWN = 500, TR_POLL_MICROSECONDS = 1000 };

/* For a call that pins memory, which this process may not be allowed. */
void tr_must_pin(bool worked, const char *what)
{
	static char enough[1 << 20];
	int error = errno;

	if (!worked && (error == ENOMEM || error == EPERM) && mlock(enough, sizeof(enough)))
		tr_end(TR_CANNOT_RUN, "it may lock too little memory. Run it as root");
	errno = error;
	tr_must(worked, what);
}

/* With no CQ, librdmacm makes its own. */
struct ibv_qp_init_attr tr_link_queues(struct ibv_cq *cq)
{
	return (struct ibv_qp_init_attr){
		.send_cq = cq, .recv_cq = cq,
		.qp_type = IBV_QPT_RC, .sq_sig_all = 1,
		.cap = { .max_send_wr = 2, .max_recv_wr = 1,
			 .max_send_sge = 1, .max_recv_sge = 1 },
	};
}

/* A registered struct tr_memory. */
struct ibv_mr *tr_link_memory(struct ibv_pd *pd)
{
	struct tr_memory *memory = calloc(1, sizeof(*memory));
	struct ibv_mr *mr;

	tr_must(memory, "calloc");
	mr = ibv_reg_mr(pd, memory, sizeof(*memory), IBV_ACCESS_LOCAL_WRITE |
			IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ);
	tr_must_pin(mr, "ibv_reg_mr");
	return mr;
}

void tr_link_receive(struct ibv_qp *qp, const struct ibv_mr *mr)
{
	struct tr_memory *memory = mr->addr;
	struct ibv_sge sge = { (uintptr_t)memory->target, TR_MESSAGE, mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	tr_must_zero(ibv_post_recv(qp, &wr, &bad), "ibv_post_recv");
}

/* Take one completion, which must be a success. */
void tr_link_wait(const struct tr_link *link, struct ibv_cq *cq,
		  const char *what)
{
	int polls = link->port_is_down ? TR_POLLS_IF_DOWN : TR_POLLS;
	struct ibv_wc wc;
	int found = 0;

	while (!found && polls--) {
		found = ibv_poll_cq(cq, 1, &wc);
		if (!found)
			usleep(TR_POLL_MICROSECONDS);
	}
	if (!found && link->port_is_down)
		tr_end(TR_CANNOT_RUN, "the port is down, and carries nothing back to itself");
	if (found <= 0)
		tr_end(TR_FAILED, "%s did not complete", what);
	if (wc.status)
		tr_end(TR_FAILED, "%s failed: %s, vendor error %#x", what,
		       ibv_wc_status_str(wc.status), wc.vendor_err);
}

static void tr_link_post(const struct tr_link *link, enum ibv_wr_opcode opcode,
			 const uint8_t *data, const char *what)
{
	struct ibv_sge sge = { (uintptr_t)data, TR_MESSAGE, link->mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.opcode = opcode, .sg_list = &sge, .num_sge = 1,
		.wr.rdma = { link->target_address, link->target_key },
	};

	tr_must_zero(ibv_post_send(link->qp, &wr, &bad), "ibv_post_send");
	tr_link_wait(link, link->qp->send_cq, what);
}

static void tr_link_round(const struct tr_link *link, enum ibv_wr_opcode opcode,
			  const char *what, const char *with_read)
{
	struct tr_memory *memory = link->mr->addr;

	tr_data_fill(memory->sent, TR_MESSAGE, opcode);
	tr_link_post(link, opcode, memory->sent, what);
	/* Only the read's completion shows that the data has been placed. */
	tr_link_post(link, IBV_WR_RDMA_READ, memory->read, "a read");
	if (link->target)
		tr_data_compare(link->target, memory->sent, TR_MESSAGE, what);
	tr_data_compare(memory->read, memory->sent, TR_MESSAGE,
			link->target ? "a read" : with_read);
}

/* The responder must have a receive posted for its "target". */
void tr_link_check(const struct tr_link *link)
{
	tr_link_round(link, IBV_WR_SEND, "a send", "a send or its read");
	tr_link_round(link, IBV_WR_RDMA_WRITE, "a write", "a write or its read");
}
