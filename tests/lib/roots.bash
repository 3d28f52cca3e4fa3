# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For tests in a throwaway Debian root with the kernel named by $KERNEL.

: "${KERNEL:=debian-6.1}"
release=$(kernel_fact "$KERNEL" release)
modules=/lib/modules/$release
host=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/host

inside() { "$top/tests/lib/enter" "$(kernel_fact "$KERNEL" root)" "$host" "$@"; }
inside_sh() { inside env "K=$release" sh -ec "$1"; }

# A path in the cache, as the root sees it.
cached_path() { echo "/cache${1#"$cache"}"; }

# What a plain make needs to use the kernel's compiler.
make_arguments() { [[ $KERNEL != *+* ]] || kernel_fact "$KERNEL" make-arguments; }

# Give the root stand-in drivers, which build in seconds. Call from setup_file.
prepare_stand_in() {
	host=$BATS_RUN_TMPDIR/stand-in.$KERNEL
	[ ! -d "$host" ] || return 0
	copy_tree "$KERNEL" "$host/share/source"
	name_revision "$host/share/source" "$(kernel_fact "$KERNEL" version)"
	# shellcheck disable=SC2046
	inside /checkout/tests/lib/stand-in/prepare "$release" /share/source $(make_arguments)
}

# Start a test from the prepared root.
fresh_host() {
	host=$BATS_TEST_TMPDIR/host
	cp -a "$BATS_RUN_TMPDIR/stand-in.$KERNEL" "$host"
}

backport_in() { inside mlx5-backport "$1" --kernel "$release" "${@:2}"; }
install_stand_in() { backport_in install --source /share/source "$@"; }
dkms_in() { inside dkms "$1" "mlx5-backport/$("$backport" --version | cut -d ' ' -f 2)" -k "$release"; }

# set_config SYMBOL VALUE: make the kernel look configured that way; n unsets.
set_config() {
	inside_sh "cd $modules/build/ && sed -i '/^CONFIG_$1=/d' .config include/config/auto.conf
		[ $2 = n ] || echo CONFIG_$1=$2 | tee -a .config >>include/config/auto.conf
		touch include/config/auto.conf"
}

# local_patch NAME FILE SED-SCRIPT
local_patch() {
	inside mkdir -p /etc/mlx5-backport/patches.d
	sed "$3" "$host/share/source/$2" | diff -u --label "a/$2" --label "b/$2" "$host/share/source/$2" - \
		>"$host/upper/etc/mlx5-backport/patches.d/$1" || :
}

# Everything that an install may touch, but for dkms's own signing key.
host_state() {
	inside_sh 'for path in /lib/modules/$K/ /var/lib/dkms/mlx5-backport /var/lib/mlx5-backport \
			/usr/src/mlx5-backport-* /usr/lib/mlx5-backport /usr/lib/dracut /etc/initramfs-tools \
			/etc/initcpio /etc/mkinitcpio.conf.d /etc/kernel /etc/systemd /etc/apt/apt.conf.d /var/tmp/mlx5-backport.*; do
			[ ! -e "$path" ] || { find "$path" -printf "%p %y %l\n"; find "$path" -type f -exec cksum {} +; }
		done | sort'
}

# The same, less the source that is kept on purpose.
module_state() { host_state | grep -v /var/lib/mlx5-backport; }

# The version that modprobe would find for each of the three modules.
versions() {
	inside_sh 'for m in mlx5_core mlx5_ib ib_ipoib; do
		modinfo -k $K -n $m >/dev/null; v=$(modinfo -k $K -F version $m); printf "%s " "${v:-stock}"; done'
}
ours=$("$backport" --version | tr ' ' -)
all_ours="$ours $ours $ours "
all_stock='stock stock stock '
