// SPDX-License-Identifier: GPL-2.0
/* Must compile, or a broken toolchain would look like a kernel with no features. */
#include <linux/module.h>
#include <linux/netdevice.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>

int probe(struct ib_cq *cq);
int probe(struct ib_cq *cq) { return cq->device->ops.destroy_cq(cq, NULL); }
EXPORT_SYMBOL(probe);
