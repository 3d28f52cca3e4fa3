// SPDX-License-Identifier: GPL-2.0
/*
 * An RC connection to the peer, between the addresses of the TCP connection.
 * Over that, the peer gives the port on which it listens, or 0 if it has no
 * RDMA there, and then a struct tr_offer.
 */
#include <endian.h>
#include <unistd.h>

#include "traffic.h"

enum { TR_RESOLVE_MILLISECONDS = 4000 };

/* The memory that the check may use, in big-endian numbers. */
struct tr_offer {
	uint64_t address, key;
};

union tr_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static struct rdma_conn_param connection = {
	.responder_resources = 1, .initiator_depth = 1,
	.retry_count = 7, .rnr_retry_count = 7,
};

/* One end of the TCP connection, with another port. */
static union tr_address tr_stream_end(int stream, bool remote, uint16_t port)
{
	union tr_address end = {};
	socklen_t size = sizeof(end);

	if (remote)
		tr_must(!getpeername(stream, &end.any, &size), "getpeername");
	else
		tr_must(!getsockname(stream, &end.any, &size), "getsockname");
	if (end.any.sa_family == AF_INET)
		end.v4.sin_port = port;
	else
		end.v6.sin6_port = port;
	return end;
}

/* An id on the RDMA device that has this end's address, if one has it. */
static struct rdma_cm_id *tr_rdma_bind(int stream)
{
	union tr_address local = tr_stream_end(stream, false, 0);
	struct rdma_cm_id *id;

	/* Or librdmacm would have the kernel load rdma_ucm. */
	if (access("/sys/class/misc/rdma_cm", F_OK) ||
	    rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP) ||
	    rdma_bind_addr(id, &local.any) || !id->verbs)
		return NULL;
	return id;
}

static struct ibv_mr *tr_rdma_prepare(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr queues = tr_link_queues(NULL);

	tr_must_pin(!rdma_create_qp(id, NULL, &queues), "rdma_create_qp");
	return tr_link_memory(id->pd);
}

void tr_rdma_check(int stream)
{
	struct rdma_cm_id *id = tr_rdma_bind(stream);
	struct tr_link link = {};
	union tr_address peer;
	struct tr_offer offer;
	uint16_t port;

	tr_stream_read(stream, &port, sizeof(port));
	if (!id || !port)
		tr_end(TR_CANNOT_RUN, "%s has no RDMA device on that network, or has not loaded rdma_ucm",
		       id ? "the peer" : "this host");
	peer = tr_stream_end(stream, true, port);
	tr_must(!rdma_resolve_addr(id, NULL, &peer.any, TR_RESOLVE_MILLISECONDS),
		"rdma_resolve_addr");
	tr_must(!rdma_resolve_route(id, TR_RESOLVE_MILLISECONDS), "rdma_resolve_route");
	link.mr = tr_rdma_prepare(id);
	link.qp = id->qp;
	tr_must(!rdma_connect(id, &connection), "rdma_connect");

	tr_stream_read(stream, &offer, sizeof(offer));
	link.target_address = be64toh(offer.address);
	link.target_key = (uint32_t)be64toh(offer.key);
	tr_link_check(&link);
	tr_end(TR_PASSED, "a send, a write and their reads arrived intact");
}

void tr_rdma_answer(int stream)
{
	struct rdma_cm_id *listener = tr_rdma_bind(stream), *id;
	struct tr_memory *memory;
	struct tr_offer offer;
	struct ibv_mr *mr;
	uint16_t port = 0;
	char nothing;

	if (listener && !rdma_listen(listener, 1))
		port = rdma_get_src_port(listener);
	tr_stream_write(stream, &port, sizeof(port));
	if (!port)
		tr_end(TR_CANNOT_RUN, "a check of RDMA came to an address that has none");

	tr_must(!rdma_get_request(listener, &id), "rdma_get_request");
	mr = tr_rdma_prepare(id);
	tr_link_receive(id->qp, mr);
	tr_must(!rdma_accept(id, &connection), "rdma_accept");

	memory = mr->addr;
	offer = (struct tr_offer){ htobe64((uintptr_t)memory->target), htobe64(mr->rkey) };
	tr_stream_write(stream, &offer, sizeof(offer));
	/* The card answers by itself, until the check closes the connection. */
	tr_must(read(stream, &nothing, 1) >= 0, "receiving over TCP");
	tr_end(TR_PASSED, "answered a check of RDMA");
}
