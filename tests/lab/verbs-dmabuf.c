// SPDX-License-Identifier: GPL-2.0
/*
 * usage: verbs-dmabuf DEVICE
 * Register the buffer of the module moving_buf, and deregister it while a move is under way.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "verbs.h"

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_pd(argc == 2 ? argv[1] : "");
	int exporter = open("/sys/kernel/debug/moving_buf", O_RDWR);
	struct ibv_mr *mr;
	int buffer;

	must(exporter >= 0, "opening the exporter");
	buffer = ioctl(exporter, _IO('m', 0));
	must(buffer >= 0, "exporting");
	mr = ibv_reg_dmabuf_mr(pd, 0, 4096, 0, buffer, IBV_ACCESS_LOCAL_WRITE);
	must(!!mr, "ibv_reg_dmabuf_mr");
	must(!ioctl(exporter, _IO('m', 1)), "starting the move");
	must(!ibv_dereg_mr(mr), "ibv_dereg_mr");
	close(exporter);
	return 0;
}
