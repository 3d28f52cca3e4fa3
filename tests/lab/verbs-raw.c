// SPDX-License-Identifier: GPL-2.0
/*
 * usage: verbs-raw
 * Make the calls that libibverbs never would, on the first device: commands by write(), and
 * requests that are malformed or have bad pointers. Print the kernel's answer to each.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

static int device, driver;

static void report(const char *what, long result)
{
	printf("%s: %s\n", what, strerror(result < 0 ? errno : 0));
}

static long invoke(int command, void *in, void *out, int length_error)
{
	struct {
		struct ib_uverbs_ioctl_hdr header;
		struct ib_uverbs_attr attrs[3];
	} request = {
		{ sizeof(request) + length_error, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE, 3, 0,
		  driver, 0 },
		{
			{ .attr_id = UVERBS_ATTR_WRITE_CMD, .len = 8, .data = command },
			{ .attr_id = UVERBS_ATTR_CORE_IN, .len = 16, .data = (uintptr_t)in },
			{ .attr_id = UVERBS_ATTR_CORE_OUT, .len = 40, .data = (uintptr_t)out },
		},
	};

	return ioctl(device, RDMA_VERBS_IOCTL, &request);
}

static long write_query_port(void *response)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_query_port body;
	} command = {
		{ IB_USER_VERBS_CMD_QUERY_PORT, sizeof(command) / 4,
		  sizeof(struct ib_uverbs_query_port_resp) / 4 },
		{ .response = (uintptr_t)response, .port_num = 1 },
	};

	return write(device, &command, sizeof(command));
}

static long write_query_device(struct ib_uverbs_ex_query_device_resp *response)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_ex_cmd_hdr more;
		struct ib_uverbs_ex_query_device body;
	} command = {
		{ IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, 1,
		  sizeof(*response) / 8 },
		{ .response = (uintptr_t)response },
		{},
	};

	return write(device, &command, sizeof(command));
}

int main(void)
{
	char *good = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ib_uverbs_ioctl_hdr *edge = (struct ib_uverbs_ioctl_hdr *)(good + PAGE) - 1;
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ib_uverbs_query_port in = { .port_num = 1 };
	char *bad = good + PAGE, *fixed = bad + PAGE;
	struct ib_uverbs_ex_query_device_resp limits = {};
	struct ib_uverbs_query_port_resp port = {};

	if (!list || !list[0])
		return 1;
	device = ibv_open_device(list[0])->cmd_fd;
	driver = strncmp(ibv_get_device_name(list[0]), "mlx5", 4) ? RDMA_DRIVER_RXE : RDMA_DRIVER_MLX5;
	mprotect(bad, PAGE, PROT_NONE);
	mprotect(fixed, PAGE, PROT_READ);
	*edge = (struct ib_uverbs_ioctl_hdr){ .length = sizeof(*edge) + 16,
					      .num_attrs = 1,
					      .driver_id = driver };

	report("write", write_query_port(&port));
	report("extended write", write_query_device(&limits));
	printf("port state %u, %u QPs\n", port.state, limits.base.max_qp);
	report("good ioctl", invoke(IB_USER_VERBS_CMD_QUERY_PORT, &in, good, 0));
	report("wrong length", invoke(IB_USER_VERBS_CMD_QUERY_PORT, &in, good, 1));
	report("unknown command", invoke(99, &in, good, 0));
	report("short write", write(device, good, 3));
	report("bad header", ioctl(device, RDMA_VERBS_IOCTL, bad));
	report("bad null", ioctl(device, RDMA_VERBS_IOCTL, NULL));
	report("bad attributes", ioctl(device, RDMA_VERBS_IOCTL, edge));
	report("bad input", invoke(IB_USER_VERBS_CMD_QUERY_PORT, bad, good, 0));
	report("bad output", invoke(IB_USER_VERBS_CMD_QUERY_PORT, &in, bad, 0));
	report("bad end of output", invoke(IB_USER_VERBS_CMD_QUERY_PORT, &in, bad - 8, 0));
	report("bad, read-only output", invoke(IB_USER_VERBS_CMD_QUERY_PORT, &in, fixed, 0));
	report("bad command", write(device, bad, 24));
	report("bad response", write_query_port(bad));
	return 0;
}
