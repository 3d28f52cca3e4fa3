/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What fake-driver.c and its clients share: the kernel's own headers, and an
 * object that no kernel has.
 */
#ifndef FAKE_H
#define FAKE_H

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdint.h>

#define DEVICE "/dev/infiniband/uverbs0"
#define MAX_ATTRS 8

enum { OBJECT_NEW = 0x7777 };
enum { METHOD_ECHO = 0x11, METHOD_FIRE };
enum { ATTR_SMALL_IN = 0x21, ATTR_SMALL_OUT, ATTR_LARGE_IN, ATTR_HANDLE };

struct request {
	struct ib_uverbs_ioctl_hdr header;
	struct ib_uverbs_attr attrs[MAX_ATTRS];
};

#endif
