/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_PROBE_H
#define WR_PROBE_H

#define pr_fmt(fmt) "wr_probe: " fmt

#include <rdma/ib_verbs.h>

enum { RIG_BYTES = 16384, RIG_DEPTH = 256, RIG_QKEY = 0x1234 };

/* Two QPs on one port that talk to each other, and a buffer for both. */
struct rig {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp[2];
	struct ib_ah *ah;
	u8 *buffer;
	u64 dma;
};

int rig_open(struct rig *rig, struct ib_device *device, enum ib_qp_type type, u32 create_flags);
void rig_close(struct rig *rig);
int rig_wait(struct rig *rig, struct ib_wc *wc);
int rig_run(struct rig *rig, struct ib_send_wr *wr);
int rig_receive(struct rig *rig, u32 offset, u32 length);

int probe_bare_write(struct rig *rig);
int probe_data_write(struct rig *rig);
int probe_opcodes(struct rig *rig);
int probe_cost(struct rig *rig);
int probe_broken_chain(struct rig *rig);
int probe_lso(struct rig *rig);
int probe_flow_rules(struct rig *rig);
int probe_flow_shared(struct rig *rig);
int probe_flow_fields(struct rig *rig);
int probe_flow_table_type(struct rig *rig);
int probe_qp0_neighbour(struct rig *rig);

#endif
