#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The rpms with real rpm, DKMS and dracut. dpkg owns the rest of the root, hence --nodeps.

load ../lib/helpers
load ../lib/roots
load ../lib/packages
load chroot

setup_file() {
	prepare_packaged
	cp -a "$host" "$BATS_FILE_TMPDIR/ready"
	host=$BATS_FILE_TMPDIR/ready
	apt_install rpm dracut-network
	give "$(our_package rpm "$version")" ours.rpm
	give "$(our_package rpm "$next_version")" next.rpm
	inside_sh 'dpkg -i /share/image/* /share/headers/*
		printf "%s\n" hostonly=no compress=cat "add_dracutmodules+=\" kernel-network-modules \"" \
			"omit_dracutmodules+=\" ifcfg network \"" >/etc/dracut.conf.d/test.conf
		dracut -q /boot/initramfs-$K.img $K' >/dev/null
}
setup() { start_from "$BATS_FILE_TMPDIR/ready"; }

rpm_in() { inside rpm --nodeps "$@" 2>&1; }

# bats test_tags=quick
@test "install, upgrade and erase, with dracut's image in step" {
	settings 'source = /share/source'
	same "$(in_initramfs)" stock
	rpm_in -i /share/ours.rpm
	same "$(versions)" "$all_ours"
	same "$(in_initramfs)" "$ours"
	run inside lsinitrd "/boot/initramfs-$release.img"
	expect 0 choose-modules "kernels/$release/stock/mlx5_core.ko"

	rpm_in -U /share/next.rpm
	same "$(versions)" "$all_next"
	same "$(in_initramfs)" "$next"
	same "$(inside dkms status | wc -l)" 1
	status

	run rpm_in -e mlx5-backport-dkms
	expect 0
	expect_no 'scriptlet failed'
	same "$(in_initramfs)" stock
	same "$(leftovers)$(kernel_changes)" ''
}

@test "a reinstall of the same version keeps the modules" {
	settings 'source = /share/source'
	rpm_in -i /share/ours.rpm
	rpm_in --reinstall /share/ours.rpm
	same "$(versions)" "$all_ours"
	status
	rpm_in -e mlx5-backport-dkms
	same "$(leftovers)$(kernel_changes)" ''
}

@test "source that arrives in a later rpm starts the build, and kernel-install's plug-in follows a kernel" {
	run rpm_in -i /share/ours.rpm
	expect 0 'keeps the stock driver'
	expect_no 'scriptlet failed'
	printf '%s\n' 'Name: kernel-source' 'Version: 1' 'Release: 1' 'Summary: test' 'License: none' 'BuildArch: noarch' \
		'AutoReqProv: no' '%global __os_install_post %{nil}' '%description' '%install' 'mkdir -p %{buildroot}/usr/src' \
		"cp -R /share/source %{buildroot}/usr/src/linux-$release" '%files' '/usr/src/*' >"$host/share/source.spec"
	inside rpmbuild --quiet -bb /share/source.spec
	rpm_in -i /root/rpmbuild/RPMS/noarch/kernel-source-1-1.noarch.rpm
	same "$(versions)" "$all_ours"

	plugin=/usr/lib/kernel/install.d/39-mlx5-backport.install
	inside "$plugin" remove "$release" /boot/entry
	same "$(versions)" "$all_stock"
	inside "$plugin" add "$release" /boot/entry "/boot/vmlinuz-$release"
	same "$(versions)" "$all_ours"
}

@test "a binary rpm installs, upgrades and erases" {
	for revision in 1 2; do
		backport_in package --source /share/source --format rpm --revision "$revision" --out "/share/$revision"
		local_patch mine.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	done
	same "$(find "$host/share/1" -name '*-debuginfo-*.rpm' | wc -l)" 1
	rm "$host"/share/[12]/*-debuginfo-*
	inside_sh 'rpm --nodeps -i /share/1/*.rpm'
	same "$(versions)" "$all_ours"
	same "$(in_initramfs)" "$ours"
	inside_sh 'rpm --nodeps -U /share/2/*.rpm'
	same "$(inside modinfo -k "$release" -F local mlx5_ib)" yes
	rpm_in -e "mlx5-backport-modules-$release"
	same "$(in_initramfs)" stock
	same "$(leftovers | grep -vx /var/lib/mlx5-backport)$(kernel_changes)" ''
}
