#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# "mlx5-backport repo" with the real apt and gpg, on hosts that are laid out as Debian is.

load ../lib/helpers
load ../lib/roots
load ../lib/hosts
load ../lib/packages
load fetch
load repo
load repo-apt

first=6.1.0-101-amd64 second=6.1.0-102-amd64

setup_file() {
	prepare_debian
	offer 101
	prepare_client
	repo --gpg-key site >"$BATS_FILE_TMPDIR/first-run"
}

apt_in() { on_client inside env DEBIAN_FRONTEND=noninteractive apt-get -q "$@"; }
upgrade() { apt_in update -o APT::Update::Error-Mode=any && apt_in dist-upgrade; }

# The host has the first kernel, and runs the lines that repo printed.
subscribe() {
	apt_in update
	apt_in install linux-image-amd64
	on_client inside sh -ec "$(sed -n 's/^    //p' "$BATS_FILE_TMPDIR/first-run")"
}

# bats test_tags=quick
@test "one package brings the modules with each kernel, also when they are late" {
	subscribe
	same "$(versions_for "$first")" "$all_ours"

	offer 102
	run upgrade
	expect 0 "Setting up linux-image-$second" "no modules for $second yet, so it keeps the stock driver"
	same "$(versions_for "$second")" "$all_stock"
	run client_status
	expect 1 'The repository had no modules for it yet'

	run repo --gpg-key site
	expect 0 "fetching the headers of $second" "$second: built" "$first: current" 'is updated'
	upgrade
	same "$(versions_for "$second")" "$all_ours"
	client_status
	inside test ! -e "/lib/modules/$second"
}

@test "modules that come first wait for their kernel, which then needs no repository, and go with it" {
	subscribe
	offer 102
	repo --gpg-key site
	apt_in update
	apt_in install mlx5-backport-modules
	on_client inside test ! -e "/lib/modules/$second"
	client_status
	rm -r "$builder$site"
	run apt_in dist-upgrade
	expect 0 "installing for $second"
	expect_no 'keeps the stock driver'
	same "$(versions_for "$second")" "$all_ours"

	apt_in purge "linux-image-$first"
	on_client inside test ! -e "/lib/modules/$first"
	same "$(client_status --json | jq -r '[.kernels[].kernel, .healthy] | join(" ")')" "$second true"
	apt_in purge 'mlx5-backport-*'
	same "$(versions_for "$second")" "$all_stock"
	same "$(on_client inside find /usr/lib /usr/bin /var/lib/mlx5-backport -name '*mlx5?backport*' 2>/dev/null)" ''
}

@test "with the package that holds kernels back, a kernel waits for its modules" {
	subscribe
	apt_in install mlx5-backport-modules-hold
	offer 102
	upgrade
	on_client inside test ! -e "/lib/modules/$second"
	on_client inside dpkg -s linux-image-amd64 mlx5-backport-modules-hold >/dev/null
	repo --gpg-key site
	upgrade && upgrade
	same "$(versions_for "$second")" "$all_ours"
}

# bats test_tags=quick
@test "a tampered package or index is rejected" {
	tamper "$first" deb
	run subscribe
	expect 100 'Hash Sum mismatch'
	same "$(versions_for "$first")" "$all_stock"
	sed -i 's/^Label: .*/Label: other/' "$builder$site/InRelease"
	run upgrade
	expect 100 BADSIG
}

@test "a changed patch gives a higher version, the old one stays for a rollback, and --prune removes it" {
	subscribe
	before=$(site_files) old=$(summary '.kernels[0].version')
	run repo --gpg-key site
	expect 0 "$first: current, $old" 'is unchanged'
	same "$(site_files)" "$before"

	local_patch mine.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	repo --gpg-key site
	dpkg --compare-versions "$(summary '.kernels[0].version')" gt "$old"
	upgrade
	same "$(on_client inside modinfo -k "$first" -F local mlx5_ib)" yes
	apt_in --allow-downgrades install "mlx5-backport-modules-$first=$old"
	same "$(on_client inside modinfo -k "$first" -F local mlx5_ib)$(versions_for "$first")" "$all_ours"

	repo --gpg-key site --prune 1
	run -1 grep -F "Version: $old" "$builder$site/Packages"
	same "$(find "$builder$site/pool/$first" -name '*.deb' | wc -l)" 4
	touch -d '25 hours ago' "$builder$site"/pool/*/*/pruned
	repo --gpg-key site
	same "$(find "$builder$site/pool/$first" -name '*.deb' | wc -l)" 2
	upgrade
}

@test "the same inputs give the same modules, wherever they are built, and the package records them" {
	inside mkdir /var/tmp/elsewhere
	use_settings 'cache = /var/tmp/other-cache'
	inside env TMPDIR=/var/tmp/elsewhere mlx5-backport repo --out /share/again --jobs 1
	for each in "$site" /share/again; do
		dpkg-deb -x "$builder$each/pool/$first"/*/*"$first"_*.deb "$BATS_TEST_TMPDIR/${each##*/}"
	done
	cd "$BATS_TEST_TMPDIR" || return
	prebuilt=usr/lib/mlx5-backport/packages/$first/prebuilt
	diff -r {again,'my site'}/"$prebuilt"
	same "$(sed -n 's/: ..*//p' "again/$prebuilt/inputs" | xargs)" 'Kernel Headers Named-source Product Patches Settings Source Proof Compiler'
}

@test "a kernel that fails does not stop the others, and other flavours and superseded kernels are left out" {
	for each in 100 102 103 '103 cloud-amd64'; do
		# shellcheck disable=SC2086
		offer $each
	done
	rm "$builder"/share/archive/source-10[03].deb
	publish 'index_debs distribution'
	run --separate-stderr repo --gpg-key site --json
	expect 1 'no new packages for 6.1.0-103-amd64' 'other flavours'
	same "$output" "$(cat "$builder$site/summary.json")"
	same "$(results) $(summary .ok)" "6.1.0-103-amd64=failed $second=built $first=current 6.1.0-100-amd64=skipped false"
	[[ $(summary '.kernels[0].reason') == *'do not offer linux-source-6.1'* ]]

	run repo --gpg-key site --kernel '*-102-*' --kernel 6.1.0-7-amd64
	expect 1 '6.1.0-7-amd64: failed: no such kernel'
	same "$(results)" "$second=current 6.1.0-7-amd64=failed $first=kept"
}

@test "a kernel that is no longer offered is still kept up to date, and is dropped only by --prune with every archive read" {
	subscribe
	offer 102
	rm "$builder"/share/archive/*101*
	publish 'index_debs distribution'
	local_patch mine.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	repo --gpg-key site
	same "$(results)" "$second=built $first=built"

	inside_sh 'echo "deb file:/share/nowhere ./" >/etc/apt/sources.list.d/broken.list'
	run repo --gpg-key site --prune 5
	expect 1 'New kernels may have been missed' "$first: current"
	inside rm /etc/apt/sources.list.d/broken.list
	repo --gpg-key site --prune 5
	same "$(results)" "$second=current $first=dropped"
	run -1 grep -F "$first" "$builder$site/Packages"
	upgrade
	apt_in autoremove
	same "$(versions_for "$first")$(versions_for "$second")" "$all_ours$all_ours"
}

@test "the builder keeps the source of a kernel that it removes while the repository covers it, wherever its cache is" {
	inside_sh "mkdir -p /etc/mlx5-backport; echo 'cache = /share/cache' >/etc/mlx5-backport/settings.conf; rm -r /var/cache/mlx5-backport"
	repo --gpg-key site
	inside /checkout/scripts/host-hook kernel-removed "$first"
	inside test -f "/var/lib/mlx5-backport/source/$first.tar.gz"
	inside rm -r /share/cache
	inside /checkout/scripts/host-hook kernel-removed "$first"
	inside test ! -e "/var/lib/mlx5-backport/source/$first.tar.gz"
}

@test "killed at any change to the repository, it leaves one that hosts can use and that it can finish" {
	subscribe
	offer 102
	local_patch mine.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	usable() {
		on_client inside_sh 'rm -rf /var/lib/apt/lists/*site* /tmp/files; mkdir /tmp/files; cd /tmp/files
			apt-get -qq update -o APT::Update::Error-Mode=any
			apt-get -qq -s dist-upgrade
			apt-get -qq download $(apt-cache pkgnames mlx5-backport)' >/dev/null
	}
	kill_everywhere usable --gpg-key site --prune 1 --kernel "$second"
	rm -r "$builder$site"
	mv "$BATS_TEST_TMPDIR/killed" "$builder$site"
	echo 0 >"$builder/share/fatal"
	repo --gpg-key site
	upgrade
	same "$(versions_for "$second")" "$all_ours"
}

# bats test_tags=quick
@test "a wrong key, folder, format or package is refused, and nothing changes" {
	before=$(fingerprint "$builder$site")
	refused() {
		run repo "${@:3}"
		expect "$1" "$2"
	}
	refused 1 'its hosts would reject it'
	refused 2 "no secret key 'nobody'" --gpg-key nobody
	refused 1 'signed with another key' --gpg-key stranger
	refused 2 'names several' --gpg-key st
	refused 1 'a repository of deb packages' --gpg-key site --format rpm
	refused 2 'not a deb package' --gpg-key site --add /share/site.asc
	same "$(fingerprint "$builder$site")" "$before"
	site=/share/archive refused 1 'not a repository that mlx5-backport made'
}

@test "rpms can be made for a kernel whose release is no version to rpm" {
	site=/share/rpms
	repo --gpg-key site --format rpm
	same "$(results)" "$first=built"
	same "$(cd "$builder$site"/pool/_follow/* && echo *.rpm)" "mlx5-backport-modules-$(basename "$builder$site"/pool/_follow/*)-1.x86_64.rpm"
}

@test "an added package comes along, once" {
	publish 'binary_deb mlx5-backport-selftest 1 none; mv /share/archive/mlx5-backport-selftest* /share/added.deb'
	repo --gpg-key site --add /share/added.deb
	run repo --gpg-key site --add /share/added.deb
	expect 0 'is unchanged'
	on_client inside_sh 'echo "APT::Install-Recommends true;" >/etc/apt/apt.conf.d/zz'
	subscribe
	on_client inside dpkg -s mlx5-backport-selftest
}

@test "in an image build, with no /proc, the image's kernel gets the modules whichever is installed first" {
	echo 'busybox umount /proc' >"$client/mounts"
	cp -a "$client" "$BATS_TEST_TMPDIR/other"
	subscribe
	same "$(versions_for "$first")" "$all_ours"

	client=$BATS_TEST_TMPDIR/other
	on_client inside sh -ec "$(sed -n 's/^    //p' "$BATS_FILE_TMPDIR/first-run")"
	apt_in install linux-image-amd64
	same "$(versions_for "$first")" "$all_ours"
}

@test "with no headers to be had, a kernel that needs rebuilding fails the run, and an empty archive drops none" {
	rm -r "$builder"/share/archive/*.deb "$builder/upper/var/cache/mlx5-backport"
	publish 'index_debs distribution'
	repo --gpg-key site --prune 1
	same "$(results)" "$first=current"
	local_patch mine.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	run repo --gpg-key site --prune 1
	expect 1 "$first: outdated"
}
