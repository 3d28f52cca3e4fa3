/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The traffic of "mlx5-backport selftest". A process makes one check and
 * ends, so the kernel frees its sockets and verbs objects.
 */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include <rdma/rdma_cma.h>
#include <stdbool.h>
#include <stdint.h>

enum tr_status { TR_PASSED, TR_FAILED, TR_MISUSED, TR_CANNOT_RUN = 77 };

/* result.c: the one line that a check prints. It never has an address. */
_Noreturn void tr_end(enum tr_status status, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void tr_must(bool worked, const char *what);
void tr_must_zero(int error, const char *what);
void tr_deadline(unsigned int seconds);

/* data.c */
void tr_data_fill(uint8_t *data, size_t size, uint32_t seed);
void tr_data_compare(const uint8_t *got, const uint8_t *sent, size_t size,
		     const char *what);

/* Several packets and pages, and a last packet that is not full. */
enum { TR_MESSAGE = 3 * 4096 + 61 };

/* One side's registered memory. Only "target" is used by the other side. */
struct tr_memory {
	uint8_t sent[TR_MESSAGE], read[TR_MESSAGE], target[TR_MESSAGE];
};

/* The requester's side of an RC connection. Its maker owns all of it. */
struct tr_link {
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	uint64_t target_address;
	uint32_t target_key;
	/* The responder's "target", if that is in this process. */
	const uint8_t *target;
	/* Silence is then no fault of the card's. */
	bool port_is_down;
};

/* link.c */
void tr_must_pin(bool worked, const char *what);
struct ibv_qp_init_attr tr_link_queues(struct ibv_cq *cq);
struct ibv_mr *tr_link_memory(struct ibv_pd *pd);
void tr_link_receive(struct ibv_qp *qp, const struct ibv_mr *mr);
void tr_link_wait(const struct tr_link *link, struct ibv_cq *cq,
		  const char *what);
void tr_link_check(const struct tr_link *link);

/* loopback.c */
_Noreturn void tr_loopback(const char *name);

/* stream.c: the TCP connection on which a client says what it wants. */
enum tr_request { TR_ASK_TCP = 'T', TR_ASK_RDMA = 'R' };
int tr_stream_open(const char *address, enum tr_request request);
int tr_stream_accept(void);
enum tr_request tr_stream_greet(int stream);
void tr_stream_write(int stream, const void *data, size_t size);
void tr_stream_read(int stream, void *data, size_t size);

/* tcp.c and rdma.c: each has both ends of one check. */
_Noreturn void tr_tcp_check(int stream);
_Noreturn void tr_tcp_answer(int stream);
_Noreturn void tr_rdma_check(int stream);
_Noreturn void tr_rdma_answer(int stream);

#endif
