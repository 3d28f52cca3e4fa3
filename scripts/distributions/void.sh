# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Void Linux. It has no source packages.

host_ids=void

# As 6.12.68_1.
owns_kernel() { case $release in *[!0-9._]*) return 1 ;; *_*) ;; *) return 1 ;; esac; }

headers_package() { echo "linux${release%.*}-headers"; }

source_advice() {
	base=linux${release%.*}
	printf '%s\n' "As an ordinary user, get it with: git clone https://github.com/void-linux/void-packages && cd void-packages && git checkout \$(xbps-query -p source-revisions $base | cut -d : -f 2) && ./xbps-src binary-bootstrap && ./xbps-src patch $base && sudo $(install_command) masterdir*/builddir/$base-${release%_*}"
}
