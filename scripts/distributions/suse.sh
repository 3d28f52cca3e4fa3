# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# SLES and openSUSE. The package kernel-source fills the headers' folder.

host_ids='suse sles' manager=zypper package_format=rpm backported=yes

owns_kernel() { [ -n "$(kernel_option SUSE_KERNEL)$(kernel_option SUSE_KERNEL_SUPPORTED)" ]; }

kernel_dependency() { [ "$1" != rpm ] || echo "kernel-uname-r = $release"; }

# The package's own version also counts rebuilds, and it provides this one.
headers_package() { echo "kernel-${release##*-}-devel=${release%-*}"; }

tool_packages() {
	echo dkms:dkms gcc:gcc make:make git:git-core patch:patch modinfo:kmod openssl:openssl xz:xz \
		tar:tar cpio:cpio find:findutils cmp:diffutils flock:util-linux
}

tools_advice() { echo "On SLES, dkms comes from Package Hub, which must be enabled first."; }

source_folder() { readlink -f "$(fact common-headers)"; }

# NAME=VERSION-RELEASE: the companion of kernel-devel, or of kernel-devel-azure and the like.
source_request() {
	rpm -qf --qf '%{NAME}=%{VERSION}-%{RELEASE}\n' "$(source_folder)/Makefile" 2>/dev/null |
		sed -n 's/^kernel-devel/kernel-source/p' | sed 1q | grep . || echo "kernel-source=${release%-*}"
}

can_fetch() { [ ! -f "$(source_folder)/$(module_folder mlx5_core)/main.c" ]; }

# kernel-source lacks the headers and Makefiles, which kernel-devel has installed.
fetch_source() {
	need cpio cpio 'unpack kernel-source'
	wanted=$(source_request) folder=$(source_folder)
	download_rpm "${wanted%=*}" "${wanted#*=}" || not_fetched "$wanted"
	mkdir -p "$work/payload$folder"
	source_paths | while read -r path; do printf '%s\n' ".$folder/$path" ".$folder/$path/*"; done >"$work/patterns"
	{ rpm2cpio "$fetched" | (cd "$work/payload" && cpio -id --quiet --no-preserve-owner -E "$work/patterns"); } 2>"$work/cpio.log" ||
		refuse "cannot unpack $wanted: $(head -n 1 "$work/cpio.log"). Mend that, and try again."
	fetched=$work/payload$folder
	for path in $(source_paths); do
		[ ! -e "$folder/$path" ] || (cd "$folder" && cp -RL --parents "$path" "$fetched")
	done
}

source_advice() { printf '%s\n' "Run '$(fetch_command)', or: zypper install --oldpackage $(source_request)"; }

archive_advice() { echo "Enable the repository that has it, on SLES that of the Development Tools module, or install it from the kernel's own media."; }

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
