#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The fast build, and a rebuild from its cache, make the same driver as a plain build.
# KERNEL may name a compiler of ci/compilers, as debian-6.1+gcc-11 does.

load ../lib/helpers
load ../lib/roots

# build NAME OPTION...
build() {
	backport_in build --source "$(cached_path "$(kernel_fact "$KERNEL" tree)")" --out "/share/$1" "${@:2}" \
		>"$host/share/$1.log" 2>&1 || { cat "$host/share/$1.log" && return 1; }
}

setup_file() {
	mkdir -p "$host/share"
	# BTF takes long, so one series stands for all that keep it.
	[ "$KERNEL" = debian-6.12 ] || inside rm -f "$modules/build/vmlinux"
	# shellcheck disable=SC2046
	[[ $KERNEL != *+* ]] || inside /checkout/tests/lib/own-crcs "$release" \
		"$(cached_path "$(kernel_fact "$KERNEL" tree)")" $(make_arguments)
	build plain --plain
	inside test ! -e /var/cache/mlx5-backport
	build fast
}

setup() { host=$BATS_FILE_TMPDIR/host; }

@test "the same symbols, imports, CRCs, strings, parameters and aliases, and code size within 0.5%" {
	run ! grep 'plain way' "$host/share/fast.log"
	for module in mlx5_core mlx5_ib ib_ipoib; do
		inside test -s "/var/cache/mlx5-backport/last-build/objects/$module.precompiled"
	done
	same "$(ls "$host/share/fast")" "$(ls "$host/share/plain")"
	for file in "$host"/share/plain/*.ko; do
		run "$top/tests/lib/compare-modules" "$file" "$host/share/fast/${file##*/}"
		expect 0
		echo "# $output" >&3
	done
}

@test "turning a fix off changes the driver, and turning it on again changes it back" {
	inside_sh 'mkdir -p /etc/mlx5-backport; echo "disable = fs-failed-rule" >/etc/mlx5-backport/settings.conf'
	build off
	run "$top/tests/lib/compare-modules" "$host"/share/{plain,off}/mlx5_core.ko
	expect 1 'information: < mlx5_backport_fixes='
	code() { objcopy -O binary -j .text "$host/share/$1/mlx5_core.ko" /dev/stdout | cksum; }
	[ "$(code off)" != "$(code fast)" ]

	inside rm /etc/mlx5-backport/settings.conf
	build on
	"$top/tests/lib/compare-modules" "$host"/share/{plain,on}/mlx5_core.ko
	run ! grep 'compiled 25 files' "$host"/share/{off,on}.log
}
