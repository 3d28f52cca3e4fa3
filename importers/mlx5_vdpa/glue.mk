# SPDX-License-Identifier: GPL-2.0
# Added to the staged Makefile of mlx5_vdpa.

# That Makefile looks for the driver's own header in the kernel's tree.
LINUXINCLUDE := -I$(KBUILD_EXTMOD)/drivers/vdpa/mlx5/core $(LINUXINCLUDE)
