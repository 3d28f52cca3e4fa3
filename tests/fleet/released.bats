#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A host that the released commit's deb set up, upgraded to this one.

load ../lib/helpers
load ../lib/roots
load ../lib/packages
load ../lib/hosts
load chroot

released=ac04499

make_released() {
	mkdir "$1/checkout"
	git -C "$top" archive "$released" | tar -x -C "$1/checkout"
	MLX5_HEADERS=$(kernel_fact debian-6.12 tree)/include/linux/mlx5 make -s -C "$1/checkout" deb "DIST=$1"
	rm -r "$1/checkout"
}

setup_file() {
	git -C "$top" cat-file -e "$released^{commit}" || skip "this copy lacks the commit $released"
	prepare_packaged
	cp -a "$host" "$BATS_FILE_TMPDIR/ready"
	host=$BATS_FILE_TMPDIR/ready
	give "$(cached packages/released "$released" make_released)"/mlx5-backport-dkms*.deb released.deb
	give "$(our_package deb "$version")" ours.deb

	# It builds from a bare tree, keeps that, and has a second kernel that was uninstalled.
	settings 'disable = fs-trace-counter' 'autoinstall = no'
	local_patch site.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	arrive image headers
	rm -r "$host/share/source/debian"
	mark_source "$host/share/source" bare
	in_root 'dpkg -i /share/released.deb
		/usr/bin/mlx5-backport install --kernel $K --source /share/source
		mkdir /lib/modules/1.0.0; : >/lib/modules/1.0.0/modules.order
		/usr/bin/mlx5-backport uninstall --kernel 1.0.0'
	settings 'disable = fs-trace-counter'
}

setup() { start_from "$BATS_FILE_TMPDIR/ready"; }

stored() { inside_sh 'cksum /etc/mlx5-backport/settings.conf /etc/mlx5-backport/patches.d/* /var/lib/mlx5-backport/kernels/1.0.0 /var/lib/mlx5-backport/source/$K.tar.gz'; }

@test "settings, patches, records and kept source stay; source that cannot be proven is not used" {
	before=$(stored)
	run in_root 'dpkg -i /share/ours.deb'
	expect 0 'no source is proven' 'keeps the earlier build'
	run status
	expect 1 'no source is proven' '1.0.0: uninstalled, and left so'

	arrive source.d
	same "$(marked)$(versions)" "$all_ours"
	same "$(inside modinfo -k "$release" -F local mlx5_ib)" yes
	same "$(status_of '.fixes[] | select(.id == "fs-trace-counter").state')" disabled
	status
	same "$(stored)" "$before"

	# What was proven is kept beside it.
	in_root 'dpkg --purge $(dpkg-deb -f /share/source.d/source.deb Package); /usr/bin/mlx5-backport install --kernel $K'
	same "$(marked)$(stored)" "$before"
}

@test "kept source that names the kernel's package is used, and a kernel that changed meanwhile is noticed" {
	in_root 'dpkg -i /share/source.d/source.deb; rm /var/lib/mlx5-backport/source/*
		/usr/bin/mlx5-backport install --kernel $K; dpkg --purge $(dpkg-deb -f /share/source.d/source.deb Package)'
	before=$(stored)
	run inside mlx5-backport status
	expect 1 'did not prove their source'
	inside_sh 'cp /boot/vmlinuz-$K /tmp/image; echo more >>/boot/vmlinuz-$K'
	run inside mlx5-backport status
	expect 1 'The kernel has changed'
	inside_sh 'cp /tmp/image /boot/vmlinuz-$K'

	in_root 'dpkg -i /share/ours.deb'
	status
	same "$(status_of '.kernels[0].proof') $(stored)" "package $before"
}
