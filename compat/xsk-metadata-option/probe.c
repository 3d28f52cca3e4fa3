// SPDX-License-Identifier: GPL-2.0
/* This helper came to take a descriptor's options, to see whether it has metadata at all. */
#include <net/xdp_sock_drv.h>

void *probe(struct xsk_buff_pool *pool);
void *probe(struct xsk_buff_pool *pool) { return xsk_buff_get_metadata(pool, 0, XDP_TX_METADATA); }
