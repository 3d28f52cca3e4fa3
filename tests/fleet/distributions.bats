#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Other distributions, as fixtures: their paths and version strings, around the
# source of Debian's 6.12.

load ../lib/helpers

linux=$(kernel_fact debian-6.12 version | cut -d - -f 1)
host=$BATS_TEST_TMPDIR/host
files=$host/upper

inside() { "$top/tests/lib/enter" "$(kernel_fact debian-6.1 root)" "$host" "$@"; }
check() { run inside mlx5-backport check --kernel "$release" "$@"; }

# kernel OS-RELEASE RELEASE BUILD COMMON [CONFIG]...: install a kernel's headers.
kernel() {
	release=$2
	mkdir -p "$files"/{etc,"usr/lib/modules/$release","$3"/include/{config,generated},"$4"/include/linux}
	echo "$1" | tr ';' '\n' >"$files/etc/os-release"
	[ "$3" = "/usr/lib/modules/$release/build" ] || ln -s "$3" "$files/usr/lib/modules/$release/build"
	copy_tree debian-6.12 "$files$4"
	rm -r "$files$4/drivers"
	: >"$files$4/include/linux/module.h"
	[ "$3" = "$4" ] || echo "include $4/Makefile" >"$files$3/Makefile"
	echo symbols >"$files$3/Module.symvers"
	echo "#define UTS_RELEASE \"$release\"" >"$files$3/include/generated/utsrelease.h"
	printf 'CONFIG_%s\n' MLX5_CORE=m MLX5_INFINIBAND=m INFINIBAND_IPOIB=m "${@:5}" >"$files$3/include/config/auto.conf"
}

# advises TEXT...: with no source, that is the advice.
advises() {
	check
	expect 1 'found no source' "$@"
}

# finds PATH [OPTION]...
finds() {
	check --json "${@:2}"
	expect 0 "\"source\": \"$1\"" '"id": "fs-trace-counter", "state": "needed"'
}

# source_rpm NAME-VERSION-RELEASE TARBALL [PATCH]: put it in /usr/src.
source_rpm() {
	local dir=$BATS_TEST_TMPDIR/rpm rest=${1#kernel-}
	copy_tree debian-6.12 "$dir/${2%.tar.xz}"
	tar -I 'xz -0' -C "$dir" -cf "$dir/$2" "${2%.tar.xz}"
	printf '%s\n' 'Name: kernel' "Version: ${rest%-*}" "Release: ${rest#*-}" 'Summary: test' 'License: none' \
		"Source0: $2" 'Patch999999: linux-kernel-test.patch' ${3:+"Patch1: $3"} '%description' >"$dir/kernel.spec"
	: >"$dir/linux-kernel-test.patch"
	[ -z "${3-}" ] || printf '%s\n' '--- /dev/null' '+++ b/Makefile.rhelver' '@@ -0,0 +1 @@' '+RHEL_RELEASE = 1' >"$dir/$3"
	rpmbuild --quiet -bs -D "_topdir $dir" -D "_sourcedir $dir" -D "_srcrpmdir $files/usr/src" "$dir/kernel.spec"
}

@test "Ubuntu GA: linux-source's tarball, behind its link" {
	kernel 'ID=ubuntu;ID_LIKE=debian' 6.12.0-35-generic /usr/src/linux-headers-6.12.0-35{-generic,} \
		"VERSION_SIGNATURE=\"Ubuntu 6.12.0-35.35-generic $linux\""
	advises 'apt-get install linux-source-6.12.0=6.12.0-35.35'
	name='linux-source-6.12.0'
	copy_tree debian-6.12 "$BATS_TEST_TMPDIR/$name"
	mkdir "$files/usr/src/$name"
	tar -I 'bzip2 -1' -C "$BATS_TEST_TMPDIR" -cf "$files/usr/src/$name/$name.tar.bz2" "$name"
	ln -s "$name/$name.tar.bz2" "$files/usr/src"
	finds "/usr/src/$name.tar.bz2"
}

@test "Ubuntu HWE: what apt-get source unpacks, if it is this version" {
	kernel 'ID=ubuntu;ID_LIKE=debian' 6.12.0-40-generic /usr/src/{linux-headers-6.12.0-40-generic,linux-hwe-6.12-headers-6.12.0-40} \
		"VERSION_SIGNATURE=\"Ubuntu 6.12.0-40.40~24.04.3-generic $linux\""
	tree=/usr/src/linux-hwe-6.12-6.12.0
	copy_tree debian-6.12 "$files$tree"
	mkdir "$files$tree/debian"
	echo 'linux-hwe-6.12 (6.12.0-39.39~24.04.1) noble; urgency=medium' >"$files$tree/debian/changelog"
	advises 'apt-get source --download-only linux-headers-6.12.0-40-generic=6.12.0-40.40~24.04.3' \
		"dpkg-source -x ./*_6.12.0-40.40~24.04.3.dsc linux-source-$release"
	check --source "$tree"
	expect 1 'from package version 6.12.0-39.39~24.04.1'
	sed -i 's/39.39~24.04.1/40.40~24.04.3/' "$files$tree/debian/changelog"
	finds "$tree"
}

@test "RHEL and its rebuilds: the source rpm" {
	name=6.12.0-55.9.1.el10_0
	kernel 'ID="almalinux";ID_LIKE="rhel centos fedora"' "$name.x86_64" "/usr/src/kernels/$name.x86_64"{,}
	advises "dnf download --source --destdir /usr/src kernel-$name"
	source_rpm "kernel-$name" "linux-$name.tar.xz"
	finds "/usr/src/kernel-$name.src.rpm"
	source_rpm kernel-6.12.0-55.el10_0 linux-6.12.0-55.el10_0.tar.xz
	check --source /usr/src/kernel-6.12.0-55.el10_0.src.rpm
	expect 1 'from package version 6.12.0-55.el10_0'
	kernel ID=rocky "$name.0.1.x86_64" "/usr/src/kernels/$name.0.1.x86_64"{,}
	check --source "/usr/src/kernel-$name.src.rpm"
	expect 1 "from package version $name"
}

@test "RHEL and its rebuilds: a tree must name the kernel's revision" {
	name=6.12.0-55.9.1.el10_0
	kernel ID=almalinux "$name.x86_64" "/usr/src/kernels/$name.x86_64"{,}
	mkdir -p "$files/usr/src/kernels/$release/include/generated/uapi/linux"
	printf '#define RHEL_%s\n' 'MAJOR 10' 'MINOR 0' 'RELEASE_VERSION(a,b) (((a) << 8) + (b))' 'RELEASE "55.9.1"' \
		>"$files/usr/src/kernels/$release/include/generated/uapi/linux/version.h"
	sed -i 's/^SUBLEVEL = .*/SUBLEVEL = 0/' "$files/usr/src/kernels/$release/Makefile"
	copy_tree debian-6.12 "$files/srv/tree"
	# revision SUBLEVEL [MINOR RELEASE]
	revision() {
		sed -i "s/^SUBLEVEL = .*/SUBLEVEL = $1/" "$files/srv/tree/Makefile"
		printf 'RHEL_%s\n' ${2:+'MAJOR = 10' "MINOR = $2" "RELEASE = $3"} >"$files/srv/tree/Makefile.rhelver"
	}
	revision 0 0 55.7.1
	check --source /srv/tree
	expect 1 'it is revision 55.7.1, and the kernel is 55.9.1'
	check --source /srv/tree --newer-driver
	expect 1 'it is older'
	revision 0 0 55.9.1
	finds /srv/tree --source /srv/tree
	expect_no 'names no revision'

	revision 0 0 55.12.1
	finds /srv/tree --source /srv/tree --newer-driver
	revision 0 1 124
	check --source /srv/tree --newer-driver
	expect 1 'release 10.0 of the same distribution'
	revision 99
	check --source /srv/tree --newer-driver
	expect 1 'release 10.0 of the same distribution'
}

@test "Fedora: the source rpm, with its patch" {
	name=$linux-200.fc41
	kernel ID=fedora "$name.x86_64" "/usr/src/kernels/$name.x86_64"{,}
	advises "mlx5-backport fetch --kernel $release" "/usr/src kernel-$name"
	source_rpm "kernel-$name" "linux-$linux.tar.xz" patch-6.12-redhat.patch
	finds "/usr/src/kernel-$name.src.rpm"
}

@test "SUSE: kernel-source fills the headers' folder; unsupported modules must be allowed" {
	tree=/usr/src/linux-6.12.0-160000.5
	kernel 'ID="sles";ID_LIKE="suse"' 6.12.0-160000.5-default "$tree-obj/x86_64/default" "$tree" SUSE_KERNEL_SUPPORTED=y
	advises 'zypper install --oldpackage kernel-source=6.12.0-160000.5'
	copy_tree debian-6.12 "$files$tree"
	finds "$tree"
	mkdir -p "$files/usr/lib/modprobe.d"
	echo 'allow_unsupported_modules 0' >"$files/usr/lib/modprobe.d/10-unsupported-modules.conf"
	run inside mlx5-backport install --kernel "$release"
	expect 1 'allow_unsupported_modules 1'
}

@test "Proxmox: the commit that the kernel's package names" {
	kernel ID=debian "$linux-2-pve" "/usr/src/linux-headers-$linux-2-pve"{,}
	mkdir -p "$files/usr/share/doc/proxmox-kernel-$release-signed"
	printf '%s\n' 'git clone git://git.proxmox.com/git/pve-kernel.git' 'git checkout 0123abcd' \
		>"$files/usr/share/doc/proxmox-kernel-$release-signed/SOURCE"
	advises pve-kernel.git 'git checkout 0123abcd &&' "install --kernel $release --source"
	inside rm "/lib/modules/$release/build"
	check
	expect 1 "proxmox-headers-$release"
}

@test "Arch: the tag of the package, for linux and linux-lts" {
	kernel ID=arch "$linux-arch1-1" "/usr/lib/modules/$linux-arch1-1/build"{,}
	echo linux >"$files/usr/lib/modules/$release/pkgbase"
	advises "--switch=$linux.arch1-1 linux &&" 'makepkg --nobuild'
	kernel ID=arch "$linux-1-lts" "/usr/lib/modules/$linux-1-lts/build"{,}
	echo linux-lts >"$files/usr/lib/modules/$release/pkgbase"
	advises "--switch=$linux-1 linux-lts &&"
}

@test "the host, and not the kernel, says where DKMS has its key" {
	kernel 'ID=linuxmint;ID_LIKE="ubuntu debian"' "$linux-own" /usr/src/own{,} MODULE_SIG=y MODULE_SIG_FORCE=y
	run inside mlx5-backport install --kernel "$release"
	expect 1 '-keyout /var/lib/shim-signed/mok/MOK.priv'
	echo ID=debian >"$files/etc/os-release"
	run inside mlx5-backport install --kernel "$release"
	expect 1 '-keyout /var/lib/dkms/mok.key'
}

@test "the boot images of SUSE and Arch are found, with no headers" {
	mkdir -p "$files"/{boot,usr/lib/modules/1-lts}
	echo linux-lts >"$files/usr/lib/modules/1-lts/pkgbase"
	touch "$files"/boot/{initrd-1-default,initramfs-linux{,-lts,-lts-fallback}.img}
	images() {
		inside env top=/checkout "release=$1" sh -ec '. $top/scripts/lib/common.sh; . $top/scripts/host/image-find.sh; find_images' |
			cut -f 2 | xargs
	}
	same "$(images 1-default)" /boot/initrd-1-default
	same "$(images 1-lts)" '/boot/initramfs-linux-lts.img /boot/initramfs-linux-lts-fallback.img'
}

@test "a distribution is added with one file" {
	kernel ID=debian "$linux-1-acme" /usr/src/acme{,}
	mkdir -p "$host/share/copy"
	cp -R "$top"/{dkms.conf,scripts,patches,mlx5_core,mlx5_ib,ipoib,ulp,importers} "$host/share/copy"
	printf '%s\n' 'owns_kernel() { [ "${release##*-}" = acme ]; }' 'source_places() { echo /srv/acme; }' \
		>"$host/share/copy/scripts/distributions/acme.sh"
	copy_tree debian-6.12 "$files/srv/acme"
	advises 'Give --source'
	run inside /share/copy/scripts/mlx5-backport check --kernel "$release" --json
	expect 0 '"source": "/srv/acme"'
}

@test "Void: xbps-src's tree, against headers that lack include/rdma" {
	kernel 'ID="void"' "${linux}_1" "/usr/src/kernel-headers-${linux}_1"{,}
	rm -r "$files/usr/src/kernel-headers-$release/include/rdma"
	advises 'xbps-src patch linux6.12' "builddir/linux6.12-$linux"
	copy_tree debian-6.12 "$files/srv/linux6.12-$linux"
	finds "/srv/linux6.12-$linux" --source "/srv/linux6.12-$linux"
}
