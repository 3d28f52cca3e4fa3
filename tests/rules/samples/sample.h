/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each sample must give a finding on every line that says FLAGGED, and on no
 * other. They are compiled as kernel code, and never run.
 */
#include <linux/skbuff.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_cm.h>
#include <rdma/rw.h>

#define SET_OPCODE(request, value)	((request)->opcode = (value))
#define PULL				IB_WR_RDMA_READ

struct channel {
	struct ib_qp *qp, *datagram_qp;
	struct ib_send_wr bare, ring[4], *current_wr, *allocated;
	struct ib_rdma_wr rdma;
	struct ib_reg_wr reg;
	struct ib_ud_wr ud;
	enum ib_wr_opcode direction;
	union {
		struct ib_send_wr any;
		struct ib_rdma_wr as_rdma;
		struct ib_atomic_wr as_atomic;
	};
};

static inline void header_prepare(struct ib_send_wr *wr, enum ib_wr_opcode opcode)
{
	wr->opcode = opcode;
}

int submit_elsewhere(struct ib_qp *qp, struct ib_send_wr *wr);
void prepare_elsewhere(struct ib_send_wr *wr);
size_t length_from_elsewhere(void);
