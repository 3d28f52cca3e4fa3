#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# repo-apt.bats with dnf, rpm and rpms of the real drivers. The guest and its kernels are still Debian's.

load ../lib/helpers
load ../lib/packages
load machine
load repo

setup_file() { prepare_sites rpm; }

subscribed() {
	[ ! -f "$disks/subscribed.qcow2" ] || return 0
	bare
	give_tools dnf 'createrepo-c dnf rpm'
	boot bare subscribed <<-'END'
		add_tools
		/lab/to-dnf "$new"
		file=$(ls /srv/site/pool/"$old"/*/*.rpm)
		cp "$file" /tmp/good
		printf x | dd of="$file" bs=1 seek=100000 conv=notrunc status=none
		says 1 checksum sh -e /lab/subscribe
		same 'what the kernel has' "$(found "$old")" stock
		cp /tmp/good "$file"
		says 0 "installing for $old" dnf install mlx5-backport-modules
	END
	rm -r "$disks/files/tools"
}

@test "dnf: a tampered package is rejected, and one update brings a kernel with its modules" {
	subscribed
	boot subscribed updated <<-'END'
		runs "$old" "$ours"
		rm -r /srv/site && cp -R /lab/site /srv/site
		printf '%s\n' upgrade 'install kernel' run >/tmp/update
		says 0 "installing for $new" dnf --refresh --enablerepo distribution shell /tmp/update
		! grep 'keeps the stock driver' /tmp/said || fail 'it said that the modules are late'
	END
	boot updated scratch <<-'END'
		runs "$new" "$ours"
		says 0 'fixed in the loaded modules' mlx5-backport status
	END
}

@test "dnf: modules that come a day late find the host on the stock driver, and are used from the next boot" {
	subscribed
	boot subscribed waiting <<<'says 0 "no modules for $new yet" dnf --enablerepo distribution install kernel'
	boot waiting arrived <<-'END'
		same 'the kernel and its modules' "$(uname -r) $(loaded)" "$new stock"
		says 1 'The repository had no modules for it yet' mlx5-backport status
		rm -r /srv/site && cp -R /lab/site /srv/site
		says 0 "installing for $new" dnf --refresh upgrade
	END
	boot arrived scratch <<<'runs "$new" "$ours"'
}
