// SPDX-License-Identifier: GPL-2.0
/* The DMA block iterators got a header of their own in the middle of each series. */
#include <rdma/iter.h>
