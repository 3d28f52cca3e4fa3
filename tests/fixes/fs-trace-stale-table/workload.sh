# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The record of a rule, read after the table that it led to has gone.

echo 1 >/sys/kernel/tracing/events/mlx5/mlx5_fs_add_rule/enable

destination() { sed -n 's/.* mlx5_fs_add_rule: .*\[dst\] //p' /sys/kernel/tracing/trace; }
