// SPDX-License-Identifier: GPL-2.0
/*
 * usage: verbs-rereg DEVICE
 * Ask for write access to three regions that lack it, and print what came of each:
 *   read-only		one whose pages the program may only read
 *   regained		one that had write access when it was registered
 *   pinned-anew	one whose writable range is named again
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SIZE 4096

static void must(int worked, const char *what)
{
	if (!worked) {
		printf("%s failed: %s\n", what, strerror(errno));
		exit(1);
	}
}

static const char *ask(struct ibv_pd *pd, int protection, int access, int changes)
{
	void *page = mmap(NULL, SIZE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const char *outcome = "granted";
	struct ibv_mr *mr;

	must(page != MAP_FAILED, "mmap");
	mr = ibv_reg_mr(pd, page, SIZE, access);
	must(!!mr, "ibv_reg_mr");
	must(!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, IBV_ACCESS_REMOTE_READ),
	     "a change to read access");
	if (ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS | changes, NULL, page, SIZE, IBV_ACCESS_LOCAL_WRITE))
		outcome = errno == EACCES ? "EACCES" : strerror(errno);
	must(!ibv_dereg_mr(mr), "ibv_dereg_mr");
	return outcome;
}

int main(int argc, char **argv)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	struct ibv_context *context;
	struct ibv_pd *pd;

	while (argc == 2 && device && *device && strcmp(ibv_get_device_name(*device), argv[1]))
		device++;
	must(argc == 2 && device && *device, "finding the device");
	context = ibv_open_device(*device);
	must(!!context, "ibv_open_device");
	pd = ibv_alloc_pd(context);
	must(!!pd, "ibv_alloc_pd");

	printf("read-only=%s ", ask(pd, PROT_READ, 0, 0));
	printf("regained=%s ", ask(pd, PROT_READ | PROT_WRITE, IBV_ACCESS_LOCAL_WRITE, 0));
	printf("pinned-anew=%s\n", ask(pd, PROT_READ | PROT_WRITE, 0, IBV_REREG_MR_CHANGE_TRANSLATION));
	return 0;
}
