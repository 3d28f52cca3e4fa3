// SPDX-License-Identifier: GPL-2.0
/*
 * Writing "PCI-ADDRESS COUNT" to cmd_probe in debugfs gives that function so many
 * asynchronous NOP commands at once, and waits until the driver has ended them all.
 */
#define pr_fmt(fmt) "cmd_probe: " fmt

#include <linux/debugfs.h>
#include <linux/mlx5/driver.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/uaccess.h>

struct probe_nop {
	struct mlx5_async_work work;
	u32 out[MLX5_ST_SZ_DW(nop_out)];
	int status;
	bool interrupts_on;
};

static struct dentry *probe_file;

static void probe_nop_done(int status, struct mlx5_async_work *work)
{
	struct probe_nop *nop = container_of(work, struct probe_nop, work);

	nop->status = status;
	nop->interrupts_on = hardirq_count() && !irqs_disabled();
}

static int probe_post(struct pci_dev *pdev, unsigned int count)
{
	unsigned int n, failed = 0, interrupts_on = 0;
	u32 in[MLX5_ST_SZ_DW(nop_in)] = {};
	struct mlx5_async_ctx ctx;
	struct probe_nop *nops;
	int err = 0;

	nops = kcalloc(count, sizeof(*nops), GFP_KERNEL);
	if (!nops)
		return -ENOMEM;
	MLX5_SET(nop_in, in, opcode, MLX5_CMD_OP_NOP);
	mlx5_cmd_init_async_ctx(pci_get_drvdata(pdev), &ctx);
	for (n = 0; !err && n < count; n++)
		err = mlx5_cmd_exec_cb(&ctx, in, sizeof(in), nops[n].out, sizeof(nops[n].out),
				       probe_nop_done, &nops[n].work);
	mlx5_cmd_cleanup_async_ctx(&ctx);

	for (n = 0; n < count; n++) {
		failed += !!nops[n].status;
		interrupts_on += nops[n].interrupts_on;
	}
	pr_info("%s: failed=%u interrupts-on=%u\n", pci_name(pdev), failed, interrupts_on);
	kfree(nops);
	return err;
}

static ssize_t probe_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	unsigned int domain, bus, slot, function, count;
	struct pci_dev *pdev;
	char text[32] = {};
	int err;

	if (copy_from_user(text, from, min(size, sizeof(text) - 1)))
		return -EFAULT;
	if (sscanf(text, "%x:%x:%x.%x %u", &domain, &bus, &slot, &function, &count) != 5)
		return -EINVAL;
	pdev = pci_get_domain_bus_and_slot(domain, bus, PCI_DEVFN(slot, function));
	if (!pdev)
		return -ENODEV;
	err = probe_post(pdev, count);
	pci_dev_put(pdev);
	return err ?: size;
}

static const struct file_operations probe_operations = { .owner = THIS_MODULE, .write = probe_write };

static int __init probe_init(void)
{
	probe_file = debugfs_create_file("cmd_probe", 0200, NULL, NULL, &probe_operations);
	return PTR_ERR_OR_ZERO(probe_file);
}
module_init(probe_init);

static void __exit probe_exit(void)
{
	debugfs_remove(probe_file);
}
module_exit(probe_exit);

MODULE_DESCRIPTION("Asynchronous firmware commands, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
