// SPDX-License-Identifier: GPL-2.0
/* While this is loaded, a thread takes the RTNL almost as soon as anyone drops it. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>

static struct task_struct *rival;

static int rival_run(void *unused)
{
	while (!kthread_should_stop()) {
		if (!rtnl_trylock()) {
			cond_resched();
			continue;
		}
		msleep(50);
		rtnl_unlock();
		/* Let a waiter in. */
		usleep_range(1000, 2000);
	}
	return 0;
}

static int __init rival_init(void)
{
	rival = kthread_run(rival_run, NULL, "rtnl_rival");
	return PTR_ERR_OR_ZERO(rival);
}
module_init(rival_init);

static void __exit rival_exit(void)
{
	kthread_stop(rival);
}
module_exit(rival_exit);

MODULE_DESCRIPTION("Competes for the RTNL, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
