# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Oracle Linux's own kernel, UEK. Its other kernel is a rebuild of RHEL's.

. "$top/scripts/distributions/rhel.sh"
host_ids=ol

owns_kernel() { case $release in *.el[0-9]*uek*) ;; *) return 1 ;; esac; }

source_rpm() { echo "kernel-uek-${release%.*}"; }

# Only on x86-64 are its packages sure to be named apart from RHEL's.
kernel_dependency() {
	case $1:$release in
	rpm:*.x86_64*) echo "kernel-uek-uname-r = $release" ;;
	rpm:*) echo "(kernel-uek-uname-r = $release or kernel-uname-r = $release)" ;;
	esac
}

headers_package() { echo "kernel-uek-devel-$release"; }

# It is built with a later gcc than the system's, from a gcc-toolset.
toolset() { config GCC_VERSION | sed 's/....$//'; }

compiler_folder() { [ ! -x "/opt/rh/gcc-toolset-$(toolset)/root/usr/bin/gcc" ] || echo "/opt/rh/gcc-toolset-$(toolset)/root/usr/bin"; }

missing_compiler() {
	[ -n "$(toolset)" ] && [ -z "$(compiler_folder)" ] || return 0
	default_gcc=$(gcc -dumpversion 2>/dev/null) || default_gcc=0
	[ "${default_gcc%%.*}" -ge "$(toolset)" ] || echo "gcc-toolset-$(toolset)-gcc"
}

archive_advice() { echo "Put $(source_rpm).src.rpm in /usr/src, from Oracle's archive of source rpms."; }
