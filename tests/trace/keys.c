// SPDX-License-Identifier: GPL-2.0
/*
 * usage: keys STEP...
 * Handle keys, which start with "S3cr", and make calls with buffers that are
 * full of "0ldB". recordings/version-1-keys holds the steps "devx verbs
 * buffers", which must not change.
 */
#include <fcntl.h>
#include <net/if.h>
#include <rdma/mlx5-abi.h>

#include "client.h"
#include "keys.h"
#include "netlink.h"

#define OLD_WORD 0x42646c30

static int device;

static void soil(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((char *)bytes)[i] = "0ldB"[i % 4];
}

static int count_old(const void *bytes, size_t size)
{
	int count = 0;

	for (size_t i = 0; i < size; i += 4)
		count += !memcmp((const char *)bytes + i, "0ldB", 4);
	return count;
}

static void put_half_word(uint8_t *place, uint16_t value)
{
	place[0] = value >> 8;
	place[1] = value;
}

/* With OTHER_KEYS set, the keys that are sent differ. */
static void run_way(const struct way *way, int number, int answers)
{
	uint8_t in[COMMAND_SIZE] = { [3] = number }, out[COMMAND_SIZE],
		event[8 + COMMAND_SIZE];
	int on_object = way->method != OTHER;
	int id = MLX5_IB_ATTR_DEVX_OTHER_CMD_IN + on_object;
	struct request request = { .attrs = { BUFFER(id, in),
					      BUFFER(id + 1, out) } };
	int is_async = way->method == ASYNC;

	soil(out, sizeof(out));
	put_half_word(in, way->opcode);
	if (way->type)
		put_half_word(in + (way->opcode == 0x805 ? 10 : 6), way->type);
	in[12] = way->flags;
	if (way->side == IN)
		put_key(in + way->offset, way->size,
			number + (getenv("OTHER_KEYS") ? 5000 : 0));
	if (way->side == IN && !way->size)
		memcpy(in + way->offset, "plain command", 13);
	if (is_async)
		request.attrs[1] = (struct ib_uverbs_attr)
			VALUE(MLX5_IB_ATTR_DEVX_OBJ_QUERY_ASYNC_WR_ID, number);
	must(!call_on(device, &request,
		      on_object ? MLX5_IB_OBJECT_DEVX_OBJ : MLX5_IB_OBJECT_DEVX,
		      way->method & ~ON_OBJECT, 2),
	     "DevX");
	if (is_async) {
		must(read(answers, event, sizeof(event)) == sizeof(event) &&
			     event[0] == number,
		     "answer");
		memcpy(out, event + 8, sizeof(out));
	}
	printf("key %04d: status %u, object %u", number, out[0], out[11]);
	if (way->opcode == 0xa02 && !is_async &&
	    (way->type == 0x0c || way->type == 0x1f))
		printf(", state %u", out[STATE]);
	printf("%s%.12s\n", way->size ? "" : ", none ",
	       way->side == OUT && !way->size ? (char *)out + way->offset : "");
	if (getenv("NEEDS_KEY") && way->side == OUT && way->size &&
	    !out[way->offset])
		exit(call_on(device, &(struct request){}, OBJECT_NEW, 1, 0));
}

static void step_devx(void)
{
	struct request request = {
		.attrs = { HANDLE(MLX5_IB_ATTR_DEVX_ASYNC_CMD_FD_ALLOC_HANDLE,
				  0) }
	};

	must(!call_on(device, &request, MLX5_IB_OBJECT_DEVX_ASYNC_CMD_FD,
		      MLX5_IB_METHOD_DEVX_ASYNC_CMD_FD_ALLOC, 1),
	     "descriptor");
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		run_way(&ways[i], i + 1, request.attrs[0].data);
}

static void create(int number, int object, int method,
		   struct ib_uverbs_attr attr)
{
	struct request request = { .attrs = { HANDLE(0, 0), attr } };

	must(!call_on(device, &request, object, method, 2), "create");
	printf("key %04d: handle %llu\n", number, request.attrs[0].data);
}

static void step_verbs(void)
{
	struct ib_uverbs_flow_action_esp_keymat_aes_gcm material;
	struct mlx5_ib_create_qp_rss rss = {};
	struct mlx5_ib_create_qp dct = {};

	put_key(&material, sizeof(material), 100);
	create(100, UVERBS_OBJECT_FLOW_ACTION,
	       UVERBS_METHOD_FLOW_ACTION_ESP_CREATE,
	       (struct ib_uverbs_attr)BUFFER(UVERBS_ATTR_FLOW_ACTION_ESP_KEYMAT,
					     material));
	put_key(&dct.access_key, sizeof(dct.access_key), 101);
	create(101, UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE,
	       (struct ib_uverbs_attr)BUFFER(UVERBS_ATTR_UHW_IN, dct));
	put_key(rss.rx_hash_key, sizeof(rss.rx_hash_key), 102);
	create(102, UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE,
	       (struct ib_uverbs_attr)BUFFER(UVERBS_ATTR_UHW_IN, rss));
}

/* A new handle's field, the rest of a small input, padding, and two outputs. */
static void soiled_cq(void)
{
	struct mlx5_ib_create_cq in = {};
	uint32_t entries = OLD_WORD, out[8];
	struct request
		request = { .attrs = {
				    HANDLE(UVERBS_ATTR_CREATE_CQ_HANDLE,
					   OLD_WORD),
				    VALUE(UVERBS_ATTR_CREATE_CQ_USER_HANDLE, 1),
				    { .attr_id = UVERBS_ATTR_CREATE_CQ_CQE,
				      .len = 4,
				      .data = (uint64_t)OLD_WORD << 32 | 16 },
				    BUFFER(UVERBS_ATTR_CREATE_CQ_RESP_CQE,
					   entries),
				    BUFFER(UVERBS_ATTR_UHW_IN, in),
				    BUFFER(UVERBS_ATTR_UHW_OUT, out),
			    } };
	int error;

	soil(out, sizeof(out));
	in.reserved1 = OLD_WORD;
	error = call_on(device, &request, UVERBS_OBJECT_CQ,
			UVERBS_METHOD_CQ_CREATE, 6);
	printf("CQ: error %d, %#x entries, number %#x, %d old words\n", error,
	       entries, out[0], count_old(out, sizeof(out)));
}

/* libibverbs leaves "response" unset in an ioctl. */
static void soiled_commands(void)
{
	uint32_t response[16];
	struct request request = { .attrs = {
					   VALUE(UVERBS_ATTR_WRITE_CMD,
						 IB_USER_VERBS_CMD_ALLOC_PD),
					   VALUE(UVERBS_ATTR_CORE_IN, OLD_WORD),
					   BUFFER(UVERBS_ATTR_CORE_OUT,
						  response),
				   } };
	struct {
		struct ib_uverbs_cmd_hdr header;
		uint64_t response;
	} command = { { IB_USER_VERBS_CMD_ALLOC_PD, 4, 16 },
		      (uintptr_t)response };

	soil(response, sizeof(response));
	must(!call_on(device, &request, UVERBS_OBJECT_DEVICE,
		      UVERBS_METHOD_INVOKE_WRITE, 3),
	     "PD");
	printf("PD %u, %d old words\n", response[0],
	       count_old(response, sizeof(response)));
	soil(response, sizeof(response));
	must(write(device, &command, sizeof(command)) > 0, "write");
	printf("written PD %u, %d old words\n", response[0],
	       count_old(response, sizeof(response)));
}

/*
 * The second method fails, and so nothing shows that its buffer is an output.
 */
static void soiled_unknown(void)
{
	uint8_t in[16] = { 1 }, out[32];
	struct request request = { .attrs = { BUFFER(ATTR_SMALL_OUT, out),
					      BUFFER(ATTR_LARGE_IN, in),
					      HANDLE(ATTR_HANDLE, OLD_WORD) } };

	soil(out, sizeof(out));
	must(!call_on(device, &request, OBJECT_NEW, METHOD_ECHO, 3), "echo");
	printf("unknown %u, %d old words\n", out[0],
	       count_old(out, sizeof(out)));
	request.attrs[0].flags = 0;
	must(call_on(device, &request, OBJECT_NEW, 1, 1), "refusal");
}

static void step_buffers(void)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	struct ifreq request;

	soiled_cq();
	soiled_commands();
	soiled_unknown();
	soil(&request, sizeof(request));
	request.ifr_ifindex = 1;
	must(!ioctl(fd, SIOCGIFNAME, &request) &&
		     !ioctl(fd, SIOCGIFHWADDR, &request) &&
		     !ioctl(fd, SIOCGIFMETRIC, &request),
	     "interface");
	printf("interface %s\n", request.ifr_name);
}

static void tell(int number, struct message *message, int protocol)
{
	printf("key %04d: error %d\n", number, message_ask(message, protocol));
}

/* An error repeats the request. The alias comes back with the link. */
static void step_netlink(void)
{
	struct sockaddr_nl self = { .nl_family = AF_NETLINK, .nl_pid = 77 };
	struct {
		struct nlattr head;
		char key[32];
	} data = { { sizeof(data), IFLA_INFO_DATA }, "" };
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_USERSOCK);
	struct ifinfomsg link = {};
	struct message message;

	put_key(data.key, sizeof(data.key), 200);
	message_start(&message, 1000, data.key, sizeof(data.key));
	tell(200, &message, NETLINK_GENERIC);
	put_key(data.key, sizeof(data.key), 201);
	message_start(&message, RTM_DELQDISC, data.key, sizeof(data.key));
	tell(201, &message, NETLINK_ROUTE);

	put_key(data.key, sizeof(data.key), 202);
	message_start(&message, RTM_SETLINK, &link, sizeof(link));
	message_put(&message, IFLA_IFNAME, "fake0", sizeof("fake0"));
	message_put(&message, IFLA_LINKINFO, &data, sizeof(data));
	message_put(&message, IFLA_IFALIAS, data.key, sizeof(data.key));
	tell(202, &message, NETLINK_ROUTE);
	message_start(&message, RTM_GETLINK, &link, sizeof(link));
	message_put(&message, IFLA_IFNAME, "fake0", sizeof("fake0"));
	must(!message_ask(&message, NETLINK_ROUTE), "link");
	printf("link %s\n", (char *)RTA_DATA(IFLA_RTA(message.body)));

	put_key(data.key, sizeof(data.key), 203);
	message_start(&message, NLMSG_MIN_TYPE, data.key, sizeof(data.key));
	must(!bind(fd, (struct sockaddr *)&self, sizeof(self)) &&
		     !connect(fd, (struct sockaddr *)&self, sizeof(self)) &&
		     send(fd, &message, message.header.nlmsg_len, 0) > 0,
	     "message to ourselves");
	printf("key 0203: %zd bytes\n", recv(fd, &message, sizeof(message), 0));
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		STEP(devx), STEP(verbs), STEP(buffers), STEP(netlink), {}
	};

	setlinebuf(stdout);
	device = open(DEVICE, O_RDWR);
	must(device >= 0, "open");
	for (int i = 1; i < argc; i++)
		must(run_step(steps, argv[i]), argv[i]);
	return 0;
}
