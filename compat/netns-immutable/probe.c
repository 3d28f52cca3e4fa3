// SPDX-License-Identifier: GPL-2.0
/* The flag that keeps a device in its network namespace was renamed. */
#include <linux/netdevice.h>

bool probe(const struct net_device *dev);
bool probe(const struct net_device *dev) { return dev->netns_immutable; }
