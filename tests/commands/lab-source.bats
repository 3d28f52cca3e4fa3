#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The lab on the user's source, short of a guest: its cache, and which cases apply. The
# drivers are Debian's, under a stand-in for kbuild. tests/lab/source.bats has the real one.

load ../lib/helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	tree="it's a \$tree"
	copy_tree debian-6.1 "$PWD/$tree"
	mkdir -p "$tree"/{init,scripts,arch/x86}
	touch "$tree"/{Kconfig,init/main.c,arch/x86/Makefile}
	cp "$top/tests/lib/stand-in/Makefile.kernel" "$tree/Makefile"
	# As after a source package's diff, this cannot be run.
	printf '%s\n' '#!/bin/sh' 'grep -vE "^CONFIG_(${UNKNOWN-})="' >"$tree/scripts/configure"
	export MLX5_BACKPORT_CACHE=$PWD/cache BUILDS=$PWD/builds
	unset KERNEL SOURCE COMPILER CASE LOGS
}

kernel() { "$top/ci/kasan-source" "$@"; }
builds() { xargs <builds; }

@test "a source is built once for its content, wherever it is, and is not written to" {
	before=$(fingerprint "$tree")
	first=$(kernel "$tree")
	same "$(fingerprint "$tree")" "$before"
	mv -- "$tree" -other
	mkdir ./-other/.git
	touch ./-other/{.git/HEAD,init/main.o,Kconfig}
	same "$(kernel -other) $(builds)" "$first afresh"

	echo '/* changed */' >>./-other/init/main.c
	touch -r "$first/source/Makefile" ./-other/init/main.c
	[ "$(kernel -other)" != "$first" ]
	tar -czf 'a:tarball' --force-local ./-other
	packed=$(kernel a:tarball)
	cmp "$packed/source/$ib/wr.c" "./-other/$ib/wr.c"
	same "$(kernel a:tarball) $(builds)" "$packed afresh afresh afresh"
	[ -e "$first/vmlinuz" ]
}

@test "a build that fails says so, and the next try keeps its objects" {
	UNKNOWN=KASAN run kernel "$tree"
	expect 1 'does not take CONFIG_KASAN' ci/kasan/source.config
	BROKEN=yes run kernel "$tree"
	expect 1 'does not build' 'next try goes on'
	UNKNOWN=NET_VRF run kernel "$tree"
	expect 0 'does not take: NET_VRF'
	same "$(builds)" 'afresh again'
	same "$(find cache -name '.source-*')" ''
}

@test "what is no kernel source is refused with the cause, and leaves nothing behind" {
	refused() {
		run "$top/tests/lab/run" "${@:2}" /dev/null
		expect 2 "$1"
	}
	tar -cf whole.tar "$tree"
	head -c 3000000 whole.tar >cut.tar
	tar -cf part.tar "$tree/include"
	cp whole.tar two.tar
	tar -rf two.tar --transform 's/^it/other/' "$tree/init"
	: >empty
	refused 'there is no source' --source absent
	refused 'is empty' --source empty
	refused 'it has no Makefile' --source "$tree/include"
	refused 'it has no Makefile' --source part.tar
	refused 'not a whole tarball' --source cut.tar
	refused 'not a whole tarball' --source "$top/README.md"
	refused 'more than one kernel' --source two.tar
	refused "no compiler 'gcc-99'" --source "$tree" --compiler gcc-99
	refused 'special character' --source "$tree" --compiler 'gcc;date'
	refused 'not both' --source "$tree" --kernel kasan-6.1
	refused 'is for a kernel from --source' --compiler gcc
	refused "does not take ''" --source ''
	CASE=none SOURCE=$tree run "$top/tests/lab/cases"
	expect 1 'no case none'
	same "$(find cache -mindepth 2 ! -name '*.lock')" ''
}

@test "each case that cannot run is named with its reason, and a run of only those fails" {
	sed -i 's/ipoib_set_mode/ipoib_renamed/; s/rtnl_trylock/rtnl_other/' "$tree/$ipoib"/*.[ch]
	UNKNOWN='NET_VRF|MLX5_CORE_EN' SOURCE=$tree \
		CASE='ipoib-vrf ipoib-mode-lock/with-fix ipoib-timeout-work/with-fix ib-inline-hdr/with-fix eth trace newer-driver' \
		run "$top/tests/lab/cases"
	expect 1 1..8 '0 passed, 0 failed, 8 skipped' 'nothing was shown' \
		'ipoib-vrf/without-fix # SKIP the kernel has no CONFIG_NET_VRF' \
		'ipoib-mode-lock/with-fix # SKIP the fix does not fit the source: ' \
		'ipoib-timeout-work/with-fix # SKIP this source does not have the faulty code' \
		"ib-inline-hdr/with-fix # SKIP the source has no 'field-spanning write' in include/linux/fortify-string.h" \
		'eth # SKIP the kernel has no CONFIG_MLX5_CORE_EN' \
		"trace # SKIP it is for Debian's own binaries" 'newer-driver # SKIP it is for a kernel with a newer driver'
}

@test "a fault is put back only where the source lacks it, and only if that works" {
	bring() { sh -c 'top=$0; . "$top/tests/lab/lib.sh"; bring_fault "$1" "$2" "$(fix_states "$1")"' "$top" "$tree" "$1"; }
	bring rtrs-sge-scope
	same "$(state_of "$tree" rtrs-sge-scope)" needed
	before=$(cksum "$tree/$rtrs"/*.c)
	bring rtrs-sge-scope
	same "$(cksum "$tree/$rtrs"/*.c)" "$before"

	sed -i 's/^\tsq->cc = 0;$/\tsq->cc  = 0;/' "$tree/$core/en/reporter_tx.c"
	run bring en-tx-dma-fifo
	expect 1 'in a form that the lab cannot take out'
}

@test "RHEL's source gets the options that it cannot build without, and no other source does" {
	config() { cat "$(kernel "$tree")/linux/.config"; }
	run config
	expect 0 CONFIG_EXT2_FS=y
	expect_no CONFIG_RHEL_DIFFERENCES
	echo 'RHEL_MAJOR = 9' >"$tree/Makefile.rhelver"
	run config
	expect 0 CONFIG_RHEL_DIFFERENCES=y CONFIG_EXT4_FS=y
	expect_no CONFIG_EXT2_FS=y
	expect_no CONFIG_RANDOMIZE_BASE
	expect_no 'does not take'
	echo 'RHEL_MAJOR = 8' >"$tree/Makefile.rhelver"
	run config
	expect 0 CONFIG_RHEL_DIFFERENCES=y CONFIG_RANDOMIZE_BASE=y
}

@test "a case with a misspelt header stops the run" {
	mkdir copy
	cp -R "$top"/{ci,tests} copy
	misspelt() {
		sed "$1" "$top/tests/guest/eth.case" >copy/tests/guest/eth.case
		CASE=none run copy/tests/lab/cases
		expect 1 "$2"
	}
	misspelt '' 'no case none'
	misspelt 's/^# Lab:/# Labs:/' "does not know: '# Labs: --link eth'"
	misspelt '/^# Pairs/d; s/^# Kernels:/# Kernels/' 'does not say where it runs'
	misspelt 's/debian-7.3/debain-7.3/' "'debain-7.3', which is no kernel"
}
