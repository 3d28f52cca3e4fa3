#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The real drivers: "make install" on a Debian that has only apt and make.

load ../lib/helpers
load ../lib/roots

suite=$(kernel_fact "$KERNEL" suite)

inside() { "$top/tests/lib/enter" ${network:+--network} "$root" "$host" "$@"; }
apt_in() { network=yes inside env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >/dev/null; }

setup_file() {
	root=$("$top/ci/root" "$suite" bare)
	export root
}
setup() { host=$BATS_FILE_TMPDIR/host; }

@test "make install fetches, builds, checks the ABI and installs" {
	apt_in update
	# With no KERNEL, the default kernel is taken: this machine's has no headers.
	choice=KERNEL=$release
	if inside apt-cache depends linux-headers-amd64 | grep -qF "linux-headers-$release"; then
		choice=
	fi
	# A host has its kernel's image; make install never installs one.
	# shellcheck disable=SC2046
	apt_in install -y --no-install-recommends $(kernel_fact "$KERNEL" packages | tail -n +2)
	module_state >"$BATS_FILE_TMPDIR/before"

	network=yes run inside make -C /checkout install ${choice:+"$choice"}
	expect 0 "fetching linux-source-$(kernel_fact "$KERNEL" series) $(kernel_fact "$KERNEL" version)" \
		'compiled 100 files' 'ABI check passed' "installed mlx5_core, mlx5_ib, ib_ipoib for $release"
	[ -n "$choice" ] || expect 0 "the distribution's default kernel, $release"
	echo "# $(grep -o 'ABI check passed.*' <<<"$output")" >&3

	same "$(versions)" "$all_ours"
	run inside /usr/local/sbin/mlx5-backport status
	expect 0 "$release: installed" fs-trace-counter ib-wr-container
}

@test "every module of the kernel still finds its symbols, with the right versions" {
	same "$(versions)" "$all_ours"
	run inside depmod -n -e -E "$modules/build/Module.symvers" "$release"
	expect 0 updates/dkms/mlx5_core.ko
	expect_no 'needs unknown symbol'
	expect_no 'disagrees about version'
}

@test "NEWER_DRIVER=yes replaces that with the newest source of the series" {
	[ "$KERNEL" = debian-6.1-old ] || skip 'this kernel is the newest'
	newest=$(kernel_fact debian-6.1 version)
	network=yes run inside make -C /checkout install "KERNEL=$release" NEWER_DRIVER=yes
	expect 0 "fetching linux-source-6.1 $newest" 'the newer driver changes'
	same "$(inside modinfo -k "$release" -F mlx5_backport_source mlx5_core mlx5_ib ib_ipoib | uniq)" "$newest"
	run inside depmod -n -e -E "$modules/build/Module.symvers" "$release"
	expect_no 'needs unknown symbol'
	expect_no 'disagrees about version'
}

@test "make uninstall leaves the kernel as it was" {
	same "$(versions)" "$all_ours"
	inside make -C /checkout uninstall
	same "$(module_state | grep '\.ko')" "$(grep '\.ko' "$BATS_FILE_TMPDIR/before")"
	same "$(versions)" "$all_stock"
	run ! inside sh -c 'ls -d /usr/local/sbin/mlx5* /usr/src/mlx5* 2>/dev/null | grep .'
}
