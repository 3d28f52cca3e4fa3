#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The lab's own verdicts: each way for a run to go wrong must show in its status.

load ../lib/helpers

# guest SCRIPT [OPTION]...
guest() {
	printf %s "$1" >"$BATS_TEST_TMPDIR/my script"
	run --separate-stderr "$top/tests/lab/run" "${@:2}" "$BATS_TEST_TMPDIR/my script"
}

@test "wrong usage exits 2" {
	for options in '--kernel none' '--without none' '--without ../ci' '--link other' '--pcap file' '--cpus 9' '--drivers other' \
		'--ipoib other' '--ipoib enhanced --link eth' '--function other' '--patches /none' '--patches / --drivers stock' \
		'--drivers stock --without ib-inline-hdr' '--timeout 0' --frobnicate '--fault none'; do
		# shellcheck disable=SC2086
		guest true $options
		expect 2
	done
}

@test "the script's output and status come back, however it was saved" {
	guest $'\xef\xbb\xbfecho out\r\necho err >&2\r\nmlx5-backport --version\r\nexit 42\r\n'
	expect 42
	same "$output" $'out\nerr\n'"$("$backport" --version)"
}

@test "a kernel report fails a script that passed" {
	guest '. /lab/lib.sh; probe bare-write' --drivers stock
	expect 1 'BUG: KASAN: stack-out-of-bounds'
}

@test "so does an object that the driver leaks" {
	guest true --fault 'fail-command port=1 command=DEALLOC_XRCD'
	expect 1 'port 1: leak: XRCD'
}

@test "so does a missed deadline, or a guest that dies" {
	guest 'sleep 600' --timeout 5
	expect 124 deadline
	guest '/usr/bin/python3 -c "import ctypes; ctypes.CDLL(None).reboot(0x1234567)"'
	expect 125 'stopped before'
}

@test "a guest is told its TSC's frequency, and finds it right" {
	# With ACPI the kernel measures the TSC against the HPET, and reports a result that is within 1%.
	guest '. /lab/lib.sh; grep -o tsc_early_khz /proc/cmdline
		within 30 logged "Refined TSC"
		cat /sys/devices/system/clocksource/clocksource0/current_clocksource' --append acpi=force
	expect 0
	same "$output" $'tsc_early_khz\ntsc'
}

@test "the frames on the cable can be read with tcpdump" {
	guest 'lab-eth; ping -q -c 3 -i 0.2 -s 777 fd00::2' --link eth --pcap "$BATS_TEST_TMPDIR/my frames"
	expect 0
	run chroot "$("$top/ci/root" trixie guest)" tcpdump -Z root -nvr - <"$BATS_TEST_TMPDIR/my frames"
	same "$(grep -c 'fd00::2 > fd00::1: .icmp6 sum ok. ICMP6, echo reply' <<<"$output")" 3
}

@test "without a script it is a shell" {
	run "$top/tests/lab/run" < <(
		for _ in $(seq 120); do
			sleep 1
			echo 'echo "$((6 * 7)) ports: $(ls /sys/class/infiniband | xargs)"; exit 3' || break
		done
	)
	expect 3 '42 ports: mlx5_0 mlx5_1'
}

@test "a suite that passes fewer tests than its header says fails" {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$top"/{ci,compat,dkms.conf,importers,ipoib,mlx5_core,mlx5_ib,packaging,patches,scripts,tests,tools,ulp} .
	for least in 5 6; do
		printf '%s\n' '# Kernels: debian-6.1' '# Lab: --drivers stock' "# Count: $least" \
			'echo COUNT: 2; echo COUNT: 3' >"tests/guest/at-least-$least.case"
	done
	KERNEL=debian-6.1 CASE='at-least-*' run tests/lab/cases
	expect 1 'ok 1 at-least-5' 'it counted 5, and must reach 6' 'not ok 2 at-least-6' '1 passed, 1 failed'
}
