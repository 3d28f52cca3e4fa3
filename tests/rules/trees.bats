#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The rules on mlx5 and every RDMA user of four kernels. Each finding there has
# been read, and tests/rules/findings has the verdict.

load ../lib/helpers
load ../lib/rules

@test "each tree gives the findings that have been read, and no other" {
	for series in 5.10 6.1 6.12 7.3; do
		cd "$(kernel_fact "debian-$series" users)"
		# shellcheck disable=SC2046
		run --separate-stderr "$backport" scan --json $(users)
		expect 1
		echo "# $series: $(tail -n 1 <<<"$stderr")" >&3
		same "$(jq -r '.findings[] | .rule + " " + .file' <<<"$output" | sort | uniq -c | awk '{ print $2, $3, $1 }')" \
			"$(awk -v series="$series" '!/^#/ && index("," $1 ",", "," series ",") { print $2, $3, $4 }' \
				"$top/tests/rules/findings" | sort)"
		same "$(jq -c .not_checked <<<"$output")" '[]'
	done
}

@test "at least 95% of the real container sites are caught once they are bare" {
	cp -R "$headers" "$BATS_TEST_TMPDIR/tree"
	run python3 "$top/tests/rules/mutate.py" "$BATS_TEST_TMPDIR/tree"
	expect 0
	caught=$(grep -c ^caught <<<"$output")
	{ echo "$caught of ${#lines[@]} caught" && grep ^missed <<<"$output"; } | sed 's/^/# /' >&3
	[ "${#lines[@]}" -ge 35 ]
	[ $((100 * caught)) -ge $((95 * ${#lines[@]})) ]
}
