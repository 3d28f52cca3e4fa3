#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# From a signed repository of the real drivers to a checked host, which boots from a disk and has no compiler.

load ../lib/helpers
load ../lib/packages
load machine
load repo

setup_file() {
	prepare_sites deb
	cp -R "$top/packaging/ansible" "$disks/files"
}

# What mlx5-backport-selftest needs of Debian, and the guest's own archive lacks.
fetch_ping() {
	"$top/tests/lib/enter" --network "$root" "$1/host" sh -c 'cd /share && apt-get -qq update && apt-get -qq download iputils-ping libcap2-bin'
	mv "$1"/host/share/*.deb "$1"
	rm -rf --one-file-system "$1/host"
}

subscribed() {
	bare
	[ -f "$disks/subscribed.qcow2" ] || boot bare subscribed <<-'END'
		file=$(ls /srv/site/pool/"$old"/*/*.deb)
		cp "$file" /tmp/good
		printf x | dd of="$file" bs=1 seek=100000 conv=notrunc status=none
		says 100 'Hash Sum mismatch' sh -e /lab/subscribe
		same 'what the kernel has' "$(found "$old")" stock
		cp /tmp/good "$file"
		apt_get install mlx5-backport-modules
	END
}

@test "repository: a tampered package is rejected, and one update brings a kernel with its modules" {
	subscribed
	boot subscribed updated <<-'END'
		runs "$old" "$ours"
		rm -r /srv/site && cp -R /lab/site /srv/site
		apt_get update
		says 0 "installing for $new" apt_get dist-upgrade "$new_image"
	END
	boot updated scratch <<-'END'
		runs "$new" "$ours"
		says 0 'fixed in the loaded modules' mlx5-backport status
	END
}

@test "repository: modules that come a day late find the host on the stock driver, and reload switches over" {
	subscribed
	boot subscribed waiting <<-'END'
		says 0 "no modules for $new yet" apt_get install "$new_image"
	END
	boot waiting arrived <<-'END'
		same 'the kernel and its modules' "$(uname -r) $(loaded)" "$new stock"
		says 1 'The repository had no modules for it yet' mlx5-backport status
		rm -r /srv/site && cp -R /lab/site /srv/site
		apt_get update
		apt_get dist-upgrade ethtool

		# systemd-networkd brings its own interface back.
		printf '%s\n' '[Match]' Name=ib0 '[Network]' Address=10.3.0.1/24 >/etc/systemd/network/ib0.network
		systemctl start systemd-networkd
		within 60 sh -c 'ip address show ib0 | grep -q 10.3.0.1'
		says 0 'reloaded: the installed modules' mlx5-backport reload
		same 'what is loaded' "$(loaded)" "$ours"
		! grep -F 10.3.0.1 /var/log/mlx5-backport/reload-commands.log || fail "reload did the manager's work"
		says 0 10.3.0.1 ip address show ib0
		mlx5-backport status

		# Modules that are loaded later in that boot are stock too.
		says 0 'reloaded: the stock modules' mlx5-backport reload --stock
		rmmod ib_ipoib && modprobe ib_ipoib
		same 'what is loaded' "$(loaded)" stock
		says 1 'reload --stock' mlx5-backport status
		rm /etc/systemd/network/ib0.network
	END
	boot arrived scratch <<<'runs "$new" "$ours"'
}

@test "role: the second run changes nothing, and a failed selftest stops the rollout" {
	bare
	give_tools ansible 'ansible-core python3-apt'
	cp -R "$(cached "fleet/ping/$SUITE" "$(echo "$root" | digest)" fetch_ping)" "$disks/files/ping"
	deadline=3000 boot bare scratch <<-'END'
		dpkg -i /lab/ping/*.deb
		add_tools
		printf '%s ansible_connection=local ansible_become=false ansible_python_interpreter=/usr/bin/python3\n' one two >/tmp/hosts
		roll() {
			LC_ALL=C.UTF-8 ansible-playbook -i /tmp/hosts /lab/ansible/rollout.yml -e mlx5_backport_url=file:/srv/site \
				-e mlx5_backport_key=/srv/site/mlx5-backport.asc -e mlx5_backport_switch=reload \
				-e '{"mlx5_backport_packages": ["mlx5-backport-selftest", "ethtool"]}' "$@"
		}
		same 'what is loaded' "$(loaded)" stock
		says 0 'changed=4 ' roll --limit one
		same 'what is loaded' "$(loaded)" "$ours"
		says 0 'changed=0 ' roll --limit one

		driver unbind "$(function_of 1)"
		says 2 'no driver is bound to it' roll
		! grep -q '^two ' /tmp/said || fail 'the rollout went on to the second host'
	END
}
