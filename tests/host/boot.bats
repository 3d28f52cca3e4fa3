#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Which modules a boot uses, with the real drivers and each kind of boot image.
# Jobs run in the guest, with guest/host.sh and guest/boot.sh.

load ../lib/helpers
load ../lib/packages
load machine

setup_file() {
	prepare_disk
	prepare_compiled "$old_kernel" "$version"
	copy_checkout "$disks/files/product" "$version"
}

on_debian_13() { [ "$SUITE" = trixie ] || skip 'only on Debian 13'; }
with_secure_boot() { variables=$("$top/ci/root" trixie firmware)/usr/share/OVMF/OVMF_VARS_4M.ms.fd; }

# The host has rules of every kind for modprobe, and loads no IPoIB by itself.
installed() {
	[ -f "$disks/installed.qcow2" ] || boot base installed <<-'END'
		operators_rules >/etc/modprobe.d/lab.conf
		rm /etc/modules-load.d/lab.conf
		backport install
	END
}

@test "ordinary boot: ours loads under the operator's rules, and a late rejection brings the whole stock set" {
	installed
	boot installed scratch <<-'END'
		heeds_the_operator "$ours"
		runs "$old" "$ours"
		[ ! -e /run/mlx5-backport/fallback ] || fail "$(cat /run/mlx5-backport/fallback)"
		backport status

		modprobe -r ib_ipoib
		ip netns delete far
		says 1 'Invalid argument' modprobe ib_ipoib send_queue_size=many
		[ ! -e /run/mlx5-backport/fallback ] || fail "$(cat /run/mlx5-backport/fallback)"
		spoil_symbols ib_ipoib
		says 1 'Invalid argument' modprobe ib_ipoib 3</dev/infiniband/uverbs0
		same 'what a card in use has' "$(loaded mlx5_core mlx5_ib)" "$ours"
		falls_back 'cannot take over a card that is in use'
		modprobe ib_ipoib
		runs "$old" stock
		falls_back 'the kernel rejected our ib_ipoib for its symbols'
	END
}

@test "symbols: a module that the kernel would reject is noticed before the card is in use" {
	installed
	boot installed spoiled <<<'spoil_symbols ib_ipoib'
	boot spoiled scratch <<-'END'
		same 'what was loaded before IPoIB' "$(loaded mlx5_core mlx5_ib)" stock
		heeds_the_operator stock
		runs "$old" stock
		falls_back 'the symbols of our ib_ipoib'
	END
}

@test "secure boot: turned on after an install, the stock driver passes traffic and status says why" {
	installed
	with_secure_boot
	boot installed scratch <<-'END'
		says 0 'SecureBoot enabled' mokutil --sb-state
		heeds_the_operator stock
		runs "$old" stock
		falls_back 'the kernel rejected our mlx5_core for its signature'
	END
}

@test "off: mlx5_backport=off loads the stock modules, with a softdep on mlx5_core" {
	installed
	boot installed off <<<'boot_next mlx5_backport=off'
	boot off scratch <<-'END'
		heeds_the_operator stock
		runs "$old" stock
		falls_back 'the command line has mlx5_backport=off'
	END
}

@test "replaced kernel: with no hook run, the boot uses the kernel's own modules" {
	installed
	boot installed replaced <<<'replace_stock_module mlx5_ib'
	boot replaced scratch <<-'END'
		heeds_the_operator stock
		runs "$old" stock
		falls_back 'the kernel has been replaced'
	END
}

@test "cut off: after half an uninstall, the boot uses the whole previous set" {
	installed
	boot installed halfway <<-'END'
		printf '%s\n' '#!/bin/sh' '/usr/sbin/dkms "$@"' 'kill -KILL $(cat /tmp/pid) $PPID' >/usr/local/sbin/dkms
		chmod +x /usr/local/sbin/dkms
		says 137 '' sh -c 'echo $$ >/tmp/pid; echo; exec /lab/product/scripts/mlx5-backport uninstall'
		rm /usr/local/sbin/dkms
		same 'what the disk has' "$(found "$old")" stock
	END
	boot halfway scratch <<-'END'
		heeds_the_operator "$ours"
		runs "$old" "$ours"
		falls_back 'an install or uninstall was cut off'
	END
}

# dracut_host DISK ARGUMENTS: that host, with an image that dracut made with those.
dracut_host() {
	on_debian_13
	installed
	give_tools dracut dracut-core
	boot installed "$1" <<-END
		add_tools
		make_dracut_image $2
	END
}

@test "dracut: its image boots with our modules, and heeds mlx5-backport=off before systemd-modules-load" {
	dracut_host dracut "--modules 'base systemd systemd-initrd systemd-journald systemd-modules-load systemd-udevd dracut-systemd kernel-modules rootfs-block'"
	boot dracut off <<-'END'
		loaded_by_the_image
		heeds_the_operator "$ours"
		runs "$old" "$ours"
		backport status
		boot_next mlx5-backport=off rd.modules_load=mlx5_core
	END
	boot off scratch <<-'END'
		loaded_by_the_image
		heeds_the_operator stock
		runs "$old" stock
		! logged 'taints kernel' || fail 'ours was loaded first'
		falls_back 'the command line has mlx5_backport=off'
	END
}

@test "dracut: without systemd, its image falls back under Secure Boot" {
	dracut_host plain-dracut "--modules 'base kernel-modules rootfs-block udev-rules'"
	with_secure_boot
	boot plain-dracut scratch <<-'END'
		loaded_by_the_image
		heeds_the_operator stock
		runs "$old" stock
		falls_back 'the kernel rejected our mlx5_core for its signature'
	END
}

@test "unified image: systemd-boot starts it with our modules" {
	on_debian_13
	give_tools unified 'systemd-boot-efi systemd-boot-tools systemd-ukify'
	boot base unified <<-'END'
		add_tools
		make_unified_image
		backport install
	END
	boot unified scratch <<-'END'
		says 0 systemd-stub sh -c 'tr -d "\0" </sys/firmware/efi/efivars/$(ls /sys/firmware/efi/efivars | grep ^StubInfo)'
		loaded_by_the_image
		runs "$old" "$ours"
		backport status
	END
}

# Debian has no mkinitcpio. MKINITCPIO names a folder with the usr and etc of an installed one.
# It looks for busybox and its tools where Arch has them.
@test "mkinitcpio: its image boots with our modules, and falls back under Secure Boot" {
	on_debian_13
	[ -n "${MKINITCPIO-}" ] || skip 'MKINITCPIO is not set'
	tar -C "$MKINITCPIO" -cf "$disks/files/mkinitcpio.tar" usr etc
	installed
	# Debian's static busybox would run its own modprobe, and not kmod's.
	give_tools mkinitcpio 'busybox libarchive-tools'
	boot installed mkinitcpio <<-'END'
		add_tools
		install -D /usr/bin/busybox /usr/lib/initcpio/busybox
		(cd /usr/sbin && cp blkid switch_root modinfo depmod modprobe ldconfig /usr/bin)
		make_mkinitcpio_image
	END
	boot mkinitcpio scratch <<-'END'
		loaded_by_the_image
		heeds_the_operator "$ours"
		runs "$old" "$ours"
	END
	with_secure_boot
	boot mkinitcpio scratch <<-'END'
		loaded_by_the_image
		heeds_the_operator stock
		runs "$old" stock
		falls_back 'the kernel rejected our mlx5_core for its signature'
	END
}
