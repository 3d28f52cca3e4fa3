#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# diagnose, on what the without-fix cases logged in the lab.

load ../lib/helpers

setup() { cd "$BATS_TEST_TMPDIR" || return; }

log_of() { cat "$top/tests/fixes/$1"/*.log; }

# named [ARGUMENT]: the fixes, and "?" for each unknown report.
named() { "$backport" diagnose --json "${@:--}" | jq -r '[.fixes[].id, (.unknown[] | "?")] | join(" ")'; }

@test "each log names its own fix and nothing else, with lines that are in it" {
	for log in "$top"/tests/fixes/*/*.log; do
		same "$(named "$log")" "$(basename "${log%/*}")"
		run --separate-stderr "$backport" diagnose --json "$log"
		expect 1
		same "$(jq -r '.fixes[0].lines[].text' <<<"$output")" \
			"$(jq -r '.fixes[0].lines[].number' <<<"$output" | while read -r n; do sed -n "${n}s/^[^]]*] *//p" "$log"; done)"
	done
	run "$backport" diagnose - < <(log_of ib-inline-hdr)
	expect 1 'ib-inline-hdr: FORTIFY' 'line 2: memcpy: detected' 'On this host' 'mlx5-backport install'
}

@test "property: however it is pasted, the same fix is named" {
	seed=0
	for log in "$top"/tests/fixes/*/*.log; do
		for _ in {1..5}; do
			seed=$((seed + 1))
			/usr/bin/python3 "$top/tests/lib/paste.py" "$seed" "$log" >pasted
			same "$(named pasted) $seed" "$(basename "${log%/*}") $seed"
		done
	done
}

@test "compressed logs, also twice over, with CR line ends or an odd name" {
	for packer in gzip xz bzip2 zstd 'gzip | xz' "tr '\n' '\r'" 'iconv -t UTF-16 | gzip'; do
		log_of fs-trace-counter | sh -c "$packer" >'./-my $(log)'
		same "$(named -- '-my $(log)') $(named <'./-my $(log)')" 'fs-trace-counter fs-trace-counter'
	done
}

@test "several faults in one log are each named and counted, also in a storm" {
	same "$(cat "$top"/tests/fixes/*/*.log | named)" \
		"$(cd "$top/patches" && dirname -- */signature | xargs)"
	one=$(log_of ib-inline-hdr)
	for _ in {1..400}; do echo "$one"; done | cat - <(log_of fs-trace-counter) >storm
	same "$("$backport" diagnose --json storm | jq -c '[.fixes[].count]')" '[400,1]'
}

@test "the same words about other code are no match" {
	others='s/mlx5/bnxt/g; s/ipoib/ether/g; s/tx_head/next_to_use/g'
	for log in "$top"/tests/fixes/*/*.log; do
		same "$(sed "/Modules linked in/!{$others}" "$log" | named)" ''
	done
	same "$(log_of ib-inline-hdr | sed 's|infiniband/hw/mlx5/wr|net/ethernet/mellanox/mlx5/core/en_tx|' | named)" '?'
	same "$(log_of fs-trace-counter | sed 's/mlx5_fc_id/mlx5_fc_query/' | named)" '?'
	same "$(log_of fs-trace-counter | sed 's/trace_event_raw_event_mlx5_fs_add_rule/mlx5e_stats_flower/' | named)" '?'
	same "$(log_of ib-wr-container | sed 's/stack-out-of-bounds/use-after-free/' | named)" '?'
}

@test "evidence from two reports, or from a stale frame, does not add up" {
	{
		log_of fs-trace-counter | sed 's/trace_event_raw_event_mlx5_fs_add_rule/mlx5e_stats_flower/'
		log_of fs-trace-counter | sed 's/mlx5_fc_id/strlen/'
	} >log
	same "$(named log | tr -d '? ')" ''
	same "$(log_of ib-wr-container | sed 's/.*Call Trace:/&\n ? hb_work+0x10\/0x20 [rtrs_core]/' | named)" ib-wr-container
	same "$(log_of ib-inline-hdr | sed 's/mlx5/bnxt/g; s/ipoib/ether/g; s/.*Call Trace:/&\n ? mlx5_eq_int+0x10\/0x20 [mlx5_core]/' | named)" ''
}

@test "an unknown report says what to send, and its text stays text" {
	log_of fs-trace-counter | sed 's/mlx5_fc_id/mlx5_fc_query/; s/BUG: .*/& "$(id)" \\ \x07\xff/' >log
	run "$backport" diagnose log
	expect 1 'unknown: BUG: ' 'in mlx5_fc_query' 'In a bug report, send'
	same "$("$backport" diagnose --json log | jq -r '.unknown[0].lines[0].text' | grep -cF '"$(id)" \ ')" 1
}

@test "a clean or empty log exits 0, and one that cannot be read exits 2" {
	echo 'mlx5_core 0000:3b:00.0: firmware version: 16.35.2000' >clean
	run "$backport" diagnose clean
	expect 0 'no mlx5 report found'
	run "$backport" diagnose - </dev/null
	expect 0 'the log is empty'
	run "$backport" diagnose absent
	expect 2 'does not exist'
	run "$backport" diagnose .
	expect 2 'is a folder'
	run "$backport" diagnose /bin/sh
	expect 2 'a program or a crash dump'
	run "$backport" diagnose clean clean
	expect 2 'takes one log'
	{ log_of ib-inline-hdr && seq 200000; } | gzip | head -c 100000 >cut.gz
	run "$backport" diagnose cut.gz
	expect 2 'truncated' ib-inline-hdr
}

@test "with no argument it reads the journal, or else dmesg" {
	mkdir bin
	log_of ib-inline-hdr >journal
	log_of ib-wr-container >ring
	printf '#!/bin/sh\ncat %s\n' "$PWD/journal" >bin/journalctl
	printf '#!/bin/sh\ncat %s\n' "$PWD/ring" >bin/dmesg
	chmod +x bin/*
	PATH=$PWD/bin:$PATH
	same "$(named --json)" ib-inline-hdr
	: >journal
	same "$(named --json)" ib-wr-container
	rm ring
	run "$backport" diagnose
	expect 2 'Use sudo'
}
