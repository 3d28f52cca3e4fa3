#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What must be refused before anything is compiled. The kernel is Debian's older
# 6.1, whose source the archive's newest package no longer is.

KERNEL=debian-6.1-old
load ../lib/helpers
load ../lib/roots

setup() {
	copy_tree "$KERNEL" "$host/share/source"
	name_revision "$host/share/source" "$(kernel_fact "$KERNEL" version)"
}

# refused TEXT...: install fails before compiling and changes nothing.
refused() {
	local listing='find /lib/modules/$K/ /var/lib/dkms /var/tmp /usr/src/mlx5* /var/lib/mlx5* 2>/dev/null | sort'
	before=$(inside_sh "$listing")
	run inside mlx5-backport install --kernel "$release" ${source:+--source "$source"} ${option:+"$option"}
	expect 1 "$@"
	expect_no compiling
	same "$(inside_sh "$listing")" "$before"
}

source=/share/source
wanted="linux-source-6.1 version $(kernel_fact "$KERNEL" version)"

@test "the newer source package, naming the one to install" {
	[ "$(kernel_fact debian-6.1 version)" != "$(kernel_fact "$KERNEL" version)" ]
	source=$(cached_path "$(kernel_fact debian-6.1 tree)")
	refused 'is not the source of' "$wanted"
}

@test "a newer driver whose destroy_cq would not do what this kernel's core expects" {
	option=--newer-driver
	rm -r "$host/share/source"
	copy_tree debian-6.1 "$host/share/source"
	sed -i '/^int mlx5_ib_destroy_cq(/,/^}/{/mlx5_ib_post_destroy_cq/d}' "$host/share/source/$ib/cq.c"
	refused "cannot work on $release" 'has no post_destroy_cq'
}

@test "newer source that claims the right version" {
	copy_tree debian-6.1 "$host/share/source"
	cp "$(kernel_fact "$KERNEL" tree)/Makefile" "$host/share/source"
	refused 'differs from the kernel' "$wanted"
}

# fake_source_package VERSION: /share/source.deb
fake_source_package() {
	mkdir -p "$host"/share/deb/{DEBIAN,usr/src}
	printf 'Package: linux-source-6.1\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: test\n' \
		"$1" >"$host/share/deb/DEBIAN/control"
	tar -I 'xz -0' -C "$host/share" -cf "$host/share/deb/usr/src/linux-source-6.1.tar.xz" source
	dpkg-deb -Znone -b "$host/share/deb" "$host/share/source.deb" >/dev/null
}

@test "the right Linux version from another package revision, given or installed" {
	fake_source_package "$(kernel_fact "$KERNEL" version)+other"
	source=/share/source.deb
	refused '+other' "$wanted"
	inside dpkg -i /share/source.deb
	source=
	refused '+other' "$wanted"
	source=/usr/src/linux-source-6.1.tar.xz
	refused '+other' "$wanted"
}

@test "no source at all; once the right package is unpacked, it is found" {
	source=
	refused 'found no source' "$wanted"
	fake_source_package "$(kernel_fact "$KERNEL" version)"
	inside dpkg --unpack /share/source.deb
	run --separate-stderr backport_in check --json
	expect 0
	same "$(jq -r .source <<<"$output")" /usr/src/linux-source-6.1.tar.xz
	# Debian does not build rtrs.
	same "$(jq -r '.fixes[] | select(.id == "rtrs-rdma-wr").state' <<<"$output")" not-applicable
}

@test "missing headers, which check --source can do without" {
	inside rm "$modules/build"
	refused "linux-headers-$release"
	run backport_in check --source /share/source
	expect 0 'checked on its own'
	grep -q '^rtrs-rdma-wr  *not-applicable' <<<"$output"
}

@test "headers from another version of the kernel's package" {
	inside sed -i 's/Debian [^"]*/&~other/' "$modules/build/include/generated/package.h"
	refused 'but its headers are'
}

@test "mlx5_core built in, or not built" {
	set_config MLX5_CORE y
	refused CONFIG_MLX5_CORE=y
	set_config MLX5_CORE n
	refused 'has no mlx5 driver'
}

@test "the vendor's OFED, as modules or in DKMS" {
	inside_sh 'cd /lib/modules/$K; mkdir -p updates/dkms; cp kernel/drivers/infiniband/core/ib_core.ko updates/dkms'
	refused OFED updates/dkms/ib_core.ko
	inside mv "$modules"/updates/dkms/{ib_core,mlx_compat}.ko
	refused OFED mlx_compat.ko
	inside_sh 'rm -r /lib/modules/$K/updates; mkdir -p /var/lib/dkms/mlnx-ofed-kernel/25.10
		ln -s /usr/src/ofed /var/lib/dkms/mlnx-ofed-kernel/25.10/source'
	refused OFED mlnx-ofed-kernel
}

@test "a kernel that would reject our signature" {
	set_config MODULE_SIG_FORCE y
	refused 'only signed modules' mokutil
	set_config MODULE_SIG_FORCE n
	inside_sh 'mkdir -p /sys/kernel/security
		echo "none [integrity] confidentiality" >/sys/kernel/security/lockdown'
	refused 'Secure Boot'
}

@test "a conflict in a local patch, or in a fix that is required" {
	inside mkdir -p /etc/mlx5-backport/patches.d
	printf '%s\n' "--- a/$ib/wr.c" "+++ b/$ib/wr.c" '@@ -1 +1 @@' -absent +other \
		>"$host/upper/etc/mlx5-backport/patches.d/mine.patch"
	refused 'conflict in the local patch mine.patch'
	inside rm -r /etc/mlx5-backport/patches.d
	echo 'require = all' >"$host/upper/etc/mlx5-backport/settings.conf"
	sed -i 's/set_eth_seg/vendor_eth_seg/' "$host/share/source/$ib/wr.c"
	refused 'conflict in the fix ib-inline-hdr'
}

@test "a change to a shared header where no CRC would notice" {
	set_config MODVERSIONS n
	header=include/linux/mlx5/driver.h
	local_patch mine.patch "$header" '$ a /* more */'
	refused "$header" CONFIG_MODVERSIONS
}

@test "installing without root" {
	run inside setpriv --reuid 65534 --regid 65534 --clear-groups mlx5-backport install
	expect 1 sudo
}
