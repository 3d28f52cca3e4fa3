#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The command line.

load ../lib/helpers

@test "--help names every command, also after a command" {
	run --separate-stderr "$backport" --help
	expect 0 check build install uninstall status
	[ -z "$stderr" ]
	run "$backport" install --help
	expect 0 usage:
}

@test "--version is the version in dkms.conf, also through a link" {
	ln -s "$backport" "$BATS_TEST_TMPDIR/link"
	run "$BATS_TEST_TMPDIR/link" --version
	expect 0
	grep -qxF "PACKAGE_VERSION=\"${output#mlx5-backport }\"" "$top/dkms.conf"
}

@test "wrong usage exits 2 and says what is wrong" {
	local arguments message
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086
		run --separate-stderr "$backport" $arguments
		expect 2 "$message"
		[ -z "$output" ]
	done <<-'EOF'
		|usage:
		frobnicate|no command 'frobnicate'
		check --out x|check does not take '--out'
		check stray|check does not take 'stray'
		check --source|--source needs a value
		check --source --json|--source needs a value
		check --json=1|--json takes no value
		upstream|upstream needs --from
		upstream --from x --state bad|--state takes needed
		pick --from x|either the ids of commits, or --all
		pick --from x --all abcd|either the ids of commits, or --all
		unpick v6.1|not a commit's id
		selftest --peer=-f|not a host's name
		selftest --peer a;b|not a host's name
		selftest --serve --json|takes no other option
		repo|repo needs --out
		repo --out x --kernel a/b|not a kernel release, or a pattern
		repo --out x --url builder/mlx5|must start with http://
		repo --out x --url http://a/$(id)|must be escaped
		repo --out x --prune 0|from 1 to 999
		reload --timeout soon|takes the seconds
		reload --stock=yes|takes no value
		build --jobs 0|from 1 to 999
		build --kernel ../../etc|not a kernel release
		status --kernel=$(id)|not a kernel release
		status --kernel 0.0-none|no kernel 0.0-none
	EOF
}

@test "every fix has its description, signature, edits and test" {
	local dir key
	for dir in "$top"/patches/*/; do
		for key in Summary Trigger Symptom Cause Fix Affected Upstream-status Shown Test; do
			grep -q "^$key: ." "$dir/description"
		done
		grep -qxE 'Severity: (crash|hang|wrong data|lost function|warning)' "$dir/description"
		[ -s "$dir/signature" ] || grep -qx 'Log: none' "$dir/description"
		[ -d "$top/$(sed -n 's/^Test: //p' "$dir/description")" ]
		compgen -G "$dir/*.edit" >/dev/null
	done
}
