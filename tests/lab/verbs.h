/* SPDX-License-Identifier: GPL-2.0 */
/* What the guest's verbs programs share. */
#ifndef LAB_VERBS_H
#define LAB_VERBS_H

#include <errno.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void must(int worked, const char *what)
{
	if (!worked) {
		printf("%s failed: %s\n", what, strerror(errno));
		exit(1);
	}
}

static inline struct ibv_pd *open_pd(const char *name)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	struct ibv_context *context;
	struct ibv_pd *pd;

	while (device && *device && strcmp(ibv_get_device_name(*device), name))
		device++;
	must(device && *device, "finding the device");
	context = ibv_open_device(*device);
	must(!!context, "ibv_open_device");
	pd = ibv_alloc_pd(context);
	must(!!pd, "ibv_alloc_pd");
	return pd;
}

#endif
