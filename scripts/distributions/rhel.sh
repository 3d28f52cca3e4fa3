# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# RHEL, CentOS Stream and the rebuilds. The source is only in the source rpm.

host_ids='rhel centos' package_format=rpm backported=yes

owns_kernel() { case $release in *.el[0-9][._+]* | *.el[0-9][0-9][._+]*) ;; *) return 1 ;; esac; }

describe_kernel_package() {
	for file in "$headers/include/generated/uapi/linux/version.h" "$common/Makefile.rhelver"; do
		[ -s "$facts/kernel-revision" ] || [ ! -f "$file" ] || rhel_revision "$file" >"$facts/kernel-revision"
	done
}

kernel_dependency() { [ "$1" != rpm ] || echo "kernel-uname-r = $release"; }

headers_package() { echo "kernel-devel-uname-r = $release"; }

# NAME-VERSION-RELEASE of the source rpm: the release, less its architecture.
source_rpm() { echo "kernel-${release%.*}"; }

source_places() {
	for folder in /usr/src /root/rpmbuild/SRPMS; do
		[ ! -f "$folder/$(source_rpm).src.rpm" ] || echo "$folder/$(source_rpm).src.rpm"
	done
}

# A rebuild may add patches and keep the revision. It then has a longer or another release.
is_plain_build() { echo "${1#"$2"}" | grep -qxE '\.el[0-9_]+'; }

source_advice() { echo "Get it with: dnf download --source --destdir /usr/src $(source_rpm)"; }
