# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of scan.

samples=$top/tests/rules/samples
headers=$(kernel_fact debian-6.12 users)

# The RDMA users of a kernel, less the headers that are there only for them to include.
users() { ls -d drivers/{block,infiniband,nvme,net/ethernet/mellanox} fs/{cifs,smb} net 2>/dev/null || :; }

scan() { "$backport" scan --kernel-source "$headers" "$@"; }

# The "file:line" of each finding on standard input, and of each FLAGGED line here.
places() { grep -oE '^[^: ]+:[0-9]+' | sed 's|.*/||' | sort -u; }
flagged() { grep -nH 'FLAGGED \*/' "$@" | places; }
