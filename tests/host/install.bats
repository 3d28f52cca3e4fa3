#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The deb and the real drivers on a Debian host with a disk, apt and a boot loader.
# Jobs run in the guest, with guest/host.sh.

load ../lib/helpers
load ../lib/packages
load machine

setup_file() { prepare_machine; }

# The disks that several tests start from.
installed() {
	[ -f "$disks/installed.qcow2" ] || boot base installed <<-'END'
		runs "$old" stock
		apt_get install /lab/ours.deb
		says 1 'a reboot switches over' mlx5-backport status
	END
}

upgraded() {
	installed
	[ -f "$disks/upgraded.qcow2" ] || boot installed upgraded <<-'END'
		runs "$old" "$ours"
		says 0 'mlx5_backport_healthy 1' mlx5-backport status --prometheus
		apt_get install "$new_image" "linux-headers-$new" "$new_source"
	END
}

@test "install: after a reboot ours is loaded and passes traffic, and so after a kernel upgrade" {
	upgraded
	boot upgraded scratch <<-'END'
		runs "$new" "$ours"
		says 0 'fixed in the loaded modules' mlx5-backport status
	END
}

@test "no source: the kernel upgrade finishes and runs the stock driver, until the source arrives" {
	installed
	boot installed waiting <<-'END'
		says 0 "$new keeps the stock driver" apt_get install "$new_image" "linux-headers-$new"
		same 'what dpkg has left undone' "$(dpkg --audit)" ''
	END
	boot waiting arrived <<-'END'
		runs "$new" stock
		says 1 "apt-get install $new_source" mlx5-backport status
		apt_get install "$new_source"
	END
	boot arrived scratch <<-'END'
		runs "$new" "$ours"
		mlx5-backport status
	END
}

@test "package: an upgrade covers both kernels, and a purge leaves them as Debian shipped them" {
	upgraded
	boot upgraded next <<-'END'
		apt_get install /lab/next.deb
		same 'what the old kernel has' "$(found "$old")" "$next"
	END
	boot next purged <<-'END'
		runs "$new" "$next"
		apt_get purge mlx5-backport-dkms
		packages=$(cd /srv/archive && ls -- *"-$old"*.deb *"-$new"*.deb | sed 's/\.deb$//')
		same 'what dpkg finds changed' "$(dpkg --verify $packages 2>&1)" ''
		same 'what is left' "$(find /boot /etc /usr/lib /usr/bin /usr/src /var/lib /var/log -name '*mlx5?backport*')" ''
		same 'what the old kernel has' "$(found "$old")" stock
		same 'what the images have of ours' "$(lsinitramfs /boot/initrd.img-* | grep -E 'backport|updates/' || :)" ''
	END
	boot purged scratch <<<'runs "$new" stock'
}

@test "boot menu: mlx5_backport=off, typed into GRUB, loads the stock modules" {
	installed
	boot installed menu <<<"sed -i 's/set timeout=0/set timeout=-1/' /boot/grub/grub.cfg"
	type_slowly() { for ((i = 0; i < ${#1}; i++)); do printf %s "${1:i:1}" >&5 && sleep 0.15; done; }
	# Edit the entry: go to its end, up three lines to "linux", to that line's end, and boot.
	meanwhile() {
		appears 'Advanced options' "$run/console" && type_slowly e && appears setparams "$run/console" &&
			type_slowly "$(printf '\016%.0s' {1..30})"$'\020\020\020\005 mlx5_backport=off\030'
	}
	boot menu scratch <<-'END'
		runs "$old" stock
		says 1 'This boot has mlx5_backport=off' mlx5-backport status
	END
}

@test "power cut: at ten moments of an install, the host boots with a working, matching set" {
	meanwhile() {
		for count in {1..10}; do
			until [ "$(grep -cs '^power cut: ' "$run/output")" = "$count" ]; do
				kill -0 "$qemu" && sleep 0.2 || return
			done
			# The monitor works out the sum once the guest has stopped.
			printf '%s\n' stop "print/d 7700+$count" >&7
			appears $((7700 + count)) "$run/monitor" || return
			cp "$disks/new.qcow2" "$disks/cut-$(sed -n 's/^power cut: //p' "$run/output" | tail -n 1).qcow2"
			echo cont >&7
			echo >&6
		done
	}
	boot base scratch <<-'END'
		for program in tar cp dkms depmod mkinitramfs mv; do ln -s /lab/cut "/usr/local/sbin/$program"; done
		apt_get install /lab/ours.deb
	END
	moments=$(sed -n 's/^power cut: //p' <<<"$said")
	same "$(wc -l <<<"$moments")" 10

	meanwhile() { :; }
	for moment in $moments; do
		wanted=stock repair=
		[ "$moment" != after-the-new-initramfs ] || wanted='$ours'
		[ "$moment" != second-module-unwritten ] || repair='dpkg --configure -a'
		echo "after the cut $moment:"
		boot "cut-$moment" "after-$moment" <<-END
			runs "\$old" "$wanted"
			rm -f /usr/local/sbin/*
			$repair
		END
	done
	boot after-second-module-unwritten scratch <<-'END'
		runs "$old" "$ours"
		mlx5-backport status
	END
}

@test "secure boot: refused without the key, loaded with it" {
	firmware=$("$top/ci/root" trixie firmware)
	variables=$firmware/usr/share/OVMF/OVMF_VARS_4M.ms.fd
	boot base refused <<-'END'
		says 0 'SecureBoot enabled' mokutil --sb-state
		says 0 'DKMS has no key yet' apt_get install /lab/ours.deb
		sh -c "$(sed -n 's/.*Make one with: \(.*\)\. Then .*/\1/p' /tmp/said | head -n 1)" 2>/dev/null
		says 1 'mokutil --import /var/lib/dkms/mok.pub' mlx5-backport autoinstall
		same 'what the kernel has' "$(found "$old")" stock
		echo "certificate $(base64 -w 0 /var/lib/dkms/mok.pub)"
	END

	# What MokManager does when the operator confirms on the console.
	mkdir -p "$BATS_TEST_TMPDIR/share"
	sed -n 's/^certificate //p' <<<"$said" | base64 -d | openssl x509 -inform DER >"$BATS_TEST_TMPDIR/share/mok.pem"
	"$top/tests/lib/enter" "$firmware" "$BATS_TEST_TMPDIR" virt-fw-vars -i "${variables#"$firmware"}" \
		-o /share/variables --add-mok 605dab50-e046-4300-abb6-3dd810dd8b23 /share/mok.pem
	variables=$BATS_TEST_TMPDIR/share/variables
	boot refused enrolled <<-'END'
		runs "$old" stock
		mlx5-backport autoinstall
	END
	boot enrolled scratch <<-'END'
		says 0 '[integrity]' cat /sys/kernel/security/lockdown
		runs "$old" "$ours"
		same 'the taint of mlx5_core' "$(cat /sys/module/mlx5_core/taint)" O
	END
}
