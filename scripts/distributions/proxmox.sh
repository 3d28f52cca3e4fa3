# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Proxmox, whose hosts call themselves Debian. Its source is only in git.

package_format=deb

owns_kernel() { case $release in *-pve) ;; *) return 1 ;; esac; }

kernel_debs() { echo "proxmox-kernel-$release-signed proxmox-kernel-$release pve-kernel-$release"; }

kernel_dependency() { [ "$1" != deb ] || kernel_debs | sed 's/ / | /g'; }

# Until 6.2, the packages' names began with pve.
headers_package() {
	if [ -n "$(dpkg_version "pve-kernel-$release")" ]; then echo "pve-headers-$release"; else echo "proxmox-headers-$release"; fi
}

source_advice() {
	commit=$(sed -n 's/^git checkout \([0-9a-f]*\)$/\1/p' "/usr/share/doc/"*"-kernel-$release"*/SOURCE 2>/dev/null | head -n 1)
	[ -n "$commit" ] || commit="\$(git log -1 --format=%h --grep='ABI file for $release')"
	printf '%s\n' "Get it with: git clone git://git.proxmox.com/git/pve-kernel.git && cd pve-kernel && git checkout $commit && make submodule ubuntu-kernel.prepared && $(install_command) p*-kernel-*/ubuntu-kernel"
}
