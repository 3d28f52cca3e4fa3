// SPDX-License-Identifier: GPL-2.0
/* A core with these stops a kernel CQ, then its poller, and only then frees the CQ. */
#include <rdma/ib_verbs.h>

bool probe(const struct ib_device_ops *ops);
bool probe(const struct ib_device_ops *ops) { return ops->pre_destroy_cq && ops->post_destroy_cq; }
