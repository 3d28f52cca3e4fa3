#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Source is proven to be the kernel's, or nothing is installed.

load ../lib/helpers
load ../lib/roots
load ../lib/packages
load ../lib/hosts

setup_file() { prepare_stand_in; }

setup() {
	fresh_host
	tree=$host/share/source
}

proof() { status_of '.kernels[0].proof'; }
voucher() { grep -oP 'vouch = \w+' <<<"$output"; }

# bats test_tags=quick
@test "with no evidence, install, package and DKMS refuse and say what to do; build does not" {
	rm -r "$tree/debian"
	use_settings 'source = /share/source'
	before=$(host_state)
	for command in install package; do
		run backport_in "$command"
		expect 1 'no source is proven' 'differs from the stock one' 'apt-get install linux-source' 'vouch = '
	done
	same "$(host_state)" "$before"
	inside dkms add /checkout
	run ! dkms_in install
	inside_sh 'grep -rq "no source is proven" /var/lib/dkms/mlx5-backport --include=make.log'
	same "$(versions)" "$all_stock"
	run backport_in build --out /share/out
	expect 0 'An install would have to prove it'
}

@test "an in-place upgrade is built from its own source, not from what was kept of a bare tree" {
	rm -r "$tree/debian"
	mark_source "$tree" old
	build_stock_from /share/source
	install_stand_in
	same "$(marked)" old

	mark_source "$tree" mended
	replace_kernel "$first_version+deb2"
	give_source_package "$tree" "$first_version+deb2"
	kernel_hooks
	same "$(marked) $(versions)" "mended $all_ours"
	same "$(proof)" package
}

@test "without the new source, such an upgrade runs its stock driver" {
	rm -r "$tree/debian"
	mark_source "$tree" old
	build_stock_from /share/source
	install_stand_in
	mark_source "$tree" mended
	replace_kernel "$first_version+deb2"
	build_stock_from /share/source
	run kernel_hooks
	expect 0 'no source is proven'
	same "$(marked) $(versions)" "mended $all_stock"
	run backport_in status
	expect 1 'no source is proven'
}

# bats test_tags=quick
@test "a self-built kernel gets its own tree's driver, not that of the installed source package" {
	unpackaged
	give_source_package "$tree" "$first_version"
	mark_source "$tree" private
	build_stock_from /share/source
	run backport_in install
	expect 1 'linux-source' 'differs from the stock one'

	inside cp -R /share/source "/usr/src/linux-$release"
	backport_in install
	same "$(marked) $(proof)" 'private code'
	run backport_in install
	expect 0
	expect_no 'building it unpatched'
}

@test "each module is compared, and one changed constant or call is enough" {
	unpackaged
	printf '%s\n' 'int probe(void);' 'int probe(void) { msleep(1); return 1; }' | sed '1i #include <linux/delay.h>' >>"$tree/$ipoib/stand-in.c"
	build_stock_from /share/source
	cp "$tree/$ipoib/stand-in.c" "$BATS_TEST_TMPDIR"
	for edit in 's/return 1/return 2/' 's/msleep(/msleep_interruptible(/'; do
		sed "$edit" "$BATS_TEST_TMPDIR/stand-in.c" >"$tree/$ipoib/stand-in.c"
		run install_stand_in
		expect 1 'its ib_ipoib differs'
	done
	cp "$BATS_TEST_TMPDIR/stand-in.c" "$tree/$ipoib"
	install_stand_in
}

@test "srcversion proves a source whose code another compiler made, and refutes a changed one" {
	unpackaged
	set_config MODULE_SRCVERSION_ALL y
	build_stock_from /share/source KCFLAGS=-fno-omit-frame-pointer
	install_stand_in
	same "$(proof)" srcversion
	mark_source "$tree" other
	run install_stand_in
	expect 1 'srcversion of the stock mlx5_core'
}

@test "a tree's changelog is no evidence while it is unreleased, or its patches are not applied" {
	sed -i s/unstable/UNRELEASED/ "$tree/debian/changelog"
	run install_stand_in
	expect 1 'no source is proven'
	name_revision "$tree" "$first_version"
	mkdir "$tree/debian/patches"
	echo one.patch >"$tree/debian/patches/series"
	run install_stand_in
	expect 1 'no source is proven'
}

@test "the source package's tarball is no evidence once it has been overwritten" {
	give_source_package "$tree" "$first_version"
	mark_source "$tree" other
	inside_sh 'tar -I "xz -0" -C /share -cf /usr/src/linux-source-*.tar.xz source'
	run backport_in install
	expect 1 'no source is proven'
}

@test "vouching is for one source and one kernel, and status shows it and its lapse" {
	rm -r "$tree/debian"
	use_settings 'source = /share/source'
	run backport_in install
	vouch=$(voucher)
	use_settings 'source = /share/source' "$vouch"
	backport_in install
	run backport_in status
	expect 0 'not proven' 'vouched for it'

	cp "$tree/$core/main.c" "$BATS_TEST_TMPDIR"
	mark_source "$tree" other
	run backport_in status
	expect 1 'vouching for it has lapsed'
	run install_stand_in
	expect 1 'lapses when either changes'
	cp "$BATS_TEST_TMPDIR/main.c" "$tree/$core"
	backport_in status

	use_settings 'source = /share/source'
	run backport_in status
	expect 1 'no longer vouch'

	use_settings 'source = /share/source' "$vouch"
	replace_kernel
	run backport_in status
	expect 1 'vouching for their source has lapsed'
	kernel_hooks
	same "$(versions)" "$all_stock"
	run backport_in status
	expect 1 'lapses when either changes'
}

@test "headers of another build of the kernel are refused by the CRCs that they give" {
	inside grep -q CONFIG_MODVERSIONS=y "$modules/build/.config" || skip 'the kernel has no CRCs'
	inside sed -i 's/^0x[0-9a-f]*\(\t__x86_return_thunk\t\)/0x12345678\1/' "$modules/build/Module.symvers"
	run install_stand_in
	expect 1 'the CRC of __x86_return_thunk differs'
}

@test "a setting for a release that lacks its flavour is an error" {
	use_settings "source.${release%-*} = /share/source"
	run backport_in check
	expect 2 'names no kernel' "source.$release"
}
