// SPDX-License-Identifier: GPL-2.0
/*
 * usage: verbs-rereg DEVICE
 * Ask for write access to three regions that lack it, and print what came of each:
 *   read-only		one whose pages the program may only read
 *   regained		one that had write access when it was registered
 *   pinned-anew	one whose writable range is named again
 */
#include <sys/mman.h>

#include "verbs.h"

#define SIZE 4096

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
	struct ibv_pd *pd = open_pd(argc == 2 ? argv[1] : "");

	printf("read-only=%s ", ask(pd, PROT_READ, 0, 0));
	printf("regained=%s ", ask(pd, PROT_READ | PROT_WRITE, IBV_ACCESS_LOCAL_WRITE, 0));
	printf("pinned-anew=%s\n", ask(pd, PROT_READ | PROT_WRITE, 0, IBV_REREG_MR_CHANGE_TRANSLATION));
	return 0;
}
