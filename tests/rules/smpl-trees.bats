#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The Coccinelle rules by themselves, on mlx5 and every RDMA user of four kernels.

load ../lib/helpers
load ../lib/rules
load ../lib/smpl

@test "no rule reports more in a file than the true findings that tests/rules/findings lists" {
	cd "$BATS_TEST_TMPDIR"
	for series in 5.10 6.1 6.12 7.3; do
		for rule in $rule_names; do
			for folder in drivers fs net; do
				(cd "$(kernel_fact "debian-$series" users)" &&
					smpl "$top/scripts/coccinelle/$rule.cocci" report --timeout 120 --dir "$folder" 2>&1)
			done >output
			# Anything but a report is a file that spatch gave up on.
			run ! grep -v ': WARNING: ' output
			cut -d : -f 1 output | sort | uniq -c | sed "s/\$/ $rule $series/" >>found
		done
	done
	sed 's/^ */# /' found >&3
	run awk 'NR == FNR { if ($5 == "true") for (n = split($1, in_series, ","); n; n--) most[$3, $2, in_series[n]] = $4; next }
		$1 > most[$2, $3, $4] + 0' "$top/tests/rules/findings" found
	same "$output" ''
	grep -qF 'hns_roce_hw_v1.c wr-container 5.10' found
}

@test "at least three quarters of the real container sites are caught once they are bare" {
	cp -R "$headers" "$BATS_TEST_TMPDIR/tree"
	run python3 "$top/tests/rules/mutate.py" --smpl "$BATS_TEST_TMPDIR/tree"
	expect 0
	caught=$(grep -c ^caught <<<"$output")
	{ echo "$caught of ${#lines[@]} caught" && grep ^missed <<<"$output"; } | sed 's/^/# /' >&3
	[ "${#lines[@]}" -ge 35 ]
	[ $((4 * caught)) -ge $((3 * ${#lines[@]})) ]
}
