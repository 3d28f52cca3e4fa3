// SPDX-License-Identifier: GPL-2.0
/* After any change of MTU, a thread of ours is the next to own the RTNL. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>

static struct task_struct *rival;

static int rival_run(void *unused)
{
	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		schedule();
		rtnl_lock();
		msleep(200);
		rtnl_unlock();
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/*
 * The first wake-up queues the thread for the lock, which our caller holds. A
 * waiter that wakes and still finds a mutex taken has it handed over on unlock.
 */
static int rival_notice(struct notifier_block *block, unsigned long event, void *info)
{
	int i;

	for (i = 0; event == NETDEV_CHANGEMTU && i < 3; i++) {
		wake_up_process(rival);
		msleep(20);
	}
	return NOTIFY_DONE;
}

static struct notifier_block rival_block = { .notifier_call = rival_notice };

static int __init rival_init(void)
{
	int err;

	rival = kthread_run(rival_run, NULL, "rtnl_rival");
	if (IS_ERR(rival))
		return PTR_ERR(rival);
	err = register_netdevice_notifier(&rival_block);
	if (err)
		kthread_stop(rival);
	return err;
}
module_init(rival_init);

static void __exit rival_exit(void)
{
	unregister_netdevice_notifier(&rival_block);
	kthread_stop(rival);
}
module_exit(rival_exit);

MODULE_DESCRIPTION("Competes for the RTNL, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
