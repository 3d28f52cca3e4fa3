/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Read by unit.py, and never compiled. The macros outrank the kernel's, whose
 * definitions are beyond our preprocessor. The types are the last resort.
 */
#define BIT(n)				(1 << (n))
#define BIT_ULL(n)			(1 << (n))
#define GENMASK(high, low)		((2 << (high)) - (1 << (low)))
#define GENMASK_ULL(high, low)		((2 << (high)) - (1 << (low)))
#define ALIGN(x, a)			(((x) + (a) - 1) / (a) * (a))
#define DIV_ROUND_UP(x, d)		(((x) + (d) - 1) / (d))
#define roundup(x, a)			ALIGN(x, a)
#define round_up(x, a)			ALIGN(x, a)
#define ARRAY_SIZE(a)			(sizeof(a) / sizeof((a)[0]))
#define sizeof_field(type, member)	sizeof(((type *)0)->member)
#define likely(x)			(x)
#define unlikely(x)			(x)
#define WARN_ON(x)			(x)
#define WARN_ON_ONCE(x)			(x)
#define WARN(x, ...)			(x)
#define WARN_ONCE(x, ...)		(x)
#define READ_ONCE(x)			(x)
#define WRITE_ONCE(x, value)		((x) = (value))
#define no_free_ptr(x)			(x)
#define swap(a, b)			({ typeof(a) __a = (a); (a) = (b); (b) = __a; })
#define array_size(a, b)		((a) * (b))
#define size_mul(a, b)			((a) * (b))
#define size_add(a, b)			((a) + (b))
#define memzero_explicit(to, length)	memset(to, 0, length)
#define DEFINE_PER_CPU(type, name)	typeof(type) name
#define alloc_percpu(type)		kzalloc(sizeof(type), 0)
#define this_cpu_ptr(x)			(x)
#define raw_cpu_ptr(x)			(x)
#define get_cpu_ptr(x)			(x)
#define per_cpu_ptr(x, cpu)		(x)
#define __aligned_u64			u64
#define __aligned_be64			u64
#define __aligned_le64			u64
#define BUILD_BUG_ON_ZERO(x)		0
#define NULL				0
#define true				1
#define false				0
#define fallthrough
#define DECLARE_BITMAP(name, bits)	long name[((bits) + 63) / 64]
#define DECLARE_FLEX_ARRAY(type, name)	type name[]
#define __DECLARE_FLEX_ARRAY(type, name) type name[]
#define __struct_group(tag, name, attributes, ...) \
	union { struct { __VA_ARGS__ } attributes; struct { __VA_ARGS__ } attributes name; }
#define struct_group(name, ...)		__struct_group(none, name, const, __VA_ARGS__)
#define struct_group_attr(name, attributes, ...) __struct_group(none, name, attributes, __VA_ARGS__)
#define struct_group_tagged(tag, name, ...) __struct_group(none, name, const, __VA_ARGS__)

enum ib_wr_opcode {
	IB_WR_RDMA_WRITE, IB_WR_RDMA_WRITE_WITH_IMM, IB_WR_SEND, IB_WR_SEND_WITH_IMM, IB_WR_RDMA_READ,
	IB_WR_ATOMIC_CMP_AND_SWP, IB_WR_ATOMIC_FETCH_AND_ADD, IB_WR_LOCAL_INV, IB_WR_BIND_MW,
	IB_WR_SEND_WITH_INV, IB_WR_LSO, IB_WR_RDMA_READ_WITH_INV, IB_WR_MASKED_ATOMIC_CMP_AND_SWP,
	IB_WR_MASKED_ATOMIC_FETCH_AND_ADD, IB_WR_REG_MR = 0x20, IB_WR_REG_MR_INTEGRITY
};

enum ib_qp_type { IB_QPT_SMI, IB_QPT_GSI, IB_QPT_RC, IB_QPT_UC, IB_QPT_UD };

struct ib_send_wr { struct ib_send_wr *next; u64 wr_id; void *sg_list; int num_sge; int opcode; };
struct ib_rdma_wr { struct ib_send_wr wr; u64 remote_addr; };
struct ib_atomic_wr { struct ib_send_wr wr; u64 remote_addr; };
struct ib_reg_wr { struct ib_send_wr wr; void *mr; };
struct ib_ud_wr { struct ib_send_wr wr; void *ah; };
struct ib_qp { int qp_type; };
struct ib_qp_init_attr { int qp_type; };
struct rdma_cm_id { struct ib_qp *qp; };
