/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the programs under test share: raw verbs calls, and running steps by
 * name.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "fake.h"

#define VALUE(id, number)                                              \
	{                                                              \
		.attr_id = (id), .len = 8, .data = (uintptr_t)(number) \
	}
#define BUFFER(id, object)                              \
	{                                               \
		.attr_id = (id), .len = sizeof(object), \
		.data = (uintptr_t)(&(object))          \
	}
#define HANDLE(id, number)                        \
	{                                         \
		.attr_id = (id), .data = (number) \
	}

#define STEP(name)                 \
	{                          \
#name, step_##name \
	}

struct step {
	const char *name;
	void (*run)(void);
};

static inline void must(int worked, const char *what)
{
	if (!worked) {
		printf("%s failed: %s\n", what, strerror(errno));
		exit(1);
	}
}

static inline int call_on(int device, struct request *request, int object,
			  int method, int count)
{
	request->header = (struct ib_uverbs_ioctl_hdr){
		.length = sizeof(request->header) +
			  count * sizeof(request->attrs[0]),
		.num_attrs = count,
		.object_id = object,
		.method_id = method,
		.driver_id = RDMA_DRIVER_MLX5,
	};
	return ioctl(device, RDMA_VERBS_IOCTL, request) ? errno : 0;
}

/*
 * The list ends with a step that has no name. False if this one is not in it.
 */
static inline int run_step(const struct step *step, const char *name)
{
	while (step->name && strcmp(step->name, name))
		step++;
	if (step->name)
		step->run();
	return !!step->name;
}
