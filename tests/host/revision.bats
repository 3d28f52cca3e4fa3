#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A kernel is upgraded under the same release name, with a change to the driver. However
# we were installed, the module that then loads has that change. See also install.bats.

load ../lib/helpers
load ../lib/packages
load machine
load revised

setup_file() {
	prepare_disk
	cp "$(our_package deb "$version")" "$disks/files/ours.deb"
	prepare_compiled "$old_kernel" "$version"
	prepare_revised
}

upgrade='/lab/revise "$old" /tmp/debs && dpkg -i /tmp/debs/*.deb /lab/revised-source.deb'

# boots_revised DISK VERSION: the card runs on those modules, with the change. More may follow on standard input.
boots_revised() {
	boot "$1" "$1-booted" <<-END
		runs "\$old" "$2"
		logged 'mlx5_core.*revised firmware: ' 2
		$(cat)
	END
}

@test "in-place upgrade, with the package" {
	boot base package <<-END
		apt_get install /lab/ours.deb
		$upgrade
	END
	boots_revised package '$ours' <<<'says 0 "+deb2, this kernel" mlx5-backport status'
}

@test "in-place upgrade, with plain DKMS" {
	boot base plain <<-END
		dpkg-deb -x /lab/ours.deb /tmp/ours
		rm /tmp/ours/usr/src/*/.packaged
		dkms add /tmp/ours/usr/src/*
		dkms install "mlx5-backport/$version" -k "\$old"
		same 'what the kernel has' "\$(found "\$old")" "\$ours"
		$upgrade
	END
	boots_revised plain '$ours' <<-END
		dkms remove "mlx5-backport/$version" -k "\$old"
		same 'what the kernel has' "\$(found "\$old")" stock
		file=\$(modinfo -n mlx5_core)
		xz -dcf "\$file" | grep -aq 'revised firmware: ' || fail 'the old stock module is back'
	END
}

@test "in-place upgrade, with a binary package" {
	# A package's build differs only in its debug information, so kbuild's output is reused.
	local package='
		dpkg-deb -x /lab/ours.deb /tmp/ours
		mkdir /tmp/bin
		printf "%s\n" "#!/bin/sh" "[ -f \$2/vmlinux ] && [ -x /usr/bin/pahole ] && KCFLAGS=\" \" || KCFLAGS=\"-g0 \"" \
			"export KCFLAGS" "exec $(command -v make) \"\$@\"" >/tmp/bin/make
		chmod +x /tmp/bin/make
		PATH=/tmp/bin:$PATH /tmp/ours/usr/bin/mlx5-backport package --out /tmp/packages
		dpkg -i /tmp/packages/*-"$old"_*.deb
		same "what the kernel has" "$(found "$old")" "$ours"
		rm -r /tmp/ours /tmp/bin /tmp/packages'
	boot base binary <<-END
		$package
		$upgrade
	END
	boots_revised binary stock <<-END
		says 1 'Make a package for that version' mlx5-backport status
		$package
	END
	boots_revised binary-booted '$ours' <<<'mlx5-backport status'
}
