/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model of the card. It has one thread, and does all the work of a register
 * write before the next. Whatever it reads from the guest is copied first and
 * then checked, since the guest can change its memory at any time.
 */
#ifndef CX_CXSIM_H
#define CX_CXSIM_H

#include <stdio.h>

#include "ifc.h"
#include "inet.h"
#include "wire.h"

#define CX_COUNT(array)		(sizeof(array) / sizeof(*(array)))
#define CX_PRINTF(format_at)	__attribute__((__format__(printf, format_at, (format_at) + 1)))

enum {
	CX_MAX_PORTS		= 2,
	CX_VECTORS		= 16,
	CX_GONE_CQS		= 16,	/* more than a channel of mlx5e has */
	CX_CMD_SLOTS		= 32,
	CX_PAGE_SHIFT		= 12,
	CX_PAGE_SIZE		= 1 << CX_PAGE_SHIFT,
	CX_FIRST_UAR		= 16,
	CX_BAR_SIZE		= 2048 * CX_PAGE_SIZE,
	CX_CONFIG_SIZE		= 4096,
	CX_MAX_REGIONS		= 64,

	CX_LOG_MAX_OBJECTS	= 14,
	CX_LOG_MAX_EQS		= 6,
	CX_LOG_MAX_WQ_SIZE	= 15,
	CX_LOG_MAX_CQ_SIZE	= 20,
	CX_LOG_MAX_MESSAGE	= 30,
	CX_LOG_MAX_FT_SIZE	= 16,
	CX_LOG_MAX_LSO		= 18,
	CX_MAX_WQE_SIZE		= 1024,
	CX_MAX_RECEIVE_SIZE	= 512,
	CX_MAX_HANDLERS		= 160,
	CX_MAX_COMMAND		= 8 << 20,
	/* What one port may hold in objects, page lists and translations. */
	CX_MEMORY_QUOTA		= 32 << 20,

	CX_MTU			= 4096,
	CX_SM_LID		= 1,
	CX_PKEYS		= 128,
	CX_GIDS			= 8,
	CX_MAX_GROUPS		= 256,

	CX_MAX_FRAME		= 10000,
	CX_LOG_MAX_MACS		= 7,
	CX_ROCE_ADDRESSES	= 64,
	CX_FRAME_SIZES		= 10,
	CX_QUEUE_COUNTERS	= 256,
	CX_CLOCK_MHZ		= 1000,
};

enum cx_type {
	CX_UAR, CX_PD, CX_XRCD, CX_EQ, CX_CQ, CX_MKEY, CX_SRQ, CX_QP, CX_ATTACHMENT,
	CX_FLOW_TABLE, CX_FLOW_GROUP, CX_FLOW_ENTRY, CX_FLOW_COUNTER, CX_QUEUE_COUNTER,
	CX_TRANSPORT_DOMAIN, CX_TIS, CX_SQ, CX_RQ, CX_RQT, CX_TIR, CX_UCTX, CX_UMEM, CX_TYPES
};

/* The first member of everything that a command creates. */
struct cx_object {
	struct cx_function *fn;
	enum cx_type type;
	u32 id;
	u32 uid;		/* of the user context that made it, or 0 */
	u32 users, use_count, use_room;
	struct cx_object **uses;
	size_t size;
	/* One allocation that goes with the object. */
	void *extra;
	size_t extra_size;
};

/* A queue in guest memory. Its page list is the object's extra. */
struct cx_buffer {
	const u64 *pages;
	u32 page_shift;
	u64 offset;
	u64 size;
};

/* Where a command says that a queue is: in the pages that it lists, or in a umem. */
struct cx_queue_place {
	u64 size, umem_offset;
	size_t pas_at;
	u32 log_page_size, page_offset, umem;
	bool in_umem;
};

struct cx_uar {
	struct cx_object object;
	u32 arm_word;		/* the first half of a CQ doorbell */
};

struct cx_eq {
	struct cx_object object;
	struct cx_buffer buffer;
	u32 log_size, uar, vector, produced, consumed;
	u64 events;
	bool armed;
};

enum cx_arming { CX_UNARMED, CX_ARMED_SOLICITED, CX_ARMED };

struct cx_cq {
	struct cx_object object;
	struct cx_buffer buffer;
	struct cx_eq *eq;
	u8 context[IFC_SIZE(cqc)];
	u64 record;
	u32 produced;
	u32 after_solicited;	/* produced, just after the last solicited entry */
	enum cx_arming arming;
	bool overrun;
};

struct cx_mkey {
	struct cx_object object;	/* extra: the translations written so far */
	u8 context[IFC_SIZE(mkc)];
};

struct cx_srq {
	struct cx_object object;
	struct cx_buffer buffer;
	struct cx_cq *cq;		/* only for XRC */
	u32 log_size, log_stride, pd, xrcd, limit, user_index;
	u64 record;
	u16 head, consumed;
};

struct cx_completion {
	enum cx_cqe_kind kind;
	enum cx_result result;
	u32 qpn, srqn, immediate, bytes, source;
	u16 index, slid;
	u8 opcode, checks;
	bool solicited;
	/* Only for what came in on Ethernet. */
	u32 hash;
	u16 slot, sum, tag;
	u8 hash_type, headers;
};

struct cx_qp {
	struct cx_object object;
	struct cx_buffer buffer;
	u8 context[IFC_SIZE(qpc)];
	u32 type, state;
	struct cx_cq *send_cq, *recv_cq;
	struct cx_srq *srq;
	u64 record;
	u32 sq_offset, sq_blocks, rq_entries;
	u16 sq_head, rq_head;
	bool established;
	bool only_umr;			/* an SQ that sends no frames */
	bool keeps_receives;		/* an RQ that does not flush on an error */

	/* When the descriptor at sq_head first found no receive, or no responder. */
	u64 rnr_since, silent_since;
	/* With withhold-completions, those of [sq_completed, sq_head) are owed. */
	u16 sq_completed;
	/* On the port's list of QPs that need a look without a doorbell. */
	bool waiting;
	struct cx_qp *next_waiting;
};

#define QPC(qp, field)		IFC_GET(qpc, (qp)->context, field)
#define QPC_PATH(qp, field)	QPC(qp, primary_address_path.field)

/* Checked memory: part of a key, or bytes of our own. */
struct cx_piece {
	const struct cx_mkey *mkey;
	u64 address;
	u8 *bytes;
	u32 length;
};

struct cx_sgl {
	struct cx_piece piece[CX_MAX_WQE_SIZE / CX_WQE_UNIT];
	u32 count;
	u64 length;
};

/* A send descriptor. The pointers lead into raw. */
struct cx_wqe {
	u8 raw[CX_MAX_WQE_SIZE];
	u32 size, parsed;
	u16 index;
	u8 opcode, flags;
	u32 immediate, xrc_srqn, rkey;
	u64 remote_address, swap_add, compare;
	const u8 *av, *eth, *umr, *mkc;
	u32 header_size;
	struct cx_sgl data;
};

/* A receive descriptor that has been taken off its queue. */
struct cx_receive {
	struct cx_cq *cq;
	struct cx_completion completion;
	struct cx_sgl space;
};

struct cx_datagram {
	u16 slid, dlid, pkey;
	u32 source_qpn, dest_qpn, qkey, immediate;
	u8 sl;
	bool has_grh, has_immediate, solicited;
	u8 grh[CX_GRH_SIZE];
	u8 *payload;
	u32 length;
	const struct cx_qp *skip;	/* not looped back to */
	const u8 *roce, *mac;		/* on Ethernet: the sender's address, and the receiver's */
};

/* Where the segments of a large send go. */
struct cx_sink {
	u8 *frame;
	u32 room;
	void (*send)(struct cx_qp *qp, void *context, u32 length);
	void *context;
};

struct cx_traffic {
	u64 packets, octets;
};

enum cx_cast { CX_UNICAST, CX_MULTICAST, CX_BROADCAST, CX_CASTS };

struct cx_ethernet {
	u8 context[IFC_SIZE(nic_vport_context)];
	u8 address[1 << CX_LOG_MAX_MACS][8];
	u8 roce[CX_ROCE_ADDRESSES][IFC_SIZE(roce_addr_layout)];
	u32 addresses, mtu, link_downs;
	bool off;
	struct cx_traffic frames[2][CX_CASTS], too_long[2];	/* [sent] */
	u64 received_sizes[CX_FRAME_SIZES], unsteered;
};

struct cx_region {
	u64 address, size;
	u8 *bytes;
	bool writable;
};

struct cx_command_fault {
	u32 opcode;			/* 0 for any */
	u32 skip, count, value;
};

struct cx_faults {
	struct cx_command_fault fail, delay, send, receive;
	bool withhold, spare_qp1, vanished, link_down;
	bool forced_teardown, teardown_event;
	bool next_qp_given;
	u32 next_qp;
};

enum cx_hca_state { CX_DISABLED, CX_ENABLED, CX_RUNNING };

/* One PCI function, with one port. */
struct cx_function {
	struct cx_fabric *fabric;
	u32 index;
	u8 config[CX_CONFIG_SIZE];
	struct cx_region region[CX_MAX_REGIONS];
	u32 regions;
	void (*interrupt)(struct cx_function *fn, u32 vector);
	void *transport;

	u64 cmdq;
	u32 cmdq_high, health;
	u64 delayed_until[CX_CMD_SLOTS];

	enum cx_hca_state state;
	/* For the command that is running. */
	bool no_command_event;
	u32 uid;
	u8 caps[IFC_SIZE(cmd_hca_cap)];
	u8 description[64];
	u32 port_caps, qkey_violations, pkey_violations;
	struct cx_traffic traffic[2][2];	/* RDMA's: [sent][multicast] */
	struct cx_ethernet ethernet;
	const struct cx_flow_table *flow_root[CX_TABLE_TYPES];

	struct cx_object *table[CX_TYPES][1 << CX_LOG_MAX_OBJECTS];
	u32 next_id[CX_TYPES], end_id[CX_TYPES];
	u32 gone_cq[CX_GONE_CQS], gone_cqs;	/* the last that were destroyed */
	size_t memory;
	struct cx_qp *gsi, *waiting;
	struct cx_faults faults;
};

struct cx_group {
	u8 record[52];			/* as an MCMemberRecord */
	u8 joined[CX_MAX_PORTS];	/* each port's JoinState */
};

enum cx_counter {
	CX_N_COMMANDS, CX_N_DESCRIPTORS, CX_N_REFUSED, CX_N_LEAKED, CX_N_INJECTED,
	CX_N_DROPPED, CX_N_RNR_WAITS, CX_N_FLUSHED, CX_N_UMRS, CX_N_CHECKSUMS, CX_N_LSO,
	CX_N_LSO_SPLIT, CX_N_EMPTY_WRITES, CX_N_EMPTY_WRITES_ADDRESSED, CX_N_NOPS,
	CX_N_FRAMES, CX_N_MULTI_SENDS, CX_N_STRIDING, CX_N_FILLERS, CX_N_NO_BUFFER, CX_N_RULE_DROPS,
	CX_COUNTERS
};

struct cx_fabric {
	struct cx_function function[CX_MAX_PORTS];
	struct cx_group group[CX_MAX_GROUPS];
	u64 counter[CX_COUNTERS];
	u32 commands[CX_MAX_HANDLERS];	/* how often each has run since the last census */
	u64 now;			/* microseconds, never 0; the caller keeps it */
	FILE *log, *pcap;
	bool trace, ethernet, link_down, pcap_failed;
};

struct cx_command {
	struct cx_function *fn;
	const u8 *in;
	u8 *out;
	size_t inlen, outlen;
	u32 opcode, op_mod;
	enum cx_type type;		/* of the object that it is about */
};

static inline void cx_count(struct cx_function *fn, enum cx_counter counter)
{
	fn->fabric->counter[counter]++;
}

static inline bool cx_is_ethernet(const struct cx_function *fn)
{
	return fn->fabric->ethernet;
}

enum cx_links { CX_ON_IB = 1, CX_ON_ETHERNET, CX_ON_BOTH };

static inline bool cx_link_is(const struct cx_function *fn, u32 links)
{
	return links & (cx_is_ethernet(fn) ? CX_ON_ETHERNET : CX_ON_IB);
}

static inline void cx_traffic_add(struct cx_traffic *traffic, u64 octets)
{
	traffic->packets++;
	traffic->octets += octets;
}

static inline u64 cx_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

/* Commands name their object in the third word, and are answered there. */
static inline u32 cx_command_id(const struct cx_command *cmd)
{
	return cx_be32(cmd->in + 8) & CX_24_BITS;
}

/* log.c */
CX_PRINTF(3) int cx_refuse(struct cx_function *fn, int result, const char *format, ...);
CX_PRINTF(3) void cx_log(struct cx_function *fn, const char *kind, const char *format, ...);
CX_PRINTF(2) void cx_trace(struct cx_function *fn, const char *format, ...);

/* fabric.c */
struct cx_fabric *cx_fabric_create(FILE *log);
void cx_fabric_destroy(struct cx_fabric *fabric);
bool cx_fabric_tick(struct cx_fabric *fabric);
void cx_fabric_use_ethernet(struct cx_fabric *fabric);
void cx_function_reset(struct cx_function *fn);
bool cx_is_running(const struct cx_function *fn);
struct cx_function *cx_fabric_find(struct cx_fabric *fabric, u32 lid);

/* pci.c */
void cx_config_reset(struct cx_function *fn);
bool cx_config_access(struct cx_function *fn, u64 offset, u8 *data, u32 size, bool write);
bool cx_bar_access(struct cx_function *fn, u64 offset, u8 *data, u32 size, bool write);
bool cx_is_bus_master(const struct cx_function *fn);

/* dma.c */
u8 *cx_dma(struct cx_function *fn, u64 address, u64 size, bool write);
bool cx_dma_record(struct cx_function *fn, u64 address, u32 *value);
int cx_record_check(struct cx_function *fn, u64 address);
int cx_buffer_init(struct cx_object *owner, struct cx_buffer *buffer, const struct cx_command *cmd,
		   size_t pas_at, u32 log_page_size, u32 page_offset, u64 size);
u64 cx_buffer_address(const struct cx_buffer *buffer, u64 offset);
u8 *cx_buffer_at(struct cx_function *fn, const struct cx_buffer *buffer, u64 offset, u32 size);
bool cx_buffer_read(struct cx_function *fn, const struct cx_buffer *buffer, u64 offset, u8 *to,
		    u32 size);
void cx_entry_publish(u8 *to, const u8 *entry);

/* object.c */
const char *cx_type_name(enum cx_type type);
void *cx_object_create(struct cx_function *fn, enum cx_type type, size_t size);
void *cx_object_find(struct cx_function *fn, enum cx_type type, u32 id);
void *cx_object_get(struct cx_function *fn, enum cx_type type, u32 id);
void *cx_object_next(struct cx_function *fn, enum cx_type type, u32 *id);
void *cx_object_use(struct cx_object *user, enum cx_type type, u32 id);
bool cx_object_use_only(struct cx_object *user, struct cx_object * const *used, u32 count);
void cx_object_unuse(struct cx_object *user, enum cx_type type, u32 id);
bool cx_object_resize_extra(struct cx_object *object, size_t size);
void cx_object_free(struct cx_object *object);
void cx_objects_free(struct cx_function *fn, bool report);
int cx_cmd_create(struct cx_command *cmd, size_t size,
		  int (*init)(void *object, struct cx_command *cmd));
int cx_cmd_alloc(struct cx_command *cmd);
int cx_cmd_destroy(struct cx_command *cmd);
int cx_object_destroy(struct cx_function *fn, enum cx_type type, u32 id);

/* cmdq.c, cmd.c */
void cx_cmdq_ring(struct cx_function *fn, u32 slots);
bool cx_cmdq_tick(struct cx_function *fn);
void cx_command_run(struct cx_function *fn, const u8 *in, size_t inlen, u8 *out, size_t outlen);
u32 cx_command_opcode(const char *name);
const char *cx_command_name(size_t index);

/* hca.c, caps.c */
void cx_caps_general(const struct cx_function *fn, u8 *caps);
int cx_cmd_enable_hca(struct cx_command *cmd);
int cx_cmd_disable_hca(struct cx_command *cmd);
int cx_cmd_init_hca(struct cx_command *cmd);
int cx_cmd_teardown_hca(struct cx_command *cmd);
int cx_cmd_query_issi(struct cx_command *cmd);
int cx_cmd_set_issi(struct cx_command *cmd);
int cx_cmd_query_pages(struct cx_command *cmd);
int cx_cmd_manage_pages(struct cx_command *cmd);
int cx_cmd_query_hca_cap(struct cx_command *cmd);
int cx_cmd_set_hca_cap(struct cx_command *cmd);
int cx_cmd_query_adapter(struct cx_command *cmd);
int cx_cmd_query_special_contexts(struct cx_command *cmd);
int cx_cmd_nop(struct cx_command *cmd);

/* port.c, register.c */
u64 cx_port_guid(const struct cx_function *fn);
u16 cx_port_lid(const struct cx_function *fn);
u16 cx_port_pkey(u32 index);
void cx_port_gid(const struct cx_function *fn, u32 index, u8 *gid);
bool cx_pkeys_match(u16 a, u16 b);
void cx_port_account(struct cx_function *fn, bool sent, bool multicast, u64 packets, u64 octets);
int cx_cmd_query_vport_context(struct cx_command *cmd);
int cx_cmd_modify_vport_context(struct cx_command *cmd);
int cx_cmd_query_vport_gid(struct cx_command *cmd);
int cx_cmd_query_vport_pkey(struct cx_command *cmd);
int cx_cmd_query_vport_counter(struct cx_command *cmd);
int cx_cmd_access_reg(struct cx_command *cmd);

/* eq.c */
int cx_cmd_create_eq(struct cx_command *cmd);
int cx_cmd_query_eq(struct cx_command *cmd);
void cx_eq_ring(struct cx_function *fn, u32 uar, u32 value, bool arm);
void cx_eq_post(struct cx_eq *eq, u8 *entry);
struct cx_eq *cx_eq_for(struct cx_function *fn, enum cx_event event);
void cx_event_post(struct cx_object *about, enum cx_event event);

/* cq.c */
int cx_cmd_create_cq(struct cx_command *cmd);
int cx_cmd_query_cq(struct cx_command *cmd);
int cx_cmd_modify_cq(struct cx_command *cmd);
int cx_cmd_destroy_cq(struct cx_command *cmd);
void cx_cq_arm(struct cx_function *fn, u32 uar, u32 word, u32 cqn);
void cx_cq_post(struct cx_cq *cq, const struct cx_completion *completion);

/* mkey.c, umr.c, sgl.c */
enum cx_access { CX_LOCAL_READ, CX_LOCAL_WRITE, CX_REMOTE_READ, CX_REMOTE_WRITE, CX_ATOMIC };
int cx_cmd_create_mkey(struct cx_command *cmd);
int cx_cmd_query_mkey(struct cx_command *cmd);
const char *cx_mkey_flaw(const struct cx_function *fn, const u8 *context);
const char *cx_mkey_store(struct cx_mkey *mkey, u64 offset, const u8 *entries, u64 size);
const struct cx_mkey *cx_mkey_check(const struct cx_qp *qp, u32 pd, u32 key, u64 address,
				    u64 length, enum cx_access access);
u8 *cx_mkey_map(const struct cx_mkey *mkey, u64 address, u64 *length, bool write);
bool cx_mkey_invalidate(const struct cx_qp *qp, u32 pd, u32 key);
enum cx_result cx_umr_run(struct cx_qp *qp, struct cx_wqe *wqe);
void cx_sgl_init(struct cx_sgl *sgl);
void cx_sgl_add_bytes(struct cx_sgl *sgl, u8 *bytes, u32 length);
bool cx_sgl_add_key(struct cx_sgl *sgl, const struct cx_qp *qp, u32 pd, u32 key, u64 address,
		    u32 length, enum cx_access access);
enum cx_copy { CX_COPIED, CX_BAD_SOURCE, CX_BAD_TARGET };
enum cx_copy cx_sgl_copy(const struct cx_sgl *to, u64 to_offset, const struct cx_sgl *from,
			 u64 from_offset, u64 length);
bool cx_sgl_read(const struct cx_sgl *from, u64 offset, u8 *to, u32 length);
bool cx_sgl_write(const struct cx_sgl *to, u64 offset, u8 *from, u32 length);

/* qp.c, srq.c */
int cx_cmd_create_qp(struct cx_command *cmd);
int cx_cmd_modify_qp(struct cx_command *cmd);
int cx_cmd_query_qp(struct cx_command *cmd);
void cx_qp_forget(struct cx_qp *qp);
void cx_qp_fail(struct cx_qp *qp);
void cx_qp_reset(struct cx_qp *qp);
void cx_qp_poll(struct cx_qp *qp);
u32 cx_qp_handle(const struct cx_qp *qp, const struct cx_srq *srq);
void cx_qp_wait(struct cx_qp *qp);
void cx_qps_tick(struct cx_function *fn);
bool cx_qp_receives(const struct cx_qp *qp);
int cx_cmd_create_srq(struct cx_command *cmd);
int cx_cmd_arm_srq(struct cx_command *cmd);
int cx_cmd_query_srq(struct cx_command *cmd);

/* wqe.c, send.c, recv.c */
enum cx_result cx_wqe_parse(struct cx_qp *qp, struct cx_wqe *wqe);
void cx_wqe_trace(struct cx_qp *qp, const struct cx_wqe *wqe, enum cx_result result);
void cx_sq_ring(struct cx_function *fn, u32 uar, u32 qpn);
void cx_sq_run(struct cx_qp *qp);
u32 cx_rq_posted(struct cx_qp *qp);
void cx_receive_init(struct cx_qp *qp, struct cx_receive *receive);
enum cx_result cx_receive_take(struct cx_qp *qp, struct cx_srq *srq, struct cx_receive *receive);
void cx_receive_complete(struct cx_qp *qp, struct cx_receive *receive, enum cx_result result);
void cx_rq_flush(struct cx_qp *qp);

/* connected.c, datagram.c, offload.c, sa.c */
enum cx_result cx_connected_run(struct cx_qp *qp, struct cx_wqe *wqe);
enum cx_result cx_datagram_run(struct cx_qp *qp, struct cx_wqe *wqe);
void cx_datagram_send(struct cx_function *from, struct cx_datagram *packet, u32 length);
int cx_cmd_attach(struct cx_command *cmd);
int cx_cmd_detach(struct cx_command *cmd);
enum cx_result cx_offload_segment(struct cx_qp *qp, const struct cx_wqe *wqe,
				  struct cx_datagram *packet);
enum cx_result cx_lso_run(struct cx_qp *qp, const struct cx_wqe *wqe, const struct cx_inet *inet,
			  const struct cx_sink *sink);
bool cx_offload_fill(struct cx_qp *qp, u8 flags, u8 *frame, const struct cx_inet *inet);
bool cx_offload_checksum(struct cx_qp *qp, u8 flags, u8 *frame, u32 length);
bool cx_offload_verify(const u8 *frame, u32 length);
void cx_sa_receive(struct cx_function *from, const struct cx_datagram *request);
void cx_sa_forget(struct cx_function *fn);

/* flow.c */
int cx_cmd_create_flow_table(struct cx_command *cmd);
int cx_cmd_modify_flow_table(struct cx_command *cmd);
int cx_cmd_destroy_flow_table(struct cx_command *cmd);
int cx_cmd_set_flow_table_root(struct cx_command *cmd);
int cx_cmd_create_flow_group(struct cx_command *cmd);
int cx_cmd_destroy_flow_group(struct cx_command *cmd);
int cx_cmd_set_flow_entry(struct cx_command *cmd);
int cx_cmd_delete_flow_entry(struct cx_command *cmd);

/* counter.c */
void cx_traffic_put(u8 *to, const struct cx_traffic *traffic);
int cx_cmd_alloc_counter(struct cx_command *cmd);
int cx_cmd_query_flow_counter(struct cx_command *cmd);
int cx_cmd_query_queue_counter(struct cx_command *cmd);

/* vport.c, cable.c, pcap.c */
void cx_vport_reset(struct cx_function *fn);
void cx_vport_counters_put(const struct cx_function *fn, u8 *out);
int cx_cmd_query_nic_vport(struct cx_command *cmd);
int cx_cmd_modify_nic_vport(struct cx_command *cmd);
int cx_cmd_query_vport_state(struct cx_command *cmd);
int cx_cmd_query_vnic_env(struct cx_command *cmd);
void cx_cable_update(struct cx_fabric *fabric);
bool cx_pcap_start(struct cx_fabric *fabric, FILE *file);

/* eth_queue.c, eth_send.c, tir.c */
int cx_cmd_create_sq(struct cx_command *cmd);
int cx_cmd_modify_sq(struct cx_command *cmd);
int cx_cmd_query_sq(struct cx_command *cmd);
int cx_cmd_create_rq(struct cx_command *cmd);
int cx_cmd_modify_rq(struct cx_command *cmd);
int cx_cmd_query_rq(struct cx_command *cmd);
enum cx_result cx_ethernet_send(struct cx_qp *qp, struct cx_wqe *wqe);
int cx_cmd_create_tis(struct cx_command *cmd);
int cx_cmd_modify_tis(struct cx_command *cmd);
int cx_cmd_query_tis(struct cx_command *cmd);
int cx_cmd_create_rqt(struct cx_command *cmd);
int cx_cmd_modify_rqt(struct cx_command *cmd);
int cx_cmd_create_tir(struct cx_command *cmd);
int cx_cmd_modify_tir(struct cx_command *cmd);
int cx_cmd_query_tir(struct cx_command *cmd);

/* roce.c */
int cx_cmd_set_roce_address(struct cx_command *cmd);
int cx_cmd_query_roce_address(struct cx_command *cmd);
const u8 *cx_roce_source(const struct cx_function *fn, u32 index);
bool cx_roce_carries(const struct cx_function *from, const struct cx_function *to, u64 payload);
struct cx_function *cx_roce_route(struct cx_function *from, const u8 *source, const u8 *gid, const u8 *mac,
			     u64 payload);
bool cx_roce_is_multicast(const u8 *gid);
void cx_roce_describe(const u8 *source, u32 priority, struct cx_completion *completion);
void cx_roce_header(const u8 *source, u8 *grh);

/* devx.c */
int cx_cmd_create_uctx(struct cx_command *cmd);
int cx_cmd_create_umem(struct cx_command *cmd);
int cx_queue_init(struct cx_object *owner, struct cx_buffer *buffer, const struct cx_command *cmd,
		  const struct cx_queue_place *place);
int cx_record_take(struct cx_object *owner, u64 *record, bool in_umem, u32 umem);

/* control.c */
bool cx_fault_is_due(struct cx_function *fn, struct cx_command_fault *fault);
bool cx_control_run(struct cx_fabric *fabric, const char *line, char *reply, size_t size);
bool cx_fault_strikes(struct cx_function *fn, struct cx_command_fault *fault, u32 opcode);

#endif
