# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What happens to a host over time, imitated in a root with stand-in drivers.

first_version=$(kernel_fact "$KERNEL" version)

use_settings() {
	mkdir -p "$host/upper/etc/mlx5-backport"
	printf '%s\r\n' "$@" >"$host/upper/etc/mlx5-backport/settings.conf"
}

status_of() { backport_in status --json 2>/dev/null | jq -r "$1"; }

# Make the root's kernel the running one.
wrap_uname() {
	inside_sh 'printf "#!/bin/sh\n[ \$1 = -r ] && echo $K || /bin/uname \$1\n" >/usr/local/bin/uname
		chmod +x /usr/local/bin/uname'
}

# wrap PROGRAM SCRIPT: run SCRIPT in its place; $real is the program.
wrap() {
	mkdir -p "$host/upper/usr/local/sbin"
	printf '#!/bin/sh\nreal=%s\n%s\n' "$(inside sh -c "command -v $1")" "$2" >"$host/upper/usr/local/sbin/$1"
	chmod +x "$host/upper/usr/local/sbin/$1"
}

as_nobody() { inside env -C / setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }

# mark_source TREE TEXT: a change to the driver's code, which "marked" then finds.
mark_source() {
	sed -i '/^const char marker/d' "$1/$core/main.c"
	printf 'const char marker[] __used = "marker=%s";\n' "$2" >>"$1/$core/main.c"
}

# The mark in the mlx5_core that modprobe would load.
marked() {
	inside_sh 'file=$(modinfo -k $K -n mlx5_core)
		case $file in *.xz) xz -dc $file ;; *) cat $file ;; esac | tr "\0" "\n" | sed -n "s/.*marker=//p" | head -n 1'
}

# replace_kernel [VERSION]: a new image and new stock modules under the same release
# name, and with VERSION the packages and headers to go with them. No hook runs.
replace_kernel() {
	inside env "V=${1-}" "K=$release" sh -ec '
		echo "$V more" >>$(ls /lib/modules/$K/vmlinuz* /boot/vmlinuz-$K 2>/dev/null | head -n 1)
		for place in $(sed -n "s/\.k\?o$//; /\/\(mlx5_core\|mlx5_ib\|ib_ipoib\)$/p" /lib/modules/$K/modules.order); do
			file=$(ls /lib/modules/$K/$place.ko* /var/lib/dkms/*/original_module/$K/*/${place##*/}.ko* 2>/dev/null | grep -v origin$ | head -n 1)
			{ cat $file && printf "\0\0\0\0"; } >/tmp/module
			mv /tmp/module /lib/modules/$K/${place%/*}/${file##*/}
		done
		[ -n "$V" ] || exit 0
		sed -i "s/Debian [^\"]*/Debian $V/" /lib/modules/$K/build/include/generated/package.h
		sed -i "/^Package: linux-.*-$K/,/^Version: /s/^Version: .*/Version: $V/" /var/lib/dpkg/status'
}

# What the kernel's package runs once its files are in place.
kernel_hooks() { inside_sh 'depmod -a $K; run-parts --arg=$K --arg=/boot/vmlinuz-$K /etc/kernel/postinst.d'; }

# Build the stock modules from TREE, with make's other ARGUMENTs, as a kernel's own build would.
build_stock_from() {
	inside env "K=$release" sh -ec 'cp -R "$0" /tmp/stock; cd /tmp/stock; rm Makefile
		core=$1 ib=$2 ipoib=$3; shift 3
		echo "obj-m := $core/ $ib/ $ipoib/" >Kbuild
		make -s -C /lib/modules/$K/build M=$PWD modules CONFIG_DEBUG_INFO_BTF_MODULES= "$@"
		for file in $(find . -name "*.ko"); do
			rm -f /lib/modules/$K/kernel/$file*
			strip -g -o /lib/modules/$K/kernel/$file $file
		done
		cd / && rm -r /tmp/stock && depmod $K' "$1" "$core" "$ib" "$ipoib" "${@:2}"
}

# The kernel is nobody's package, and its source names no revision.
unpackaged() {
	inside rm "$modules/build/include/generated/package.h"
	inside_sh ': >/lib/modules/$K/build/include/generated/package.h
		sed -i "s/^Package: linux-\(.*\)-$K/Package: other-\1/" /var/lib/dpkg/status'
	rm -rf "$host/share/source/debian"
}

# give_source_package TREE VERSION: install Debian's source package, made of TREE.
give_source_package() {
	source_package "$KERNEL" "$1" "$host/share/source.deb" "$2"
	inside dpkg -i /share/source.deb >/dev/null
}
