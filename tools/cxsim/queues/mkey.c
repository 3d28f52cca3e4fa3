// SPDX-License-Identifier: GPL-2.0
/* Memory keys: who may touch which bytes, and where those are. */
#include "queues.h"

#define MKC(mkey, field)	IFC_GET(mkc, (mkey)->context, field)
#define MKC64(mkey, field)	IFC_GET64(mkc, (mkey)->context, field)

enum { CX_OCTOWORD = 16, CX_MTT_SIZE = 8, CX_REPEAT_BLOCK = 0x400 };

static bool cx_mkey_is_physical(const struct cx_mkey *mkey)
{
	return MKC(mkey, access_mode_1_0) == MLX5_MKC_ACCESS_MODE_PA;
}

/* What is wrong with a key's context, or NULL. */
const char *cx_mkey_flaw(const struct cx_function *fn, const u8 *context)
{
	u64 start = IFC_GET64(mkc, context, start_addr), length = IFC_GET64(mkc, context, len);
	u32 mode = IFC_GET(mkc, context, access_mode_1_0);
	u32 shift = IFC_GET(mkc, context, log_page_size);

	if (mode > (cx_is_ethernet(fn) ? MLX5_MKC_ACCESS_MODE_KLMS : MLX5_MKC_ACCESS_MODE_MTT))
		return "that kind of key is not offered";
	if (IFC_GET(mkc, context, free))
		return NULL;
	if (length && start + length - 1 < start)
		return "its range wraps round";
	if (mode != MLX5_MKC_ACCESS_MODE_MTT)
		return NULL;
	if (shift < CX_PAGE_SHIFT || shift > 40)
		return "its page size is not offered";
	if (length && !IFC_GET(mkc, context, length64) &&
	    ((start + length - 1) >> shift) - (start >> shift) >=
	    2ULL * IFC_GET(mkc, context, translations_octword_size))
		return "it is longer than its translations";
	return NULL;
}

/* Write translations at a byte offset. Returns what is wrong, or NULL. */
const char *cx_mkey_store(struct cx_mkey *mkey, u64 offset, const u8 *entries, u64 size)
{
	/* Guess: room is rounded up to the 64 bytes in which the driver writes. */
	u64 room = (MKC(mkey, translations_octword_size) + 3ULL) / 4 * 4 * CX_OCTOWORD;

	if (!size)
		return NULL;
	if (cx_mkey_is_physical(mkey) || offset > room || size > room - offset)
		return "it has no room for those translations";
	if (offset + size > mkey->object.extra_size &&
	    !cx_object_resize_extra(&mkey->object, offset + size))
		return "the model has no room for those translations";
	memcpy((u8 *)mkey->object.extra + offset, entries, size);
	return NULL;
}

static int cx_mkey_init(void *object, struct cx_command *cmd)
{
	u64 size = (u64)IFC_GET(create_mkey_in, cmd->in, translations_octword_actual_size) *
		   CX_OCTOWORD;
	size_t entries_at = IFC_OFFSET(create_mkey_in, klm_pas_mtt);
	struct cx_mkey *mkey = object;
	const char *flaw;

	memcpy(mkey->context, IFC_AT(create_mkey_in, cmd->in, memory_key_mkey_entry),
	       sizeof(mkey->context));
	if (!cx_object_use(&mkey->object, CX_PD, MKC(mkey, pd)))
		return CX_BAD_RES;
	if (size > cmd->inlen - entries_at)
		return cx_refuse(cmd->fn, CX_BAD_INPUT_LEN, "the key's translations are cut off");
	flaw = cx_mkey_flaw(cmd->fn, mkey->context);
	if (!flaw)
		flaw = cx_mkey_store(mkey, 0, cmd->in + entries_at, size);
	if (flaw)
		return cx_refuse(cmd->fn, CX_BAD_PARAM, "cannot create the key: %s", flaw);
	return CX_OK;
}

static int cx_cmd_create_mkey(struct cx_command *cmd)
{
	return cx_cmd_create(cmd, sizeof(struct cx_mkey), cx_mkey_init);
}

static int cx_cmd_query_mkey(struct cx_command *cmd)
{
	struct cx_mkey *mkey = cx_object_get(cmd->fn, CX_MKEY, cx_command_id(cmd));

	if (!mkey)
		return CX_BAD_RES;
	memcpy(IFC_AT(query_mkey_out, cmd->out, memory_key_mkey_entry), mkey->context,
	       sizeof(mkey->context));
	return CX_OK;
}

/* Why this QP cannot use the key at all, or NULL. */
static const char *cx_mkey_unusable(const struct cx_mkey *mkey, const struct cx_qp *qp, u32 pd,
				    u32 key)
{
	if (!mkey || MKC(mkey, mkey_7_0) != (key & 0xff))
		return "there is no such key";
	if (MKC(mkey, free))
		return "it is not valid";
	/* Guess: the UMR QP reads in any PD, as Linux 5.10 has it do. */
	if (MKC(mkey, pd) != pd && qp->type != CX_ST_UMR)
		return "it is in another PD";
	if (MKC(mkey, qpn) != CX_ANY_QPN && MKC(mkey, qpn) != qp->object.id)
		return "it is bound to another QP";
	return NULL;
}

static bool cx_mkey_permits(const struct cx_mkey *mkey, enum cx_access access)
{
	switch (access) {
	case CX_LOCAL_READ:
		return MKC(mkey, lr);
	case CX_LOCAL_WRITE:
		return MKC(mkey, lw);
	case CX_REMOTE_READ:
		return MKC(mkey, rr);
	case CX_REMOTE_WRITE:
		return MKC(mkey, rw);
	default:
		return MKC(mkey, a);
	}
}

static bool cx_mkey_covers(const struct cx_mkey *mkey, u64 address, u64 length)
{
	u64 offset = address - MKC64(mkey, start_addr);

	if (MKC(mkey, length64))
		return address + length - 1 >= address;
	return offset <= MKC64(mkey, len) && length <= MKC64(mkey, len) - offset;
}

const struct cx_mkey *cx_mkey_check(const struct cx_qp *qp, u32 pd, u32 key, u64 address,
				    u64 length, enum cx_access access)
{
	static const char * const names[] = {
		"local read", "local write", "remote read", "remote write", "atomic"
	};
	const struct cx_mkey *mkey = cx_object_find(qp->object.fn, CX_MKEY, key >> 8);
	const char *flaw = cx_mkey_unusable(mkey, qp, pd, key);

	if (!flaw && !cx_mkey_permits(mkey, access))
		flaw = "it does not permit that";
	if (!flaw && !cx_mkey_covers(mkey, address, length))
		flaw = "that is out of its bounds";
	if (!flaw)
		return mkey;
	cx_refuse(qp->object.fn, 0, "QP %u: %s of %llu bytes at %#llx with key %#x: %s",
		  qp->object.id, names[access], length, address, key, flaw);
	return NULL;
}

static bool cx_mkey_is_indirect(const struct cx_mkey *mkey)
{
	return MKC(mkey, access_mode_1_0) == MLX5_MKC_ACCESS_MODE_KLMS;
}

static u8 *cx_mkey_map_direct(const struct cx_mkey *mkey, u64 address, u64 *length, bool write)
{
	u32 shift = MKC(mkey, log_page_size);
	struct cx_function *fn = mkey->object.fn;
	u64 index, within, page = 0;

	if (cx_mkey_is_physical(mkey))
		return cx_dma_some(fn, address, length, write);

	index = (address >> shift) - (MKC64(mkey, start_addr) >> shift);
	within = address & (BIT_ULL(shift) - 1);
	/* The low bits of a translation are permissions for on-demand paging. */
	if (index < mkey->object.extra_size / CX_MTT_SIZE)
		page = cx_be64((const u8 *)mkey->object.extra + index * CX_MTT_SIZE) & ~7ULL;
	if (!page || page % CX_PAGE_SIZE) {
		cx_refuse(fn, 0, "mkey %u has no good translation for %#llx", mkey->object.id,
			  address);
		return NULL;
	}
	*length = cx_min(*length, BIT_ULL(shift) - within);
	return cx_dma_some(fn, page + within, length, write);
}

/*
 * An indirect key lists ranges of other keys, each a length, a key and an address. If it
 * starts with a repeat block, the ranges are gone through many times, and the top half of
 * each length is a stride. Returns the key that holds the byte at @offset, or 0.
 */
static u32 cx_mkey_find_range(const struct cx_mkey *mkey, u64 offset, u64 *address, u64 *length)
{
	size_t left = mkey->object.extra_size / CX_OCTOWORD;
	const u8 *entry = mkey->object.extra;
	u32 length_mask = ~0U;
	u64 round = 0;

	if (left && cx_be32(entry + 4) == CX_REPEAT_BLOCK) {
		if (!cx_be32(entry) || offset / cx_be32(entry) >= cx_be32(entry + 8))
			return 0;
		round = offset / cx_be32(entry);
		offset %= cx_be32(entry);
		left = cx_min(left - 1, cx_be16(entry + 14));
		length_mask = 0xffff;
		entry += CX_OCTOWORD;
	}
	for (; left; left--, entry += CX_OCTOWORD) {
		u32 size = cx_be32(entry) & length_mask;

		if (offset < size) {
			*address = cx_be64(entry + 8) + round * cx_be16(entry) + offset;
			*length = cx_min(*length, size - offset);
			return cx_be32(entry + 4);
		}
		offset -= size;
	}
	return 0;
}

/* Map a checked range, shortening *length to what is contiguous. */
u8 *cx_mkey_map(const struct cx_mkey *mkey, u64 address, u64 *length, bool write)
{
	const struct cx_mkey *inner;
	u32 key;

	if (!cx_mkey_is_indirect(mkey))
		return cx_mkey_map_direct(mkey, address, length, write);

	key = cx_mkey_find_range(mkey, address - MKC64(mkey, start_addr), &address, length);
	inner = cx_object_find(mkey->object.fn, CX_MKEY, key >> 8);
	/* Guess: the inner key needs only its local permissions, whoever asks. */
	if (inner && !cx_mkey_is_indirect(inner) && MKC(inner, mkey_7_0) == (key & 0xff) &&
	    !MKC(inner, free) && MKC(inner, pd) == MKC(mkey, pd) && cx_mkey_covers(inner, address, *length) &&
	    cx_mkey_permits(inner, write ? CX_LOCAL_WRITE : CX_LOCAL_READ))
		return cx_mkey_map_direct(inner, address, length, write);
	cx_refuse(mkey->object.fn, 0, "mkey %u has no good direct key for that range", mkey->object.id);
	return NULL;
}

/* For a send with invalidate. */
bool cx_mkey_invalidate(const struct cx_qp *qp, u32 pd, u32 key)
{
	struct cx_mkey *mkey = cx_object_find(qp->object.fn, CX_MKEY, key >> 8);
	const char *flaw = cx_mkey_unusable(mkey, qp, pd, key);

	if (!flaw && !MKC(mkey, en_rinval))
		flaw = "it does not permit that";
	if (flaw)
		return cx_refuse(qp->object.fn, false, "QP %u: remote invalidation of key %#x: %s",
				 qp->object.id, key, flaw);
	IFC_SET(mkc, mkey->context, free, 1);
	return true;
}

#define F(field)	CX_FIELD(mkc, field)

static const struct cx_field cx_mkey_fields[] = {
	F(free), F(access_mode_1_0), F(umr_en), F(a), F(rw), F(rr), F(lw), F(lr), F(en_rinval), F(qpn),
	F(mkey_7_0), F(pd), F(length64), F(start_addr), F(len), F(translations_octword_size),
	F(log_page_size),
	/* Every request is done before the next starts, which is the strongest fence. */
	F(small_fence_on_rdma_read_response),
	{}
};

const struct cx_handler cx_mkey_commands[] = {
	CX_COMMAND(CREATE_MKEY, create_mkey, cx_cmd_create_mkey, .type = CX_MKEY,
		   CX_TAKES(CX_WITHIN(create_mkey_in, memory_key_mkey_entry, cx_mkey_fields),
			    CX_FIELD(create_mkey_in, translations_octword_actual_size),
			    CX_TAIL(create_mkey_in, klm_pas_mtt))),
	CX_NAMING(QUERY_MKEY, query_mkey, cx_cmd_query_mkey, CX_MKEY),
	CX_NAMING(DESTROY_MKEY, destroy_mkey, cx_cmd_destroy, CX_MKEY),
	{}
};
