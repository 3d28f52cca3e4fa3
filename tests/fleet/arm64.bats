#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The real drivers, cross-built against Debian's arm64 headers. They are never loaded.

KERNEL=debian-6.1
load ../lib/helpers
load ../lib/roots
load ../lib/packages
load chroot

@test "package cross-builds for arm64, with the CRCs of that kernel" {
	target=${release%-*}-arm64
	online env "T=$target" "V=$(kernel_fact "$KERNEL" version)" sh -ec 'dpkg --add-architecture arm64
		apt-get -qq update
		apt-get -qq -y --no-install-recommends install gcc-aarch64-linux-gnu
		apt-get -qq -o APT::Sandbox::User=root download linux-headers-$T:arm64=$V
		dpkg-deb --fsys-tarfile linux-headers-$T*.deb | tar -x -C / --keep-directory-symlink' >/dev/null
	run inside mlx5-backport package --kernel "$target" --source "$(cached_path "$(kernel_fact "$KERNEL" deb)")" --out /share
	expect 0 "exports and their CRCs equal the kernel's"
	echo "# $(grep -o 'ABI check passed.*' <<<"$output")" >&3
	dpkg-deb -x "$host/share/mlx5-backport-modules-$target"_*_arm64.deb "$host/share/files"
	same "$(readelf -h "$host/share/files/usr/lib/mlx5-backport/packages/$target"/prebuilt/*.ko | grep -c AArch64)" 3
}
