#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The forms that source comes in, good and bad.

load ../lib/helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	copy_tree debian-6.1 "$PWD/linux 6.1"
	tar -cf good.tar 'linux 6.1'
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	good=$BATS_FILE_TMPDIR/good.tar tree="$BATS_FILE_TMPDIR/linux 6.1"
	mkdir tmp
	export TMPDIR=$PWD/tmp
}

teardown() { [ -z "$(ls -A "$BATS_TEST_TMPDIR/tmp")" ]; }

rejected() {
	run --separate-stderr "$backport" check --source "$1"
	expect 2 "$@"
	[ -z "$output" ]
}

make_deb() {
	mkdir -p deb/DEBIAN deb/usr/src
	printf 'Package: linux-source-6.1\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: test\n' \
		>deb/DEBIAN/control
	[ $# -gt 0 ] || xz -0 <"$good" >deb/usr/src/linux-source-6.1.tar.xz
	dpkg-deb -Zgzip -z1 -b deb source.deb >/dev/null
}

# make_rpm [PATCH]
make_rpm() {
	xz -0 <"$good" >linux-6.1.tar.xz
	printf '%s\n' 'Name: kernel' 'Version: 6.1' 'Release: 1' 'Summary: test' 'License: GPL-2.0' \
		'Source0: linux-6.1.tar.xz' "${1:+Patch1: $1}" %description test >kernel.spec
	TMPDIR=$PWD rpmbuild --quiet -bs -D "_topdir $PWD" -D "_sourcedir $PWD" -D "_srcrpmdir $PWD" kernel.spec
	mv kernel-*.src.rpm source.rpm
}

# Run that step alone, so that what it wrote stays in work/.
unpack() {
	rm -rf work
	mkdir work
	echo "$PWD/$1" >work/source
	run "$top/scripts/source/unpack" "$PWD/work"
}

fault_patch() {
	cp -R "$tree" a
	cp -R "$tree" b
	put_faults_back "$PWD/b" --keep-headers
	mkdir b/elsewhere
	echo text >b/elsewhere/file
	diff -ruN a b >"$1" || :
}

@test "tarballs are read by content, whatever they are called" {
	for tool in 'xz -0' 'gzip -1' 'bzip2 -1' zstd cat; do
		$tool <"$good" >'my source'
		same "$(states 'my source')" "$todays_states"
	done
}

@test "the top folder may be missing, a dot, or deep" {
	(cd "$tree" && tar -cf - Makefile drivers fs include) >none.tar
	tar -C "$tree" -cf dot.tar .
	tar -C "$tree" -cf deep.tar --transform 's|^\.|usr/src/kernels/v6.1|' .
	for file in none.tar dot.tar deep.tar; do
		same "$(states "$file")" "$todays_states"
	done
}

@test "a folder that holds the tree, or a link to it, will do" {
	ln -s "$tree" link
	same "$(states link)" "$todays_states"
	same "$(states "$BATS_FILE_TMPDIR")" "$todays_states"
}

# bats test_tags=slow
@test "Debian's own linux-source package" {
	same "$(states "$(kernel_fact debian-6.1 deb)")" "$todays_states"
}

@test "a source rpm" {
	make_rpm
	same "$(states source.rpm)" "$todays_states"
}

@test "a source rpm gets Fedora's patch applied" {
	fault_patch patch-6.1-redhat.patch
	make_rpm patch-6.1-redhat.patch
	local script expected=$todays_states
	for script in "$top"/tests/fixes/*/put-back; do
		expected=${expected/$(basename "${script%/*}")=present/$(basename "${script%/*}")=needed}
	done
	[ "$expected" != "$todays_states" ]
	same "$(states source.rpm)" "$expected"
}

@test "a source rpm with other patches to the drivers is refused" {
	fault_patch vendor.patch
	cp vendor.patch vendor.diff
	for patch in vendor.patch vendor.diff; do
		make_rpm "$patch"
		run "$backport" check --source source.rpm
		expect 1 "$patch" 'rpmbuild -bp'
	done
}

@test "a source rpm's patch gets the care that the operator's do" {
	unpacked() {
		make_rpm patch-6.1-redhat.patch
		unpack source.rpm
	}
	good=$PWD/small.tar
	tar -C "$tree" -cf "$good" Makefile "$ipoib"
	mkdir -p {a,b}/"$ipoib"
	cp "$tree/$ipoib/ipoib_fs.c" "a/$ipoib"
	diff -ruN a b >patch-6.1-redhat.patch || :
	unpacked
	expect 0
	[ ! -e "work/tree/$ipoib/ipoib_fs.c" ]
	printf 'diff --git a/%s b/%s\n' "$ib/ah.c" "$ib/ah.c" >>patch-6.1-redhat.patch
	unpacked
	expect 1 truncated 'rpmbuild -bp'
	sed 's/^\treturn 0;/\treturn 1;/' "a/$ipoib/ipoib_fs.c" >"b/$ipoib/ipoib_fs.c"
	diff -rup a b | sed 's/^\(@@.*@@\) .*/\1 int elsewhere(void)/' >patch-6.1-redhat.patch
	unpacked
	expect 1 "only outside 'int elsewhere" 'rpmbuild -bp'
}

@test "a truncated archive is rejected, even if the drivers came out whole" {
	seq 300000 >filler
	cp "$good" long.tar
	tar -rf long.tar filler
	for tool in 'xz -0' 'gzip -1' 'bzip2 -1' zstd; do
		$tool <long.tar | head -c -200 >short
		rejected short 'truncated or damaged'
	done
	head -c -30720 long.tar >short
	rejected short 'truncated or damaged'
}

@test "a truncated package is rejected" {
	make_deb
	make_rpm
	same "$(states source.deb)" "$todays_states"
	for file in source.deb source.rpm; do
		truncate -s -5000 "$file"
		rejected "$file" 'truncated or damaged'
	done
}

@test "property: an archive that is cut or has a byte changed is rejected" {
	RANDOM=11
	xz -0 <"$good" >whole.xz
	size=$(stat -c %s whole.xz)
	for _ in $(seq 6); do
		at=$(((RANDOM * 32768 + RANDOM) % size))
		head -c "$at" whole.xz >broken
		rejected broken
		{ tail -c "+$((at + 1))" whole.xz | head -c 1 | tr '\0-\377' '\1-\377\0' &&
			tail -c "+$((at + 2))" whole.xz; } >>broken
		rejected broken
	done
}

@test "what is no kernel source is rejected with the reason" {
	mkdir empty project headers
	echo 'all:' >project/Makefile
	mkdir -p "headers/$core"
	cp "$tree/$core/Makefile" "headers/$core"
	tar -czf project.tar.gz project
	: >nothing
	mkfifo pipe
	make_deb empty
	rejected missing 'does not exist'
	rejected empty 'empty folder'
	rejected nothing 'empty file'
	rejected pipe 'not a folder or a regular file'
	rejected project 'not a kernel source'
	rejected project.tar.gz 'not a kernel source'
	rejected project/Makefile 'not a tarball'
	rejected headers 'headers package'
	rejected source.deb 'no kernel tarball'
}

@test "two kernels in one archive are rejected" {
	cp "$good" two.tar
	tar -C "$tree" -rf two.tar --transform 's|^\.|other|' .
	rejected two.tar 'more than one kernel tree'
}

@test "paths that climb out are rejected, and nothing lands outside" {
	echo text >file
	for name in ../../../escaped "linux 6.1/$core/../../../../../../../../../../escaped" "$PWD/escaped"; do
		cp "$good" bad.tar
		tar -rPf bad.tar --transform "s|.*|$name|" file
		rejected bad.tar 'climbs out' escaped
		[ -z "$(find "$BATS_RUN_TMPDIR" -name escaped)" ]
	done
}

@test "a link among the drivers is rejected, and not followed" {
	mkdir outside
	ln -s "$PWD/outside" link
	echo text >file
	cp "$good" bad.tar
	tar -rf bad.tar --transform "s|^link|linux 6.1/$core/link|" link
	rejected bad.tar 'is a link'
	tar -rf bad.tar --transform "s|^file|linux 6.1/$core/link/file|" file
	rejected bad.tar
	[ -z "$(ls -A outside)" ]
}

@test "sizes past the limits are rejected" {
	truncate -s 5G huge
	rejected huge '4 GiB'
	truncate -s 70M big
	cp "$good" bad.tar
	tar -rf bad.tar --transform "s|^big|linux 6.1/$core/big.c|" big
	rejected bad.tar '64 MiB'
}

# stops_early SOURCE TEXT: rejected, with little of it ever written.
stops_early() {
	unpack "$1"
	du -sm work
	[ "$(du -sm work | cut -f 1)" -lt 1000 ]
	expect 2 "$2" 'past the limit'
}

# 1120 MiB of them, in gzip's form.
zeros() {
	head -c 10M /dev/zero | gzip -1 >zeros.gz
	yes zeros.gz | head -n 112 | xargs cat
}

@test "the limit on size stops the unpacking" {
	head -c 60M /dev/zero | zstd >zeros
	mkdir -p "linux/$core"
	for n in $(seq 20); do
		truncate -s 60M "linux/$core/$n.c"
		{ tar -cf - "linux/$core/$n.c" || :; } | head -c 512 | zstd && cat zeros
	done >large.tar.zst
	stops_early large.tar.zst '512 MiB'
}

@test "sparse files and hard links count in full" {
	mkdir -p "linux/$core"
	seq -f "linux/$core/%g.c" 1500 >names
	xargs truncate -s 60M <names
	tar -Scf sparse.tar -T names
	stops_early sparse.tar '512 MiB'
	[ ! -e "work/raw/linux/$core/1500.c" ]
	sed -n 2,10p names | xargs -n 1 ln -f "linux/$core/1.c"
	head -n 10 names | tar -Scf links.tar -T -
	stops_early links.tar '512 MiB'
}

@test "the limit on the number of files stops the unpacking" {
	mkdir -p "linux/$core"
	touch "linux/$core/last.c"
	{ yes "linux/$core" | head -n 52000 && echo "linux/$core/last.c"; } | tar -cf many.tar --no-recursion -T -
	stops_early many.tar '50000 files'
	[ ! -e "work/raw/linux/$core/last.c" ]
}

@test "the limits stop the unpacking of a deb" {
	make_deb empty
	truncate -s 1100M deb/usr/src/linux-source-6.1.tar.xz
	{ tar -C deb -cf - ./usr/src/linux-source-6.1.tar.xz || :; } | head -c 512 | gzip >data.tar.gz
	zeros >>data.tar.gz
	ar r source.deb data.tar.gz
	stops_early source.deb '512 MiB'
}

@test "the limits stop the unpacking of an rpm" {
	good=/dev/null make_rpm
	truncate -s "$(LC_ALL=C grep -obUaP '\x1f\x8b\x08\0\0\0\0' source.rpm | sed -n '1s/:.*//p')" source.rpm
	printf '070701%08x%08x%016x%08x%08x%08x%032x%08x%08xlinux-6.tar.xz\0\0\0\0' 1 0100644 0 1 0 $((1100 << 20)) 0 15 0 |
		gzip >>source.rpm
	zeros >>source.rpm
	stops_early source.rpm '512 MiB'
}

# bats test_tags=root
@test "a full disk is named as the cause" {
	for source in "$tree" "$good"; do
		for size in 16k 2m; do
			run unshare -m sh -c 'mount -t tmpfs -o "size=$1" none "$TMPDIR" || exit 9
				"$2" check --source "$3"; status=$?; ls -A "$TMPDIR" | grep . && exit 8; exit $status' \
				sh "$size" "$backport" "$source"
			expect 1 'no space left' TMPDIR
		done
	done
}
