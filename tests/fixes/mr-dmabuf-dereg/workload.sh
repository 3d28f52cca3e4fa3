# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The buffer's exporter moves it while its region is deregistered.

allow_overlapping_regions
modprobe moving_buf
verbs-dmabuf mlx5_0
logged 'moved: mappings went from 1 to 0' || fail "the move did not find the buffer mapped"
