// SPDX-License-Identifier: GPL-2.0
/*
 * Take the name of mlx5_core's debugfs folder, so that it makes no files there.
 * Under KASAN and kmemleak, those take half of a probe's time.
 */
#include <linux/debugfs.h>
#include <linux/module.h>

static int __init squat_init(void)
{
	return PTR_ERR_OR_ZERO(debugfs_create_dir("mlx5", NULL));
}
module_init(squat_init);

MODULE_DESCRIPTION("Keeps mlx5_core out of debugfs, for the mlx5-backport lab");
MODULE_LICENSE("GPL");
