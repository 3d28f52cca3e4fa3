# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Oracle Linux's own kernel, UEK. Its other kernel is a rebuild of RHEL's.

. "$top/scripts/distributions/rhel.sh"
host_ids=ol

owns_kernel() { case $release in *.el[0-9]*uek*) ;; *) return 1 ;; esac; }

source_rpm() { echo "kernel-uek-${release%.*}"; }
