#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What a recording must not hold. keys.c has the keys and the old contents of buffers.

load helpers

record_keys() { with_device uverbs-trace record ${option+"$option"} -o "$1" -- keys "${@:2}" >"$1.out"; }

# forms TEXT: a pattern for four letters, as bytes, hex and decimal, in either byte order.
forms() {
	local text
	for text in "$1" "$(rev <<<"$1")"; do
		printf '%s|%s|%d|' "$text" "$(printf %s "$text" | xxd -p)" "0x$(printf %s "$text" | xxd -p)"
	done | sed 's/|$//'
}

# found FILE TEXT: how many lines have it, in the file and in all that show makes of it.
found() {
	{ cat "$1" && uverbs-trace show --all "$1" && uverbs-trace show --all --json "$1"; } >everything &&
		grep -acE "$(forms "$2")" everything
}

keys_in() { grep -aoE 'S3cr[0-9]{4}' "$1" | cut -c 5- | sort -u | xargs; }

@test "no key is in a recording or a trace, though --keep-secrets has them all" {
	for step in devx verbs netlink; do
		record_keys calls "$step"
		same "$step: $(keys_in calls)" "$step: "
		same "$(found calls S3cr)" 0
		with_device uverbs-trace run --all --json -o trace -- keys "$step" >/dev/null
		run -1 grep -E "$(forms S3cr)" trace
		option=--keep-secrets record_keys kept "$step"
		[ "$(found kept S3cr)" -gt 0 ]
		same "$(keys_in kept)" "$(grep -v none kept.out | grep -oP '^key \K\d+' | xargs)"
	done
}

@test "what is known to be no key stays, and show says what is blanked" {
	record_keys calls devx verbs netlink
	grep -aq 'plain command' calls
	run uverbs-trace show calls
	expect 0 'MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN [288: 0a000001 0000000c] (blanked)'
	same "$(query calls '.[] | select(.opcode == "MLX5_CMD_OP_CREATE_QP").attributes | map(.blanked)')" '[[[224,8]],null]'
}

@test "a blanked recording replays, with the same keys or others" {
	set -- devx verbs netlink
	with_device keys "$@" >plain
	record_keys calls "$@"
	same "$(cat calls.out)" "$(cat plain)"
	run without_device uverbs-trace replay calls -- keys "$@"
	expect 0 'state 1' 'plain answer' 'link fake0' 'key 0200: error 2'
	same "$output" "$(cat plain)"
	OTHER_KEYS=1 without_device uverbs-trace replay calls -- keys "$@"
}

@test "diff passes over what either side has blanked, and no more" {
	record_keys calls devx verbs
	option=--keep-secrets record_keys kept devx verbs
	OTHER_KEYS=1 option=--keep-secrets record_keys other devx verbs
	uverbs-trace diff calls kept
	uverbs-trace diff other calls
	run uverbs-trace diff kept other
	expect 1 '@ MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN at byte 84'
	record_keys fewer devx
	run uverbs-trace diff calls fewer
	expect 1 '@ only in the first'
}

@test "a divergence shows no key, and says when blanks may be the cause" {
	record_keys calls verbs
	run without_device uverbs-trace replay calls -- keys devx
	expect 125 diverged
	expect_no --keep-secrets
	record_keys calls buffers
	run without_device uverbs-trace replay calls -- keys verbs
	expect 125 'UVERBS_ATTR_FLOW_ACTION_ESP_KEYMAT [56 zeros] (blanked)'
	export NEEDS_KEY=1
	record_keys calls devx
	run without_device uverbs-trace replay calls -- keys devx
	expect 125 'record with --keep-secrets'
	option=--keep-secrets record_keys calls devx
	without_device uverbs-trace replay calls -- keys devx
}

@test "what buffers and padding held is not recorded, and the program still has it" {
	for FAKE_FAIL in 0 1; do
		export FAKE_FAIL
		with_device keys buffers devx >plain
		record_keys calls buffers devx
		same "$(found calls 0ldB)" 0
		same "$(cat calls.out)" "$(cat plain)"
		run without_device uverbs-trace replay calls -- keys buffers devx
		expect 0 'written PD' '14 old words'
		same "$output" "$(cat plain)"
	done
}

@test "a recording of the first release, with its keys, still shows, diffs and replays" {
	old=$here/recordings/version-1-keys
	set -- devx verbs buffers
	[ "$(found "$old" S3cr)" -gt 0 ]
	[ "$(found "$old" 0ldB)" -gt 0 ]
	run uverbs-trace show "$old"
	expect 0 'UVERBS_ATTR_CREATE_CQ_RESP_CQE 0x42646c30 -> 16'
	record_keys calls "$@"
	uverbs-trace diff "$old" calls
	uverbs-trace diff calls "$old"
	FAKE_CQE=1 record_keys other "$@"
	run uverbs-trace diff "$old" other
	expect 1
	same "$(grep '^@' <<<"$output")" '@ UVERBS_ATTR_CREATE_CQ_RESP_CQE: 16 became 17'
	run without_device uverbs-trace replay "$old" -- keys "$@"
	expect 0
	same "$output" "$(cat calls.out)"
}
