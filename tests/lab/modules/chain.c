// SPDX-License-Identifier: GPL-2.0
/* A chain whose second request the driver gives up halfway, for ib-chain-doorbell. */
#include "probe.h"

int probe_broken_chain(struct rig *rig)
{
	struct ib_sge sge = { (uintptr_t)rig->buffer, RIG_BYTES };
	struct ib_send_wr bad = {
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_INLINE,
		.sg_list = &sge,
		.num_sge = 1,
	};
	struct ib_send_wr first = { .opcode = IB_WR_SEND, .next = &bad };
	const struct ib_send_wr *at = NULL;
	struct ib_wc wc;
	int err;

	if (rig_receive(rig, 0, 64) || !ib_post_send(rig->qp[0], &first, &at) || at != &bad)
		return -EIO;

	err = rig_wait(rig, &wc);
	pr_info("first=%s\n", err ? "stalled" : "completed");
	return err == -ETIMEDOUT ? 0 : err;
}
