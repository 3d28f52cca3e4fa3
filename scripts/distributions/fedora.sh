# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Fedora. It is packaged as RHEL is, with upstream's tarball and one patch.

. "$top/scripts/distributions/rhel.sh"
host_ids=fedora backported=

owns_kernel() { case $release in *.fc[0-9]*) ;; *) return 1 ;; esac; }

# Its Makefile.rhelver is that of the next RHEL, and says nothing of this kernel.
describe_kernel_package() { :; }

applies_rpm_patch() { case $1 in patch-*-redhat.patch) ;; *) return 1 ;; esac; }

tools_advice() { :; }

# The repositories have only the release's first kernel and its latest.
archive_advice() { echo "Koji keeps every build: cd /usr/src && koji download-build --arch=src $(source_rpm)"; }
