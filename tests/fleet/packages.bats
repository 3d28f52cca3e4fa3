#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What make dist, deb and rpm write.

load ../lib/helpers
load ../lib/packages

@test "the tarball is the same from another folder, time and umask, and from itself" {
	cd "$BATS_TEST_TMPDIR"
	copy_checkout "$PWD/one" "$version"
	git -C one init -q
	git -C one add .
	GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -C one -c user.name=test -c user.email=test@example.org commit -qm test
	(umask 077 && git clone -q one 'the other')
	echo secret >one/untracked.key
	make -s -C one dist
	TZ=Asia/Tokyo make -s -C 'the other' dist
	tarball=dist/mlx5-backport-$version.tar.xz
	cmp "one/$tarball" "the other/$tarball"
	tar -xf "one/$tarball"
	make -s -C "mlx5-backport-$version" dist
	cmp "one/$tarball" "mlx5-backport-$version/$tarball"
	"mlx5-backport-$version/scripts/mlx5-backport" --version
}

@test "lintian finds no error or warning" {
	lintian --allow-root --fail-on error,warning "$(our_packages deb "$version")"/*.deb
}

@test "rpmlint finds no error" {
	run rpmlint -r "$top/packaging/rpm/rpmlintrc" "$(our_packages rpm "$version")"/*.rpm
	expect 0 '5 packages' ' 0 errors'
}

@test "the packaged command, scan, model and tools run with no checkout" {
	cd "$BATS_TEST_TMPDIR"
	for package in "$(our_packages deb "$version")"/*.deb; do dpkg-deb -x "$package" .; done
	run usr/bin/cxsim --help
	expect 0 'usage: cxsim'
	run usr/bin/uverbs-trace run --all -- cat /sys/class/net/lo/mtu
	expect 0 'file open = 0'
	run usr/bin/mlx5-traffic loopback no-such-device
	expect 77 'libibverbs does not see the device'
	tree=$(kernel_fact debian-6.12 tree)
	backport=usr/bin/mlx5-backport
	same "$(states "$tree")" "$(expected_states 6.12)"
	run "$backport" scan "$tree/$core/diag/fs_tracepoint.h"
	expect 1 enum-bit-test
}

@test "a warning stops the tools only where the tests build them" {
	cd "$BATS_TEST_TMPDIR"
	cp -R "$top/tools" .
	for tool in cxsim uverbs-trace; do
		sed -i '1a #warning unforeseen' "tools/$tool/main.c"
		set -- make -s -C "tools/$tool" "MLX5_HEADERS=$(kernel_fact debian-6.12 tree)/include/linux/mlx5" \
			CFLAGS=-O0 "O=$PWD" "$PWD/$tool"
		run "$@" WERROR=-Werror
		expect 2 'error: #warning unforeseen'
		run "$@"
		expect 0 'warning: #warning unforeseen'
	done
}

@test "both packages ship the unit that fetches source, and systemd finds no fault in any of our units" {
	cd "$BATS_TEST_TMPDIR"
	mkdir -p host/upper
	dpkg-deb -x "$(our_package deb "$version")" host/upper
	same "$(rpm -qpl "$(our_package rpm "$version")" | grep '/systemd/.*mlx5' | sort)" \
		"$(find host/upper/usr/lib/systemd -type f | sed 's|^host/upper||' | sort)"
	for kind in path service; do
		cp "$top/packaging/units/watch.$kind" "host/upper/usr/lib/systemd/system/mlx5-backport-watch.$kind"
	done
	run "$top/tests/lib/enter" "$("$top/ci/root" trixie images)" "$PWD/host" \
		systemd-analyze verify --man=no mlx5-backport-{fetch.service,fetch.timer,repo.service,repo.timer,watch.service,watch.path}
	same "$status $output" '0 '
}

@test "the manual's links work in the deb and the rpm, which have every page and the example log" {
	cd "$BATS_TEST_TMPDIR"
	mkdir deb rpm
	for package in "$(our_packages deb "$version")"/*.deb; do dpkg-deb -x "$package" deb; done
	for package in "$(our_packages rpm "$version")"/*.rpm; do
		[[ $package == *.src.rpm ]] || rpm2cpio "$package" | (cd rpm && cpio -idu --quiet)
	done
	for manual in {deb,rpm}/usr/share/doc/mlx5-backport-{dkms,cxsim,uverbs-trace}; do
		python3 "$top/tests/docs/check_links.py" "$manual"
		diff -r "$top/docs" "$manual/docs"
		for page in "$top"/*.md "$top/LICENSE" "$top"/{mlx5_core,mlx5_ib,ipoib}/README.md; do
			cmp "$page" "$manual/${page#"$top"/}"
		done
	done
	for format in deb rpm; do
		run "$format/usr/bin/mlx5-backport" diagnose "$format/usr/share/doc/mlx5-backport-dkms/examples/oops.log"
		expect 1 'fs-trace-counter: '
	done
}
