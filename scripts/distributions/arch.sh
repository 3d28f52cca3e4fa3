# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Arch Linux. It has no source packages, and names a kernel's files after its package.

host_ids=arch

pkgbase() { cat "/lib/modules/$release/pkgbase" 2>/dev/null || echo linux; }

owns_kernel() { [ -f "/lib/modules/$release/pkgbase" ]; }

headers_package() { echo "$(pkgbase)-headers"; }

source_advice() {
	base=$(pkgbase)
	tag=$(echo "${release%"-${base#linux-}"}" | sed 's/-\([a-z]\)/.\1/')
	printf '%s\n' "As an ordinary user, get it with: pkgctl repo clone --protocol=https --switch=$tag $base && cd $base && makepkg --nobuild --syncdeps && sudo $(install_command) src/linux-*/"
}

boot_images() { ! owns_kernel || printf '%s\n' "/boot/initramfs-$(pkgbase).img" "/boot/initramfs-$(pkgbase)-fallback.img"; }
