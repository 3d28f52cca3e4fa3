// SPDX-License-Identifier: GPL-2.0
/* An ethtool core with this flag lets only the drivers that set it hash other fields in each RSS context. */
#include <linux/ethtool.h>

bool probe(const struct ethtool_ops *ops);
bool probe(const struct ethtool_ops *ops) { return ops->rxfh_per_ctx_fields; }
