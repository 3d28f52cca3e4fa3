/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The older core has the iterators in these two, with the layout that its exports expect.
 * Delete once every supported kernel passes the probe.
 */
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
