# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the cases of the command selftest, in the guest.

# selftest RESULT [OPTION]...: it must end so. Its report is left in /tmp/report.
selftest() {
	wanted=$1 status=0
	shift
	mlx5-backport selftest --json "$@" >/tmp/report || status=$?
	[ "$wanted" = pass ] && wanted='0 pass' || wanted="1 $wanted"
	[ "$status $(jq -r .result /tmp/report)" = "$wanted" ] || fail "selftest $* exited with $status: $(cat /tmp/report)"
}

# checks_that RESULT: their names, with the card's number before those of a card.
checks_that() {
	jq -r --arg result "$1" '[.checks[], (.cards | to_entries[] | .key as $card | .value.checks[] | .name = "\($card):\(.name)") |
		select(.result == $result).name] | join(" ")' /tmp/report
}

# only RESULT CHECKS [REASON]: just those checks of the last report ended so, one of them for that reason.
only() {
	[ "$(checks_that "$1")" = "$2" ] || fail "the checks that should $1 are '$2': $(cat /tmp/report)"
	grep -qE "\"$1\", \"reason\": \".*${3-}" /tmp/report || [ -z "$2" ] || fail "no reason has '$3': $(cat /tmp/report)"
}

serve_on_peer() {
	ip netns exec far mlx5-backport selftest --serve >/tmp/served 2>&1 &
	within 20 grep -q Serving /tmp/served
}
