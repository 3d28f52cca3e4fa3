#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The ABI check on the real drivers.

load ../lib/helpers
load ../lib/roots

@test "a new field in struct mlx5_core_dev is refused, and nothing is installed" {
	copy_tree "$KERNEL" "$host/share/source"
	name_revision "$host/share/source" "$(kernel_fact "$KERNEL" version)"
	local_patch field.patch include/linux/mlx5/driver.h 's/^struct mlx5_core_dev {/&\n\tint extra;/'
	before=$(host_state)
	run backport_in install --source /share/source
	expect 1 'mlx5_cmd_exec: CRC' 'ABI check failed'
	echo "# $(grep -o 'ABI check failed: the [0-9]* exports' <<<"$output")" >&3
	same "$(host_state)" "$before"
}
