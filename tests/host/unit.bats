#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The unit that fetches source, under the real systemd and logind. tests/fleet/fetch-*.bats have
# the package managers, in roots where no systemd runs.

load ../lib/helpers
load ../lib/packages
load machine

setup_file() {
	prepare_disk
	cp "$(our_package deb "$version")" "$disks/files/ours.deb"
	cp "$top/tests/fleet/repository.sh" "$disks/files"
	prepare_compiled "$old_kernel" "$version"
	give_tools unit 'apt-utils dbus-daemon dbus gpg gpg-agent'
}

@test "fetch unit: it gets the source after apt has finished, and no shutdown or stop cuts its install short" {
	boot base fetched <<-'END'
		add_tools
		systemd-sysusers
		systemctl daemon-reload
		systemctl start dbus.socket systemd-logind
		apt_get purge "${old_source%=*}"
		mkdir -p /share/archive
		mv /srv/archive/linux-source-*.deb /share/archive
		(. /lab/repository.sh && make_keys && index_debs distribution)
		echo 'deb [signed-by=/share/distribution.asc] file:/share/archive ./' >/etc/apt/sources.list

		says 0 'mlx5-backport-fetch.service will fetch the source' apt_get install /lab/ours.deb
		within 300 sh -c 'systemd-inhibit --list | grep "mlx5-backport .* shutdown .* block"'
		says 1 'Operation inhibited by "mlx5-backport"' systemctl poweroff --check-inhibitors=yes
		same 'what the kernel has meanwhile' "$(found "$old")" stock
		systemctl stop mlx5-backport-fetch
		journalctl -u mlx5-backport-fetch -o cat
		same 'what the kernel has' "$(found "$old")" "$ours"
		same 'the result of the unit' "$(systemctl show --value -p Result mlx5-backport-fetch)" success
		[ ! -e "/usr/src/${old_source%=*}.tar.xz" ] || fail 'the source package was installed'
	END
	boot fetched scratch <<-'END'
		runs "$old" "$ours"
		mlx5-backport status
	END
}
