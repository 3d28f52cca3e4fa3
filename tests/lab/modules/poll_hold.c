// SPDX-License-Identifier: GPL-2.0
/*
 * After 1 is written to "armed", the next NAPI that is disabled is first polled on
 * the second CPU, which stands still after napi_complete_done() as a preempted
 * virtual one does. The lab links the drivers to the lab_ wrappers here.
 */
#include <linux/delay.h>
#include <linux/module.h>

#include "poll_hold.h"

static bool armed;
module_param(armed, bool, 0644);

static struct napi_struct *hold_napi;
static bool hold_reached;

bool lab_napi_complete_done(struct napi_struct *napi, int work_done)
{
	bool done = napi_complete_done(napi, work_done);

	if (done && smp_processor_id() == 1 && cmpxchg(&hold_napi, napi, NULL) == napi) {
		WRITE_ONCE(hold_reached, true);
		mdelay(4000);
		pr_info("poll_hold: released\n");
	}
	return done;
}
EXPORT_SYMBOL_GPL(lab_napi_complete_done);

/* From a task, so that the scheduler sees the CPU as busy and moves others off it. */
static void hold_schedule(struct work_struct *work)
{
	struct napi_struct *napi = READ_ONCE(hold_napi);

	local_bh_disable();
	if (napi)
		napi_schedule(napi);
	local_bh_enable();
}

static DECLARE_WORK(hold_work, hold_schedule);

static void hold_poll(struct napi_struct *napi)
{
	if (!armed)
		return;
	armed = false;
	set_cpus_allowed_ptr(current, cpumask_of(0));
	WRITE_ONCE(hold_napi, napi);
	while (!READ_ONCE(hold_reached)) {
		schedule_work_on(1, &hold_work);
		msleep(20);
	}
}

#define WRAP(name)					\
	void lab_##name(struct napi_struct *napi)	\
	{						\
		hold_poll(napi);			\
		name(napi);				\
	}						\
	EXPORT_SYMBOL_GPL(lab_##name)

WRAP(napi_disable);
#ifdef HAVE_napi_disable_locked
WRAP(napi_disable_locked);
#endif

MODULE_DESCRIPTION("Holds up the end of a NAPI poll, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
