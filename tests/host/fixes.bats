#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Turning a fix off, and exporting the fixes.

load ../lib/helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	copy_tree debian-6.12 "$PWD/tree"
}

@test "a fix that is turned off keeps its state, and its conflict stops nothing" {
	sed -i 's/handle_rdma_op/vendor_rdma_op/' "tree/$ib/wr.c"
	run "$backport" check --source tree
	expect 1 conflict
	export MLX5_BACKPORT_SETTINGS=$PWD/settings
	echo 'disable = ib-wr-container,FS-trace-counter ib-inline-hdr' >settings
	run --separate-stderr "$backport" check --json --source tree
	expect 0
	same "$(jq -r '.fixes[] | select(.disabled) | .id + "=" + .state' <<<"$output" | xargs)" \
		'fs-trace-counter=needed ib-wr-container=conflict'
	echo 'disable = ib-wr' >settings
	run "$backport" check --source tree
	expect 2 "no fix 'ib-wr'" ib-wr-container
}

@test "trying the fixes that are turned off leaves every file as it was" {
	local before
	before=$(fingerprint tree)
	printf 'disable\t%s\n' "$(basename -a "$top"/patches/*/ | xargs)" >settings
	"$top/scripts/fixes/apply-fixes" "$PWD"
	same "$(awk '$2 == "needed" { print $1 }' disabled | sort | paste -sd ,)" "$(needed_fixes debian-6.12)"
	same "$(fingerprint tree)" "$before"
	same "$(cat changes variants)" ''
}

@test "the exported mails pass checkpatch, apply in order, and leave nothing needed" {
	make -s -C "$top" export-patches "SOURCE=$PWD/tree" "DIST=$PWD/my mails"
	for mail in 'my mails'/patches/*; do
		"$(kernel_fact debian-6.12 tree)/scripts/checkpatch.pl" --no-tree --no-signoff --terse --ignore TABSTOP - <"$mail"
		run ! grep -E '^(From|Signed-off-by|Upstream-status):' "$mail"
		(cd tree && git apply "../$mail")
	done
	run states tree
	expect 0 fs-trace-counter=present ib-wr-container=present
	expect_no needed
}
