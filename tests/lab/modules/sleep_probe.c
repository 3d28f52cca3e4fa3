// SPDX-License-Identifier: GPL-2.0
/*
 * Loading suspends and resumes the card of eth0. The driver does the same to its
 * interfaces after a PCI error.
 */
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/pci.h>

static int __init probe_init(void)
{
	struct net_device *netdev = dev_get_by_name(&init_net, "eth0");
	struct pci_driver *driver;
	struct pci_dev *card;

	if (!netdev)
		return -ENODEV;
	card = to_pci_dev(netdev->dev.parent);
	driver = to_pci_driver(card->dev.driver);
	dev_put(netdev);
	if (!driver->suspend)
		return -EOPNOTSUPP;
	return driver->suspend(card, PMSG_SUSPEND) ?: driver->resume(card);
}
module_init(probe_init);

static void __exit probe_exit(void)
{
}
module_exit(probe_exit);

MODULE_DESCRIPTION("Suspends and resumes a card, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
