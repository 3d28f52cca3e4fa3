#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# uverbs-trace run, record and show.

load helpers

@test "the cmocka tests pass under ASan and UBSan" {
	run tool_make uverbs-trace check "$cache/lab/tracer-checks"
	expect 0 '[  PASSED  ]'
}

@test "the fuzzer finds nothing in a short, seeded run" {
	rm -rf "$cache/lab/tracer-checks/corpus"
	FUZZ_RUNS=3000 run tool_make uverbs-trace fuzz "$cache/lab/tracer-checks"
	expect 0 'Done 3000 runs'
}

@test "the table is what the kernels declare, and names every method of 7.3" {
	"$here/table" --check
	tree=$(kernel_fact debian-7.3 tree)
	cat "$tree"/drivers/infiniband/{core,hw/mlx5}/*.c | tr -d ' \t\n' |
		grep -oP 'DECLARE_UVERBS_NAMED_METHOD\w*\(\K\w+' | sort -u >declared
	[ "$(wc -l <declared)" -gt 70 ]
	same "$(grep -oP '"\K\w+_METHOD_\w+' "$top/tools/uverbs-trace/table.inc" | sort -u | comm -13 - declared)" ''
}

@test "run names each call, and leaves the program's output alone" {
	with_device client all >plain
	run --separate-stderr with_device uverbs-trace run -- client all
	same "$output" "$(cat plain)"
	expect 0 'UVERBS_OBJECT_DEVICE UVERBS_METHOD_INVOKE_WRITE IB_USER_VERBS_CMD_ALLOC_PD = 0 <0.' \
		'IB_USER_VERBS_EX_CMD_CREATE_FLOW = 32' 'out     UVERBS_ATTR_UHW_OUT {pdn=3}' \
		'new     UVERBS_ATTR_CREATE_CQ_HANDLE 5' 'destroy UVERBS_ATTR_DESTROY_PD_HANDLE' \
		'MLX5_IB_METHOD_DEVX_OTHER MLX5_CMD_OP_QUERY_HCA_CAP = -1 EREMOTEIO' 'status=0x3 syndrome=0x12345678' \
		'out     MLX5_IB_ATTR_STEERING_ANCHOR_FT_ID 7' 'object=0x7777 method=0x11 = 0' 'out     0x22 0x3f8'
	expect_no /sys/class
	run with_device uverbs-trace run --all -- client files
	expect 0 '"/sys/class/net/fake0/mtu"' '"1290\n"'
}

@test "the program's heap is as it would be untraced" {
	set -- open pd write channel cq fire event map 100 calls heap
	with_device client "$@" >plain
	replays "$@"
	expect 0 "$(grep '^heap: ' plain)"
	run with_device uverbs-trace run -o text -- client "$@"
	same "$output" "$(cat plain)"
}

@test "run --json and show --json give the same calls" {
	with_device uverbs-trace run --json -o 'live calls' -- client open pd 40 cq unknown >/dev/null
	record calls open pd 40 cq unknown
	filter='[.[] | select(.call == "ioctl") | [.method, .method_id, .command, [.attributes[] | select(.direction != "in").after]]]'
	same "$(jq -cs "$filter" 'live calls')" "$(query calls "$filter")"
	same "$(query calls "$filter")" "$(jq -c . <<-EOF
		[["UVERBS_METHOD_INVOKE_WRITE", 0, "IB_USER_VERBS_CMD_ALLOC_PD", [{"pd_handle": 1}]],
		 ["UVERBS_METHOD_CQ_CREATE", 0, null, [2, 40, {"cqn": 3}]], [null, 17, null, ["1004000000000000", 4]]]
	EOF
	)"
}

@test "a user's text stays text" {
	record calls open '007' $'a "b"\n\\ é\e[2J'
	same "$(query calls '.[] | select(.call == "process").attributes[0].before | split("\u0000")[2:4] | tojson')" \
		'["007","a \"b\"\n\\ é\u001b[2J"]'
}

@test "a recording is its owner's alone, and lacks what a small input points at" {
	echo old >calls
	chmod 666 calls
	(umask 0 && record calls open unknown)
	same "$(stat -c %a calls) $(ls)" $'600 calls\ncalls.out'
	run ! grep -q SECRET calls
}

@test "a program that crashes or is killed leaves every call" {
	for signal in 11 9; do
		run record calls open 300 calls "$signal" crash
		expect $((128 + signal)) 'client was ended by a signal'
		same "$(query calls '[.[] | select(.call == "ioctl")] | length')" 300
		run uverbs-trace show --all calls
		expect 0 "end by signal $signal"
	done
}

@test "a signal to the command reaches the program, and the recording is whole" {
	run with_device timeout --foreground --preserve-status 1 uverbs-trace record -o calls -- client open pd spin
	expect 143
	run uverbs-trace show calls
	expect 0 ALLOC_PD
}

@test "a descriptor's number may be reused, the tracer's too" {
	record calls open pd closeall pd reuse
	same "$(cat calls.out)" $'PD 1\nPD 2\nplain'
	same "$(query calls '[.[].call] | join(" ")')" 'host process open ioctl ioctl end'
}

@test "it follows shells, an empty environment and a background job" {
	run with_device uverbs-trace record -o calls -- sh -c \
		'(sleep 0.2; client open pd) & env -i "LD_PRELOAD=$1/fake-driver.so" "$1/client" open pd; exit 7' sh "$fakes"
	expect 7
	same "$(query calls '[.[] | select(.command).pid] | unique | length')" 2
}

@test "memory does not grow with the calls" {
	for count in 1000 30000; do
		record calls open "$count" calls memory 2>"record.$count"
		/usr/bin/time -f %M -o "show.$count" uverbs-trace show calls >/dev/null
		without_device uverbs-trace replay calls -- client open "$count" calls memory 2>"replay.$count"
	done
	for mode in record show replay; do
		[ $(($(tr -dc 0-9 <"$mode.30000") - $(tr -dc 0-9 <"$mode.1000"))) -lt 512 ]
	done
}

@test "a full disk is reported, and the program goes on" {
	mkdir small
	run with_device sh -c 'mount -t tmpfs -o size=16k small small &&
		uverbs-trace record -o small/calls -- client open 500 calls pd'
	expect 125 'No space left on device' 'PD 501' 'lacks some calls'
}

@test "it works from a folder with a space, and once installed" {
	cp -R "$built" 'my tools'
	run with_device 'my tools/uverbs-trace' run -- sh -c 'client open pd'
	expect 0 ALLOC_PD
	cp -R "$built" copy
	touch copy/*
	make -s -C "$top/tools/uverbs-trace" "O=$PWD/copy" "DESTDIR=$PWD/a root" install
	run with_device 'a root/usr/local/bin/uverbs-trace' run -- client open pd
	expect 0 ALLOC_PD
	rm 'my tools/libuverbs-trace.so'
	run 'my tools/uverbs-trace' run -- true
	expect 126 'cannot find libuverbs-trace.so'
}

@test "a program that cannot be traced is refused, and the old recording stays" {
	echo old >calls
	printf '#!/bin/busybox sh\n' >script
	printf '#!/no/such/shell\n' >orphan
	cp /bin/true setuid
	chown nobody setuid
	chmod 4755 setuid script orphan
	run uverbs-trace record -o calls -- /bin/busybox true
	expect 126 'statically linked'
	run uverbs-trace record -o calls -- ./script
	expect 126 'statically linked'
	run uverbs-trace record -o calls -- ./setuid
	expect 126 'it is setuid'
	run uverbs-trace record -o calls -- ./orphan
	expect 126 'cannot run ./orphan'
	run -127 uverbs-trace record -o calls -- no-such-program
	expect 127 'cannot find the program'
	run uverbs-trace record -o calls -- ./calls
	expect 126 'not an executable'
	same "$(cat calls) $(echo calls*)" 'old calls'
	run uverbs-trace run -- sh -c '/bin/busybox echo ran'
	expect 0 'not tracing /bin/busybox: it is statically linked' ran
	run uverbs-trace run -- uverbs-trace run -- true
	expect 126 'within another'
}

@test "wrong usage exits 2" {
	for words in '' frob 'run' 'run --frob true' 'record true' 'record -o' 'record -o -- true' 'show' 'show a b' \
		'show --json=1 a' 'show --keep-secrets a' 'diff a' 'diff --json a b' 'replay a' 'replay -- true' 'replay --patience 1.5 a -- true'; do
		# shellcheck disable=SC2086
		run uverbs-trace $words
		expect 2 'uverbs-trace'
		[[ $output == *--help* || $output == usage:* ]]
	done
	run uverbs-trace record -o missing/calls -- true
	expect 2 'cannot write missing/calls'
	run uverbs-trace record -o . -- true
	expect 2 'not a regular file'
	cp /bin/true mine
	run uverbs-trace record -o mine -- ./mine
	expect 2 'the program itself'
	run uverbs-trace show --help
	expect 0 usage:
}

@test "every command says what is wrong with a bad recording" {
	good=$here/recordings/version-1
	: >empty
	head -c 5000 "$good" >short
	head -c -104 "$good" >endless
	gzip <"$good" >packed
	sed 's/$/\r/' "$good" >crlf
	{ head -c 8 "$good" && printf '\3' && tail -c +10 "$good"; } >newer
	{ head -c 3000 "$good" && printf '\252' && tail -c +3002 "$good"; } >changed
	mkfifo pipe
	while read -r file message; do
		run uverbs-trace show "$file"
		expect 2 "$file" "$message"
		run uverbs-trace diff "$good" "$file"
		expect 2 "$file" "$message"
		run uverbs-trace replay "$file" -- touch ran
		expect 2 "$file" "$message"
	done <<-EOF
		empty is empty
		short is truncated
		endless is truncated
		packed is not a recording
		crlf is corrupt
		newer has format 3
		changed fails its checksum
		pipe not a regular file
		missing No such file
	EOF
	[ ! -e ran ]
	run uverbs-trace show short
	expect 2 ALLOC_PD
}

@test "recordings of the first format still open" {
	run without_device uverbs-trace replay "$here/recordings/version-1" -- client all
	expect 0 'flow 4, private 99' 'event 9 for our CQ' 'unknown 1017, handle 9' 'fake0 had MTU 1300'
	same "$(query "$here/recordings/version-1" '[.[].call] | unique | join(" ")')" \
		'end event file host interface ioctl mmap notice open process ready reply send socket write'
}
