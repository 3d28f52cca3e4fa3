#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The lab on a source that it has never seen: Debian's 6.1, edited to have an old fault.

load ../lib/helpers

@test "a fault of the source's own fails without its fix and passes with it, and so does one that is put back" {
	tree=$BATS_TEST_TMPDIR/linux
	mkdir "$tree"
	tar -I 'xz -T0' -xf "$(kernel_fact debian-6.1 tarball)" -C "$tree" --strip-components=1
	"$top/tests/fixes/ib-inline-hdr/put-back" "$tree"

	run env -u KERNEL make -s -C "$top" test-guest "SOURCE=$tree" CASE='cq-wrong-qp ib-inline-hdr ipoib-timeout-work'
	expect 0 '4 passed, 0 failed, 2 skipped' 'nothing was put back' 'the fault was put back'

	run "$top/tests/lab/run" --source "$tree" --drivers stock "$top/tests/fixes/ib-inline-hdr/without-fix.case"
	expect 1 'field-spanning write'
	expect_no 'building Linux'
}
