# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the jobs of boot.bats, in the guest.

backport() { /lab/product/scripts/mlx5-backport "$@"; }

# shellcheck disable=SC2016
operators_rules() {
	echo "options mlx5_core dyndbg=\"format 'a (b)' -p\" prof_sel=1"
	echo 'softdep mlx5_core pre: nls_utf8'
	echo 'blacklist ib_ipoib'
	echo 'options ib_ipoib send_queue_size=256'
	echo 'install ib_ipoib touch /run/operator && modprobe --ignore-install ib_ipoib $CMDLINE_OPTS'
}

# heeds_the_operator VERSION: those rules work on those modules. It leaves all three loaded.
heeds_the_operator() {
	same 'what is loaded' "$(loaded mlx5_core mlx5_ib)" "$1"
	same 'the option of mlx5_core' "$(cat /sys/module/mlx5_core/parameters/prof_sel)" 1
	[ -d /sys/module/nls_utf8 ] || fail 'the soft dependency was ignored'
	modprobe -b ib_ipoib
	[ ! -d /sys/module/ib_ipoib ] || fail 'the blacklist was ignored'
	modprobe ib_ipoib recv_queue_size=512
	[ -e /run/operator ] || fail 'the install rule was ignored'
	same 'the options of ib_ipoib' "$(cat /sys/module/ib_ipoib/parameters/*_queue_size | xargs)" '512 256'
}

# falls_back REASON
falls_back() {
	logged "mlx5-backport: .*$1" || fail "the kernel's log does not say '$1'"
	says 1 "$1" backport status
}

loaded_by_the_image() {
	dmesg | awk '/ firmware version: / { driver = 1 } /EXT4-fs \(vda2\): mounted/ { early = driver } END { exit !early }' ||
		fail 'mlx5_core came after the root file system'
}

# boot_next OPTION...: add to the kernel's command line.
boot_next() { sed -i "s|^[[:space:]]*linux[[:space:]].*|& $*|" /boot/grub/grub.cfg && sync; }

# spoil_symbols MODULE: give ours a wrong version for one of ib_core's symbols.
spoil_symbols() {
	file=$(modinfo -n "$1")
	case $file in *.xz) xz -dc "$file" ;; *) cat "$file" ;; esac >/tmp/signed.ko
	objcopy /tmp/signed.ko /tmp/spoiled.ko
	objcopy --dump-section __versions=/tmp/versions /tmp/spoiled.ko
	at=$(grep -abo 'ib_register_client' /tmp/versions | cut -d : -f 1)
	printf XXXX | dd of=/tmp/versions bs=1 seek=$((at - 8)) conv=notrunc status=none
	objcopy --update-section __versions=/tmp/versions /tmp/spoiled.ko
	case $file in *.xz) xz -0 --check=crc32 ;; *) cat ;; esac </tmp/spoiled.ko >"$file"
	sync
}

# replace_stock_module MODULE: with the same code in other bytes.
replace_stock_module() {
	set -- "/usr/lib/mlx5-backport/kernels/$old/stock/$1".ko*
	file=/lib/modules/$old/$(grep "/$(basename "${1%.xz}")" "/lib/modules/$old/modules.order")${1##*.ko}
	mkdir -p "${file%/*}"
	case $1 in *.xz) xz -dc "$1" | xz -0 --check=crc32 >"$file" ;; *) objcopy "$1" "$file" ;; esac
}

add_tools() {
	for archive in /lab/tools/*.tar; do
		[ -f "/var/lib/dpkg/info/$(basename "$archive" .tar).list" ] || [ -f "/var/lib/dpkg/info/$(basename "$archive" .tar):amd64.list" ] ||
			tar -xf "$archive" -C / --keep-directory-symlink
	done
	ldconfig
}

make_dracut_image() {
	dracut --force --quiet --no-hostonly --no-compress --nostrip --no-early-microcode --install /etc/modprobe.d/lab.conf \
		--drivers 'virtio_pci virtio_blk ext4 crc32c_generic autofs4' --force-drivers mlx5_core "$@" "/boot/initrd.img-$old" "$old"
}

make_mkinitcpio_image() {
	tar -xf /lab/mkinitcpio.tar -C / --keep-directory-symlink
	printf '%s\n' 'MODULES=(virtio_pci virtio_blk ext4 nls_utf8 mlx5_core)' 'HOOKS=(base modconf)' COMPRESSION=cat >/etc/mkinitcpio.conf
	printf '%s\n' "ALL_kver=/boot/vmlinuz-$old" 'PRESETS=(default)' "default_image=/boot/initrd.img-$old" >/etc/mkinitcpio.d/linux.preset
	mkinitcpio -p linux
}

# Boot through systemd-boot, from what kernel-install and ukify make.
make_unified_image() {
	sed -i 's/ noauto / defaults /' /etc/fstab
	mount /boot/efi
	rm -r /boot/efi/EFI
	bootctl install --no-variables
	echo layout=uki >/etc/kernel/install.conf
	sed 's/BOOT_IMAGE=[^ ]* //' /proc/cmdline >/etc/kernel/cmdline
	echo mlx5_core >>/etc/initramfs-tools/modules
	update-initramfs -u
	kernel-install add "$old" "/boot/vmlinuz-$old" "/boot/initrd.img-$old"
}
