#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What selftest makes of its checks' results. The guest cases selftest* run the checks.

load ../lib/helpers

card=0000:03:00.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p facts/request facts/results/{host,$card}
	echo "$card bound" >facts/cards
	for check in host/{modules,log} "$card"/{driver,ports,health,loopback,counters}; do ends "$check" pass fine; done
}

# ends SUBJECT/CHECK RESULT REASON
ends() { printf '%s\t%s\n' "$2" "$3" >"facts/results/$1.result"; }
report() { run "$top/scripts/report/selftest" "$PWD/facts"; }
json() { echo yes >facts/request/json && { "$top/scripts/report/selftest" "$PWD/facts" || :; } | jq -cr "$1"; }

@test "a check that could not run is named, and a run that shows no card to work is no pass" {
	ends "$card/loopback" skip 'it needs more'
	report
	expect 0 'loopback   not run  it needs more' 'Passed: 6 checks passed, 0 failed and 1 could not run'
	ends "$card/ports" skip no
	report
	expect 1 'Not a pass: no port is configured'
	: >facts/cards
	report
	expect 1 'this host has no card'
	same "$(json '[.result, .cards]')" '["unchecked",[]]'
}

@test "a check that hangs or breaks fails, and one that got no turn does not pass" {
	cd "facts/results/$card"
	rm {ports,health,loopback}.result
	touch {ports,health}.started health.broke
	cd "$OLDPWD"
	report
	expect 1 'ports      FAILED   it did not end in time' 'health     FAILED   it ended with no result' 'loopback   not run'
}

@test "the JSON keeps text as text, and has no address even in a name" {
	printf '%s\n' 'device: rocex0c42a103007a5b1e' 'firmware: 1."\2' >"facts/results/$card/about"
	printf '%s\n' 'fixes: a,b' 'patches: secret.patch' 'picks: none' 'fixes: b,c' 'patches: secret.patch' >facts/results/host/stamps
	ends "$card/ports" fail 'enx0c42a17a5b1e is down'
	same "$(json '[.fixes, .picks, .local_patches, (.cards[0] | .device, .firmware, .link, .checks[1].reason)]')" \
		'[["a","b","c"],[],1,"rocex...","1.\"\\2",null,"enx... is down"]'
	run json .
	expect_no "$card" secret
}
