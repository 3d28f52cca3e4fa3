# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A throwaway root with stand-in drivers, whose kernel comes and goes as packages:
# /share/image, /share/headers and /share/source.d hold them.

in_root() { inside_sh "unset INITRD; export DEBIAN_FRONTEND=noninteractive; $1"; }
online() { "$top/tests/lib/enter" --network "$(kernel_fact "$KERNEL" root)" "$host" env DEBIAN_FRONTEND=noninteractive "$@"; }
apt_install() { online sh -c 'apt-get -qq update && apt-get -qq -y --no-install-recommends install "$@"' sh "$@" >/dev/null; }

# Call from setup_file. The root then has no kernel at all.
prepare_packaged() {
	prepare_stand_in
	local stand_in=$host
	host=$BATS_RUN_TMPDIR/packaged.$KERNEL
	[ ! -d "$host" ] || return 0
	cp -a "$stand_in" "$host"
	inside_sh 'export DEBIAN_FRONTEND=noninteractive
		for other in $(ls /lib/modules | grep -vxF $K); do dpkg --purge $(dpkg --get-selections "*-$other" | cut -f 1); done
		/checkout/tests/lib/repack $K /share/image
		mkdir /share/headers /share/source.d && mv /share/image/linux-headers-* /share/headers
		printf "%s\n" MODULES=netboot COMPRESS=zstd COMPRESSLEVEL=1 RESUME=none FSTYPE=none >/etc/initramfs-tools/conf.d/test
		mkdir -p /etc/mlx5-backport' >/dev/null
	source_package "$KERNEL" "$host/share/source" "$host/share/source.d/source.deb"
}

# start_from ROOT: begin a test with a copy of one that setup_file made.
start_from() {
	host=$BATS_TEST_TMPDIR/host
	cp -a "$1" "$host"
}

# arrive WHAT...: image, headers or source.d, in one run of dpkg.
arrive() { in_root "cd /share; dpkg -i $(printf '%s/*.deb ' "$@")"; }

depart() { in_root 'for deb in /share/image/* /share/headers/*; do dpkg-deb -f $deb Package; done | xargs dpkg --purge'; }

# The installed command, not the checkout's.
status() { inside /usr/bin/mlx5-backport status "$@"; }

# give FILE NAME: put it in /share.
give() { cp "$1" "$host/share/$2"; }

settings() { printf '%s\n' "$@" >"$host/upper/etc/mlx5-backport/settings.conf"; }

# The version of the mlx5_core that the initramfs would load: one in updates/ comes first.
in_initramfs() {
	inside_sh 'cd $(mktemp -d)
		if [ -f /boot/initramfs-$K.img ]; then lsinitrd --unpack /boot/initramfs-$K.img; else unmkinitramfs /boot/initrd.img-$K .; fi
		files=$(find . -path "*/lib/modules/*" -name "mlx5_core.ko*")
		for file in $(echo "$files" | grep /updates/ || echo "$files"); do
			modinfo -F version $file | grep mlx5-backport || echo stock
		done | xargs'
}

leftovers() {
	inside_sh 'mkdir -p /lib/modules
		find /boot /etc /lib/modules/ /usr/bin /usr/lib /usr/local /usr/share/doc /usr/src /var/lib /var/log /var/tmp \
		-name "*mlx5?backport*" ! -path /etc/mlx5-backport -prune -print; find /lib/modules/ -name updates'
}

# What dpkg finds changed in the kernel's image and modules.
kernel_changes() { in_root 'for deb in /share/image/*; do dpkg --verify $(dpkg-deb -f $deb Package); done'; }

next=mlx5-backport-$next_version
all_next="$next $next $next "
