// SPDX-License-Identifier: GPL-2.0
/*
 * While this is loaded, whoever closes an interface has to wait, with the RTNL
 * held and the interface still running.
 */
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/netdevice.h>

static DECLARE_COMPLETION(hold_released);

static int hold_notice(struct notifier_block *block, unsigned long event, void *info)
{
	if (event != NETDEV_GOING_DOWN || completion_done(&hold_released))
		return NOTIFY_DONE;

	pr_info("close_hold: holding %s\n", netdev_notifier_info_to_dev(info)->name);
	wait_for_completion_interruptible(&hold_released);
	return NOTIFY_DONE;
}

static struct notifier_block hold_block = { .notifier_call = hold_notice };

static int __init hold_init(void)
{
	return register_netdevice_notifier(&hold_block);
}
module_init(hold_init);

static void __exit hold_exit(void)
{
	/* First: unregistering needs the RTNL. */
	complete_all(&hold_released);
	unregister_netdevice_notifier(&hold_block);
}
module_exit(hold_exit);

MODULE_DESCRIPTION("Holds up the closing of an interface, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
