#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# scan on our own samples. smpl.bats has the SmPL rules alone.

load ../lib/helpers
load ../lib/roots
load ../lib/rules

@test "every FLAGGED line is found by its own rule, and no other line" {
	run --separate-stderr scan "$samples"
	expect 1 ' 0 not; ' ' 2 waived'
	same "$(places <<<"$output")" "$(flagged "$samples"/*.[ch])"
	# Choosing the files for the SmPL rules loses none of their reports. Two are waived.
	same "$(grep '\[coccinelle' <<<"$output" | places | wc -l)" "$(awk '!/^#/ { count += NF - 1 } END { print count - 2 }' "$samples/found-by-smpl")"
	run ! grep -vE '/(wr-[a-z]*\.c:[0-9]+: wr-container|enum-[a-z.-]*:[0-9]+: enum-bit-test|field-span[a-z-]*\.c:[0-9]+: field-span): ' <<<"$output"
}

@test "so it is with Coccinelle 1.3" {
	root=$("$top/ci/root" trixie coccinelle)
	newer() { "$top/tests/lib/enter" "$root" "$host" "$@"; }
	run newer spatch --version
	expect 0 'version 1.3'
	run --separate-stderr newer mlx5-backport scan --kernel-source "$(cached_path "$headers")" /checkout/tests/rules/samples
	expect 1 ' 0 not; '
	same "$(places <<<"$output")" "$(flagged "$samples"/*.[ch])"
}

@test "property: layout changes nothing, and damage never crashes the rules" {
	MLX5_BACKPORT_KERNEL_SOURCE=$headers python3 "$top/tests/rules/properties.py" "$BATS_TEST_TMPDIR"
}
