# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Our packages, and small stand-ins for Debian's.

version=$("$backport" --version | cut -d ' ' -f 2)
next_version=${version%.*}.$((${version##*.} + 1))
packaged='*.md LICENSE compat dkms.conf docs importers ipoib mlx5_core mlx5_ib packaging patches scripts tools ulp
	tests/fixes/fs-trace-counter/debian-7.3.log'

# copy_checkout FOLDER VERSION
copy_checkout() {
	mkdir -p "$1"
	# shellcheck disable=SC2086
	(cd "$top" && cp -R --parents Makefile $packaged "$1")
	sed -i "s/^PACKAGE_VERSION=.*/PACKAGE_VERSION=\"$2\"/" "$1/dkms.conf"
}

make_packages() {
	copy_checkout "$3/checkout" "$2"
	MLX5_HEADERS=$(kernel_fact debian-6.12 tree)/include/linux/mlx5 make -s -C "$3/checkout" "$1" "DIST=$3"
	rm -r "$3/checkout"
}

# our_packages FORMAT VERSION: the cached folder that has them.
our_packages() {
	# shellcheck disable=SC2086
	cached "packages/$1-$2" "$(cd "$top" && find $packaged -type f ! -name '*.pyc' -exec sha256sum {} + | sort | digest)" \
		make_packages "$@"
}

# our_package FORMAT VERSION: the file of mlx5-backport-dkms.
our_package() { echo "$(our_packages "$@")"/mlx5-backport-dkms*; }

# source_package KERNEL TREE FILE [VERSION]: a linux-source package that holds only TREE.
source_package() {
	local package root
	package=linux-source-$(kernel_fact "$1" series) root=$(mktemp -d)
	mkdir -p "$root"/{DEBIAN,usr/src}
	chmod 755 "$root"
	printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: test\n' \
		"$package" "${4:-$(kernel_fact "$1" version)}" >"$root/DEBIAN/control"
	tar -I 'xz -0' -C "$2" --transform "s|^\.|$package|" -cf "$root/usr/src/$package.tar.xz" .
	(cd "$root" && md5sum usr/src/* >DEBIAN/md5sums)
	dpkg-deb -Znone -b "$root" "$3" >/dev/null
	rm -r "$root"
}
