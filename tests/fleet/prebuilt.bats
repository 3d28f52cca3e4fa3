#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# "mlx5-backport package": made in one root, and installed in another that has no
# headers, source, compiler or DKMS.

load ../lib/helpers
load ../lib/roots
load ../lib/firmware
load ../lib/packages
load ../lib/hosts
load chroot

package=mlx5-backport-modules-$release
builder=$BATS_FILE_TMPDIR/builder

setup_file() {
	prepare_packaged
	cp -a "$host" "$builder"
	cp -a "$host" "$BATS_FILE_TMPDIR/plain"
	host=$builder
	apt_install openssl
	arrive image headers
	for key in fleet other; do
		openssl req -new -x509 -newkey rsa:2048 -nodes -subj "/CN=$key key" -keyout "$host/share/$key.key" \
			-out "$host/share/$key.pem" 2>/dev/null
	done
	chmod -R a+rwX "$host/share"
	inside env -C / setpriv --reuid 65534 --regid 65534 --clear-groups mlx5-backport package --kernel "$release" \
		--source /share/source --key /share/fleet.key --certificate /share/fleet.pem --out '/share/my packages'

	host=$BATS_FILE_TMPDIR/plain
	inside_sh 'dpkg -i /share/image/*; dpkg --purge --force-depends dkms make gcc; rm -r /share/source* /usr/bin/*gcc*' &>/dev/null
	give "$builder/share/my packages/$package"_*.deb ours.deb
	give "$builder/share/my packages/$package"-dbg_*.deb debug.deb
}
setup() { start_from "$BATS_FILE_TMPDIR/plain"; }

install_ours() { in_root 'dpkg -i /share/ours.deb'; }

# bats test_tags=quick
@test "it installs signed modules with no compiler, and its removal leaves nothing" {
	inside update-initramfs -c -k "$release"
	install_ours
	same "$(versions)" "$all_ours"
	same "$(in_initramfs)" "$ours"
	same "$(inside modinfo -k "$release" -F signer mlx5_core mlx5_ib ib_ipoib | sort -u)" 'fleet key'
	run status
	expect 0 "$release: installed" 'fixed in the installed modules'
	in_root "dpkg --purge $package"
	same "$(in_initramfs)" stock
	same "$(leftovers)$(kernel_changes)" ''
}

# bats test_tags=quick
@test "the second package has the symbols, which the first lacks, and lintian finds no error" {
	in_root 'dpkg -i /share/ours.deb /share/debug.deb'
	module=$modules/updates/mlx5-backport/mlx5_core.ko
	run inside readelf -S "$module"
	expect_no .debug_info
	id=$(inside readelf -n "$module" | sed -n 's|.*Build ID: \(..\)|\1/|p')
	run inside readelf -S "/usr/lib/debug/.build-id/$id.debug"
	expect 0 .debug_info
	lintian --allow-root --fail-on error "$host"/share/{ours,debug}.deb
}

@test "under lockdown it is refused until the key is enrolled" {
	lock_down
	run install_ours
	expect 0 'does not trust the key' 'mokutil --import' 'keeps the stock driver'
	same "$(versions)" "$all_stock"
	enrol MokListRT "$builder/share/fleet.pem"
	inside /usr/bin/mlx5-backport autoinstall
	same "$(versions)" "$all_ours"
}

@test "an update of the kernel under the same release name takes our modules out" {
	install_ours
	inside_sh 'for deb in /share/image/*; do
		dpkg-deb -R $deb /tmp/deb
		version=$(dpkg-deb -f $deb Version)
		sed -i "s/$version/$version+deb13u1/g" /tmp/deb/DEBIAN/control
		find /tmp/deb -type f -name "vmlinuz*" -exec sh -c "echo more >>\$0" {} \;
		dpkg-deb -Znone -b /tmp/deb $deb; rm -r /tmp/deb; done'
	run arrive image
	expect 0 'was built for version'
	same "$(versions)" "$all_stock"
	same "$(in_initramfs)" stock
	run status
	expect 1 'Make a package for that version'
}

@test "a package for a kernel that has no package version fits only that build of it" {
	rm -r "$host"
	start_from "$builder"
	unpackaged
	build_stock_from /share/source
	backport_in package --source /share/source --out /share/own
	inside_sh 'dpkg -i --force-depends /share/own/*-${K}_*.deb'
	same "$(versions)" "$all_ours"
	mark_source "$host/share/source" private
	build_stock_from /share/source
	run inside /usr/bin/mlx5-backport autoinstall
	expect 1 'another build of' 'a different mlx5_core'
	same "$(marked) $(versions)" "private $all_stock"
}

@test "a kernel whose stock modules expect other CRCs does not get the package's" {
	inside grep -q CONFIG_MODVERSIONS=y "/boot/config-$release" || skip 'the kernel has no CRCs'
	file=$host/upper$(inside readlink -f "$(inside modinfo -k "$release" -n mlx5_core)")
	perl -0777 -pi -e 's/....(\0{4}__x86_return_thunk\0{20})/abcd$1/s' "$file"
	run install_ours
	expect 0 'the CRC of __x86_return_thunk differs'
	same "$(versions)" "$all_stock"
}

# bats test_tags=quick
@test "a key that cannot sign is refused before compiling" {
	host=$builder
	refused() {
		run backport_in package --source /share/source --out /share/none "${@:2}"
		expect 2 "$1"
		expect_no compiling
		inside test ! -e /share/none
	}
	refused 'go together' --key /share/fleet.key
	refused 'cannot read /share/absent' --key /share/absent --certificate /share/fleet.pem
	refused 'not an X.509 certificate' --key /share/fleet.key --certificate /share/fleet.key
	refused 'must be the PEM private key of' --key /share/other.key --certificate /share/fleet.pem
	refused 'deb or rpm' --format tgz
}

# bats test_tags=btf
@test "the modules have BTF where the headers allow it" {
	host=$builder
	inside test -f "$modules/build/vmlinux" || skip 'these headers have no vmlinux'
	backport_in build --source /share/source --out /share/btf
	inside strip -g /share/btf/mlx5_core.ko
	run inside readelf -S /share/btf/mlx5_core.ko
	expect 0 .BTF
}
