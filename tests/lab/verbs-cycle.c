// SPDX-License-Identifier: GPL-2.0
/*
 * usage: verbs-cycle DEVICE [event | transfer | sleep | query COUNT | post COUNT]
 * Make and destroy PDs, MRs, CQs, QPs and flows, and print what the driver said of each.
 * It is the workload of uverbs-trace. A second word adds one more step:
 *   event	wait for an asynchronous event, and check whose it is
 *   transfer	write to itself, and poll for the completion
 *   sleep	the same, but sleep on a completion channel
 *   query	time so many calls into the kernel
 *   post	time so many rounds of posting and polling
 */
#include <sys/resource.h>
#include <time.h>

#include "verbs.h"

#define SIZE 8192
#define SETS 2

struct set {
	struct ibv_comp_channel *channel;
	struct ibv_pd *pd;
	struct ibv_mr *mr;
	struct ibv_cq *cq;
	struct ibv_srq *srq;
	struct ibv_qp *connected, *datagram;
	struct ibv_flow *flow;
};

static void connect_to_itself(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.ah_attr.port_num = 1,
		.timeout = 18,
		.retry_cnt = 7,
	};
	struct ibv_qp_init_attr init;
	struct ibv_port_attr port;

	must(!ibv_query_port(qp->context, 1, &port), "query port");
	attr.ah_attr.dlid = port.lid;
	if (port.link_layer == IBV_LINK_LAYER_ETHERNET) {
		attr.ah_attr.is_global = 1;
		attr.ah_attr.grh = (struct ibv_global_route){ .sgid_index = 1, .hop_limit = 1 };
		must(!ibv_query_gid(qp->context, 1, 1, &attr.ah_attr.grh.dgid), "query GID");
	}
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
	     "INIT");
	attr.qp_state = IBV_QPS_RTR;
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER), "RTR");
	attr.qp_state = IBV_QPS_RTS;
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
			    IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC), "RTS");
	must(!ibv_query_qp(qp, &attr, IBV_QP_STATE | IBV_QP_CAP, &init), "query QP");
	printf("QP %u: state %d, %u sends\n", qp->qp_num, attr.qp_state, attr.cap.max_send_wr);
}

static void create(struct ibv_context *context, struct set *set)
{
	struct ibv_flow_attr all = { .size = sizeof(all), .port = 1, .flags = IBV_FLOW_ATTR_FLAGS_EGRESS };
	struct ibv_srq_init_attr shared = { .attr = { .max_wr = 8, .max_sge = 1 } };
	struct ibv_qp_init_attr init = { .cap = { 8, 8, 1, 1, 0 }, .qp_type = IBV_QPT_UD };

	set->pd = ibv_alloc_pd(context);
	must(!!set->pd, "PD");
	set->mr = ibv_reg_mr(set->pd, aligned_alloc(SIZE, SIZE), SIZE,
			     IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
	must(!!set->mr, "MR");
	printf("PD %u, MR %u: keys %#x and %#x\n", set->pd->handle, set->mr->handle, set->mr->lkey,
	       set->mr->rkey);

	set->channel = ibv_create_comp_channel(context);
	set->cq = ibv_create_cq(context, 16, NULL, set->channel, 0);
	must(set->channel && set->cq && !ibv_resize_cq(set->cq, 100), "CQ");
	printf("CQ %u: %d entries\n", set->cq->handle, set->cq->cqe);

	init.send_cq = set->cq;
	init.recv_cq = set->cq;
	set->datagram = ibv_create_qp(set->pd, &init);
	must(!!set->datagram, "UD QP");
	/* Soft-RoCE has no flows, and only it can resize an SRQ. Both answers are part of the output. */
	set->flow = ibv_create_flow(set->datagram, &all);
	printf("flow on QP %u: %s\n", set->datagram->qp_num, set->flow ? "made" : strerror(errno));
	set->srq = ibv_create_srq(set->pd, &shared);
	must(!!set->srq, "SRQ");
	shared.attr.max_wr = 500;
	printf("larger SRQ: %s\n", strerror(ibv_modify_srq(set->srq, &shared.attr, IBV_SRQ_MAX_WR)));

	init.srq = set->srq;
	init.qp_type = IBV_QPT_RC;
	set->connected = ibv_create_qp(set->pd, &init);
	must(!!set->connected, "RC QP");
	connect_to_itself(set->connected);
}

static void take_down(struct set *set)
{
	must(!set->flow || !ibv_destroy_flow(set->flow), "destroy flow");
	must(!ibv_destroy_qp(set->connected) && !ibv_destroy_qp(set->datagram), "destroy QP");
	printf("PD in use: %s\n", strerror(ibv_dealloc_pd(set->pd)));
	must(!ibv_destroy_srq(set->srq) && !ibv_destroy_cq(set->cq) &&
		     !ibv_destroy_comp_channel(set->channel) && !ibv_dereg_mr(set->mr) &&
		     !ibv_dealloc_pd(set->pd),
	     "destroy");
}

/* A QP with an SRQ says when it has stopped using it. */
static void await_event(struct set *set)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };
	struct ibv_async_event event;

	must(!ibv_modify_qp(set->connected, &attr, IBV_QP_STATE), "ERR");
	must(!ibv_get_async_event(set->pd->context, &event), "event");
	must(event.element.qp == set->connected, "the event's QP");
	printf("event: %s\n", ibv_event_type_str(event.event_type));
	ibv_ack_async_event(&event);
}

static void transfer(struct set *set, int sleep)
{
	struct ibv_sge from = { (uintptr_t)set->mr->addr, 8, set->mr->lkey };
	struct ibv_send_wr *bad, request = {
		.sg_list = &from, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { from.addr + 64, set->mr->rkey },
	};
	struct ibv_wc completion;
	struct ibv_cq *cq;
	void *context;
	int count;

	must(!sleep || !ibv_req_notify_cq(set->cq, 0), "arm");
	must(!ibv_post_send(set->connected, &request, &bad), "post");
	do {
		if (sleep) {
			must(!ibv_get_cq_event(set->channel, &cq, &context) && cq == set->cq, "CQ event");
			ibv_ack_cq_events(cq, 1);
		}
		count = ibv_poll_cq(set->cq, 1, &completion);
	} while (!count);
	must(count == 1 && completion.status == IBV_WC_SUCCESS, "completion");
}

static long nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A receive and a look at the empty CQ are timed. Whole transfers follow, but would time the model. */
static void measure(struct set *set, int post, long count)
{
	struct ibv_sge to = { (uintptr_t)set->mr->addr, 8, set->mr->lkey };
	struct ibv_recv_wr *bad, request = { .sg_list = &to, .num_sge = 1 };
	struct ibv_srq_init_attr deep = { .attr = { .max_wr = count, .max_sge = 1 } };
	struct ibv_srq *srq = post ? ibv_create_srq(set->pd, &deep) : NULL;
	struct ibv_gid_entry gid;
	struct ibv_wc completion;
	struct rusage usage;
	long start = nanoseconds();

	for (long i = 0; i < count; i++) {
		if (post)
			must(srq && !ibv_post_srq_recv(srq, &request, &bad) &&
				     !ibv_poll_cq(set->cq, 1, &completion),
			     "post");
		else
			must(!ibv_query_gid_ex(set->pd->context, 1, 0, &gid, 0), "query");
	}
	printf("nanoseconds each: %ld\n", (nanoseconds() - start) / count);
	getrusage(RUSAGE_SELF, &usage);
	printf("peak KiB: %ld\n", usage.ru_maxrss);
	for (long i = 0; post && i < count / 100; i++)
		transfer(set, 0);
	must(!srq || !ibv_destroy_srq(srq), "destroy SRQ");
}

int main(int argc, char **argv)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	const char *step = argc > 2 ? argv[2] : "";
	struct ibv_context *context = NULL;
	struct set sets[SETS];

	setlinebuf(stdout);
	for (int i = 0; argc > 1 && list && list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), argv[1]))
			context = ibv_open_device(list[i]);
	must(!!context, "open");
	for (int i = 0; i < SETS; i++)
		create(context, &sets[i]);
	if (!strcmp(step, "event"))
		await_event(&sets[1]);
	else if (!strcmp(step, "transfer") || !strcmp(step, "sleep"))
		transfer(&sets[0], !strcmp(step, "sleep"));
	else if (argc > 3)
		measure(&sets[0], !strcmp(step, "post"), atol(argv[3]));
	for (int i = 0; i < SETS; i++)
		take_down(&sets[i]);
	must(!ibv_close_device(context), "close");
	puts("done");
	return 0;
}
