# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Getting at the kernel tarball inside a distribution's package. Both open_
# functions set $inner to it.

. "$top/scripts/fixes/diff.sh"

# Set $inner to the one tarball among the arguments.
pick_inner() {
	inner=
	for path; do
		{ [ -f "$path" ] && [ ! -L "$path" ]; } || continue
		[ -z "$inner" ] || unreadable "$source holds more than one kernel tarball. Unpack it and give --source the right one."
		inner=$path
	done
	[ -n "$inner" ] ||
		unreadable "$source holds no kernel tarball. Give --source a linux-source .deb or the kernel's source .rpm."
}

package_too_big() {
	unreadable "$source holds over 512 MiB, or over $most_members files, which is past the limit for a package. Unpack it and give --source the kernel's tarball."
}

open_deb() {
	need dpkg-deb dpkg "unpack $source"
	mkdir "$work/package"
	# "dpkg-deb -f" would write the control files to disk, whatever their size.
	dpkg-deb --ctrl-tarfile "$1" 2>"$work/deb.log" | head -c "$most_for_file" |
		tar -xO --no-anchored control 2>/dev/null | head -c 1048576 | field Version - >"$facts/source-version"
	[ -s "$facts/source-version" ] || damaged "$(head -n 1 "$work/deb.log")"
	{ dpkg-deb --fsys-tarfile "$1" 2>"$work/deb.log" || : >"$work/package/failed"; } | {
		limited_tar "$most_in_all" -C "$work/package" --wildcards '*usr/src/linux-*source-*.tar.*'
		[ -s "$work/tar.limit" ] || cat >/dev/null
	}
	[ ! -s "$work/tar.limit" ] || package_too_big
	[ ! -e "$work/package/failed" ] || damaged "$(head -n 1 "$work/deb.log")"
	! grep -qE 'No space left|Wrote only' "$work/tar.log" || refuse "cannot unpack $source: the disk is full."
	pick_inner "$work/package"/usr/src/linux-*.tar.* "$work/package"/usr/src/*/linux-*.tar.*
}

open_rpm() {
	need rpm2cpio 'rpm2cpio (or rpm)' "unpack $source"
	need cpio cpio "unpack $source"
	need patch patch "unpack $source"
	mkdir "$work/package"
	# cpio names a file only once it has written it, so a first pass lists them.
	{ rpm2cpio "$1" 2>"$work/rpm.log" || : >"$work/package/failed"; } | head -c $((most_in_all + most_for_file)) |
		{ cpio -tvn --quiet 2>"$work/cpio.log" || : >"$work/package/failed"; cat >/dev/null; } |
		head -n $((most_members + 1)) >"$work/rpm.list"
	# Each name of a file with hard links counts.
	awk -v bytes="$most_in_all" -v members="$most_members" '{ sum += $2 * $5 } END { exit sum > bytes || NR > members }' \
		"$work/rpm.list" || package_too_big
	[ ! -e "$work/package/failed" ] || damaged "$(cat "$work/rpm.log" "$work/cpio.log" | head -n 1)"
	# A source package is a flat list of regular files.
	! sed 's| \./| |' "$work/rpm.list" | grep -qE '^[^-]|/' ||
		unreadable "$source is not a source .rpm: it holds folders or links. Give --source the kernel's .src.rpm."
	rpm2cpio "$1" | (cd "$work/package" && cpio -i --quiet --no-preserve-owner 'linux-*.tar*' './linux-*.tar*' \
		'*patch*' '*.diff') 2>"$work/rpm.log" || damaged "$(head -n 1 "$work/rpm.log")"

	# The lead names the package as NAME-VERSION-RELEASE.
	dd if="$1" bs=1 skip=10 count=66 2>/dev/null | tr -d '\0' |
		sed 's/.*-\([^-]*-[^-]*\)$/\1/' >"$facts/source-rpm"
	pick_inner "$work/package"/linux-*.tar*
}

# A distribution may keep its changes in one patch beside the tarball. Which other patches
# a spec file applies, and in what order, only rpmbuild can tell.
apply_rpm_patches() {
	prepare="Prepare the tree with 'rpmbuild -bp' and give that to --source."
	for patch in "$work/package"/*; do
		case $patch in
		"$inner") continue ;;
		*.patch | *.diff) ;;
		*.tar.* | *.xz | *.gz | *.bz2 | *.zst) refuse "$source has packed patches (${patch##*/}). $prepare" ;;
		*) continue ;;
		esac
		[ -s "$patch" ] || continue
		[ "$(wc -c <"$patch")" -le "$most_for_file" ] ||
			refuse "${patch##*/} in $source is over 64 MiB, the limit for one file. $prepare"
		apply_rpm_patch
	done
}

# Like rpmbuild, this decodes no mail, and so it needs no git.
apply_rpm_patch() {
	save_text "$patch" || refuse "${patch##*/} in $source is not text. $prepare"
	echo | cat - "$work/patch.text" | DIFF_OTHERS=skip find_diffs 1 "$(source_paths | grep / | joined ' ')" >"$work/found" ||
		refuse "cannot follow ${patch##*/} in $source: $(sed -n 's/^error //; T; s/\. [A-Z][^.]*$//; p' "$work/found"). $prepare"
	for part in $(seq "$(($(sed -n 's/^next //p' "$work/found") - 1))"); do
		[ -n "$(distributions_where applies_rpm_patch "${patch##*/}")" ] ||
			refuse "${patch##*/} in $source changes the drivers. $prepare"
		place "$part" "$facts/tree" forward || refuse "${patch##*/} in $source does not apply: $detail. $prepare"
		patch -d "$facts/tree" -p1 -F0 -f -r - --no-backup-if-mismatch <"$work/forward.diff" >"$work/patch.log" 2>&1 ||
			refuse "${patch##*/} in $source does not apply. $prepare"
	done
	rm -r "$work/parts"
}
