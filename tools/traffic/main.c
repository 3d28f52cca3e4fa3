// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "traffic.h"

enum { TR_SECONDS = 20 };

static const char usage[] =
	"usage: mlx5-traffic loopback DEVICE | tcp ADDRESS | rdma ADDRESS | serve\n"
	"Send data through an RDMA device and compare it, for 'mlx5-backport selftest'.\n"
	"tcp and rdma need 'serve' on the host with that IP address.\n"
	"Exit status: 0 passed, 1 failed, 2 wrong usage, 77 it could not run.\n";

static _Noreturn void tr_serve(void)
{
	int stream = tr_stream_accept();

	tr_deadline(TR_SECONDS);
	if (tr_stream_greet(stream) == TR_ASK_RDMA)
		tr_rdma_answer(stream);
	tr_tcp_answer(stream);
}

int main(int argc, char **argv)
{
	signal(SIGPIPE, SIG_IGN);
	if (argc == 2 && !strcmp(argv[1], "--help"))
		return fputs(usage, stdout) < 0;
	if (argc == 2 && !strcmp(argv[1], "serve"))
		tr_serve();

	tr_deadline(TR_SECONDS);
	if (argc == 3 && !strcmp(argv[1], "loopback"))
		tr_loopback(argv[2]);
	if (argc == 3 && !strcmp(argv[1], "tcp"))
		tr_tcp_check(tr_stream_open(argv[2], TR_ASK_TCP));
	if (argc == 3 && !strcmp(argv[1], "rdma"))
		tr_rdma_check(tr_stream_open(argv[2], TR_ASK_RDMA));
	fputs(usage, stderr);
	return TR_MISUSED;
}
