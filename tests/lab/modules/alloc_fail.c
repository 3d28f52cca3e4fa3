// SPDX-License-Identifier: GPL-2.0
/*
 * Fail each of the drivers' allocations once. The lab links the drivers to the
 * lab_ wrappers here. Writing 1 to "armed" fails the next allocation whose place,
 * with its two callers, is new. "armed" then reads N.
 *
 * The kernel's own fail-nth counts one task's allocations, most of them for
 * sysfs. This sees every task's, and only the drivers'.
 */
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/spinlock.h>
#include <linux/stacktrace.h>
#include <linux/xarray.h>

static bool armed;
module_param(armed, bool, 0644);

static unsigned int skip;
module_param(skip, uint, 0644);
MODULE_PARM_DESC(skip, "let so many new call stacks pass first");

static char place[64];
module_param_string(place, place, sizeof(place), 0644);
MODULE_PARM_DESC(place, "fail only in the functions whose name starts with this");

static char spared[sizeof(place)];
module_param_string(spared, spared, sizeof(spared), 0644);
MODULE_PARM_DESC(spared, "and not in those whose name starts with this");

static bool xarrays;
module_param(xarrays, bool, 0644);
MODULE_PARM_DESC(xarrays, "fail xa_store() and nothing else, though it does not always allocate");

static DEFINE_RAW_SPINLOCK(seen_lock);
static u32 seen[8192];
static unsigned int seen_count;

static bool stack_is_new(u32 hash)
{
	unsigned int i;

	for (i = 0; i < seen_count; i++)
		if (seen[i] == hash)
			return false;
	if (WARN_ON_ONCE(seen_count == ARRAY_SIZE(seen)))
		return false;
	seen[seen_count++] = hash;
	return true;
}

static bool place_is_wanted(unsigned long address)
{
	char name[sizeof(place)];

	if (!place[0] && !spared[0])
		return true;
	snprintf(name, sizeof(name), "%ps", (void *)address);
	return strstarts(name, place) && !(spared[0] && strstarts(name, spared));
}

static noinline bool allocation_fails(void)
{
	unsigned long frames[4] = {}, flags;
	unsigned int count, i;
	bool fails = false;
	u32 hash = 0;

	if (!READ_ONCE(armed))
		return false;

	count = stack_trace_save(frames, ARRAY_SIZE(frames), 2);
	if (!place_is_wanted(frames[0]))
		return false;
	/* Offsets in the page stay the same when a module is loaded again. */
	for (i = 0; i < count - 1 && frames[i] >= MODULES_VADDR; i++)
		hash = jhash_1word(offset_in_page(frames[i]), hash);

	raw_spin_lock_irqsave(&seen_lock, flags);
	if (armed && stack_is_new(hash)) {
		fails = !skip;
		skip -= !fails;
		armed = !fails;
	}
	raw_spin_unlock_irqrestore(&seen_lock, flags);

	if (fails)
		pr_info("sweep: allocation %u in %pS < %ps < %ps < %ps\n", seen_count, (void *)frames[0],
			(void *)frames[1], (void *)frames[2], (void *)frames[3]);
	return fails;
}

/* Each takes at most six arguments, all in registers. All but xa_store() fail with NULL. */
#define WRAP(name)									\
	void *real_##name(long a, long b, long c, long d, long e, long f) asm(#name);	\
	void *lab_##name(long a, long b, long c, long d, long e, long f);		\
	void *lab_##name(long a, long b, long c, long d, long e, long f)		\
	{										\
		bool store = !strcmp(#name, "xa_store");				\
											\
		if (store == xarrays && allocation_fails())				\
			return store ? xa_mk_internal(-ENOMEM) : NULL;			\
		return real_##name(a, b, c, d, e, f);					\
	}										\
	EXPORT_SYMBOL_GPL(lab_##name)

ALLOCATORS

MODULE_DESCRIPTION("Fails the drivers' allocations, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
