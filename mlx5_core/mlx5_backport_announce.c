// SPDX-License-Identifier: GPL-2.0
/* Say in the kernel log which build of mlx5-backport is loading. */
#include <linux/init.h>
#include <linux/module.h>
#include <linux/printk.h>

#include "mlx5_backport_announce.h"
#include "mlx5_backport_build.h"

static int __init mlx5_backport_init(void)
{
	/* First, so that the line is there if probing a card fails or hangs. */
	pr_info("mlx5_core: mlx5-backport %s, fixes: %s, local patches: %s%s\n",
		MLX5_BACKPORT_VERSION, MLX5_BACKPORT_FIXES,
		MLX5_BACKPORT_PATCHES, MLX5_BACKPORT_SOURCE);

	return mlx5_backport_driver_init();
}
module_init(mlx5_backport_init);
