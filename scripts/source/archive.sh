# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Taking our paths out of a tarball in one pass, without trusting it. Messages
# name $source, which is what the user gave us.

most_for_file=$((64 << 20))
most_in_all=$((512 << 20))
most_members=50000

file_kind() {
	case $(od -An -N8 -tx1 <"$1" | tr -d ' ') in
	fd377a585a00*) echo xz ;;
	1f8b*) echo gzip ;;
	425a68*) echo bzip2 ;;
	28b52ffd* | 5?2a4d18*) echo zstd ;;
	213c617263683e0a) echo deb ;;
	edabeedb*) echo rpm ;;
	*) [ "$(od -An -j257 -N5 -c <"$1" 2>/dev/null | tr -d ' ')" != ustar ] || echo tar ;;
	esac
}

check_archive_size() {
	[ -f "$1" ] || unreadable "$source is not a folder or a regular file. Save the source to a file first."
	[ -s "$1" ] || unreadable "$source is an empty file. Fetch it again."
	[ "$(stat -Lc %s "$1")" -le 4294967296 ] ||
		unreadable "$source is over 4 GiB, the limit for an archive. Unpack it and give --source the tree."
}

damaged() {
	unreadable "$source is truncated or damaged${1:+ ($1)}. Fetch it again."
}

climbs_out() {
	unreadable "$source is unsafe: the path '$1' climbs out of the archive. Fetch the source again from your distribution."
}

# decompressor FILE: set $filter to the command that decompresses it.
decompressor() {
	filter=$(file_kind "$1")
	case $filter in
	xz) need xz xz-utils "unpack $source" && filter='xz -T0' ;;
	gzip | bzip2 | zstd) need "$filter" "$filter" "unpack $source" ;;
	tar)
		# tar itself does not notice a cut between two members.
		[ -z "$(tail -c 1024 <"$1" | tr -d '\0' | od -An)" ] || damaged 'it has no end marker'
		filter=
		;;
	*) unreadable "$source is not a tarball (xz, gz, bz2, zst), a linux-source .deb or a source .rpm. Give --source one of those, or a kernel tree." ;;
	esac
}

# watch_tar FILE-LIMIT: read the process id of tar and then its long listing, which names
# each member before it is written, and end tar at the first that passes a limit. This is
# not awk because mawk waits for a full buffer.
watch_tar() {
	read -r tar_pid
	members=0 total=0 largest=0
	while read -r mode owner size _ _ member; do
		case $mode in
		h*) size=$largest member=${member%% link to *} ;;
		l*) member=${member%% -> *} ;;
		esac
		case $size in *[!0-9]*) size=0 ;; ????????????*) size=$(($1 + 1)) ;; esac
		[ "$owner" = Creating ] || printf '%s\n' "$member" >&3
		[ "$size" -le "$largest" ] || largest=$size
		members=$((members + 1)) total=$((total + size))
		if [ "$size" -gt "$1" ]; then
			echo file
		elif [ "$total" -gt "$most_in_all" ]; then
			echo total
		elif [ "$members" -gt "$most_members" ]; then
			echo members
		else
			continue
		fi
		kill -KILL "$tar_pid" 2>/dev/null || :
		return
	done
}

# limited_tar FILE-LIMIT ARGUMENT...: extract standard input. Leaves the members in
# tar.list, the exit status in tar.status, and any limit that stopped it in tar.limit.
limited_tar() {
	file_limit=$1
	shift
	{
		tar_status=0
		# ulimit counts 512-byte blocks.
		# shellcheck disable=SC2016
		sh -c 'ulimit -f "$1"; shift; trap "" XFSZ; echo $$; exec tar "$@"' sh $((file_limit / 512)) \
			-xvvf - --numeric-owner --no-same-owner --no-same-permissions --quoting-style=escape "$@" || tar_status=$?
		echo "$tar_status" >"$work/tar.status"
	} 2>"$work/tar.log" | watch_tar "$file_limit" >"$work/tar.limit" 3>"$work/tar.list" ||
		refuse "cannot write in $work."
}

# extract_tarball FILE FOLDER
extract_tarball() {
	decompressor "$1"
	mkdir "$2"
	# The last patterns select unsafe names, so that tar reports them.
	# shellcheck disable=SC2046
	limited_tar "$most_for_file" ${filter:+-I "$filter"} -C "$2" --no-anchored $(source_paths) "$kept_info" .. \
		--anchored --wildcards '/*' <"$1"
	case $(cat "$work/tar.limit") in
	file) unreadable "$source holds a file over 64 MiB among the drivers, which is past the limit. Check that it is a kernel's source." ;;
	total) unreadable "the drivers in $source take over 512 MiB, which is past the limit. Check that it is a kernel's source." ;;
	members) unreadable "the drivers in $source are over $most_members files and folders, which is past the limit. Check that it is a kernel's source." ;;
	esac

	unsafe=$({ sed -n "s/^tar: \(.*\): Member name contains '\.\.'\$/\1/p" "$work/tar.log" &&
		cat "$work/tar.list"; } | grep -E -m 1 '^/|(^|/)\.\.(/|$)') && climbs_out "$unsafe"
	# tar also fails for each pattern that it did not meet.
	complaint=$(grep -vE -m 1 'Not found in archive$|Exiting with failure status|time stamp|Ignoring unknown extended header' "$work/tar.log") &&
		damaged "$complaint"
	tar_status=$(cat "$work/tar.status")
	[ "$tar_status" -le 2 ] || damaged "tar stopped with status $tar_status"

	odd=$(cd "$2" && find . ! -type d ! -type f | grep -F -m 1 "$(source_paths | grep /)") || :
	[ -z "$odd" ] ||
		unreadable "$source is unsafe: '${odd#./}' is a link or a device, which could lead out of the archive. Fetch the source again from your distribution."
	# Links elsewhere are not ours to judge, but nothing may follow one.
	find "$2" ! -type d ! -type f -delete
}
