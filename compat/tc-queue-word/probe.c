// SPDX-License-Identifier: GPL-2.0
/* A traffic class's range of queues came to be read and written as one word. */
#include <linux/netdevice.h>

u32 probe(const struct netdev_tc_txq *range);
u32 probe(const struct netdev_tc_txq *range) { return range->combined; }
