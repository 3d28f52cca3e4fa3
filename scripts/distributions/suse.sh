# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# SLES and openSUSE. The package kernel-source fills the headers' folder.

host_ids='suse sles' package_format=rpm backported=yes

owns_kernel() { [ -n "$(kernel_option SUSE_KERNEL)$(kernel_option SUSE_KERNEL_SUPPORTED)" ]; }

kernel_dependency() { [ "$1" != rpm ] || echo "kernel-uname-r = $release"; }

headers_package() { echo "kernel-${release##*-}-devel of version ${release%-*}"; }

source_advice() {
	echo "Get it with: zypper install --oldpackage kernel-source=\$(rpm -qf --qf '%{VERSION}-%{RELEASE}' $(readlink -f "$(fact common-headers)")/Makefile)"
}

# A file in /etc hides the one of the same name in /lib.
modprobe_objection() {
	[ "$(config SUSE_KERNEL_SUPPORTED)" = y ] || return 0
	allowed=$(cat /usr/lib/modprobe.d/*.conf /lib/modprobe.d/*.conf /etc/modprobe.d/*.conf 2>/dev/null |
		awk '$1 == "allow_unsupported_modules" { value = $2 } END { print value }')
	case $allowed in 0 | no)
		echo "this host's modprobe loads only modules that SUSE supports. Put 'allow_unsupported_modules 1' in /etc/modprobe.d/10-unsupported-modules.conf, and try again." ;;
	esac
}

boot_images() { echo "/boot/initrd-$release"; }
