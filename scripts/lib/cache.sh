# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# What the last build left for the next: the unpacked source in source/, and the
# compiled tree in objects/. A part counts only while its .key file says what it was
# made from. That file goes before the part changes, and comes back once it is whole.

cache_format=1

# Set $cache and lock it until this step ends, or fail: a build can do without.
open_cache() {
	cache=$(setting cache)
	case $cache in
	no) return 1 ;;
	/*) ;;
	*) if [ "$(id -u)" -eq 0 ]; then cache=/var/cache; else cache=${XDG_CACHE_HOME:-${HOME-}/.cache}; fi ;;
	esac
	cache=$cache/$name/last-build
	case $cache in [!/]* | *[!A-Za-z0-9/._+-]*) return 1 ;; esac
	[ -n "$(fact request/building)" ] && [ -z "$(fact plain)" ] && have flock && mkdir -p "$cache" 2>/dev/null || return 1
	# Its objects end up in the kernel, so nobody else may be able to write them.
	[ "$(stat -Lc %u "$cache" "${cache%/*}" | sort -u)" = "$(id -u)" ] && chmod 700 "$cache" || return 1
	exec 7<"$cache"
	flock -n 7 || return 1
	[ "$(free_kib "$cache")" -ge 3145728 ] || { rm -rf "${cache:?}"/* && return 1; }
}

# cache_has PART KEY
cache_has() { [ "$(cat "$cache/$1.key" 2>/dev/null)" = "$cache_format $2" ]; }

# cache_unseal PART
cache_unseal() { rm -f "$cache/$1.key" && sync "$cache"; }

# cache_seal PART KEY
cache_seal() { sync -f "$cache" && printf '%s\n' "$cache_format $2" >"$cache/$1.key"; }

# A digest and the name of each file under a folder.
list_contents() { (cd "$1" && find . -type f -exec md5sum {} +) | sed 's|  \./| |' | sort; }

# The headers of such a list that an #include may find.
headers_of() { sed -n '/mlx5_backport_/d; s/^[^ ]* \(.*\.h\)$/\1/p' "$1" | sort; }

# cache_update KEY: make objects/ hold the files of tree/, touching only those that
# differ, so that make sees what to do. Leaves their names in "changed-files".
cache_update() {
	objects=$cache/objects
	cache_has objects "$1" || : >"$cache/objects.list"
	cache_unseal objects
	list_contents "$work/tree" >"$work/tree.list"
	comm -3 "$cache/objects.list" "$work/tree.list" | cut -d ' ' -f 2- | sort -u >"$work/changed-files"
	# An object does not list the headers that it got precompiled, nor one that a
	# new file would hide.
	if [ "$(headers_of "$cache/objects.list")" != "$(headers_of "$work/tree.list")" ] ||
		sed 's|.*/|/|' "$work/changed-files" | grep -qsF -f /dev/stdin "$objects"/*.precompiled; then
		rm -rf "$objects"
		cp -R "$work/tree" "$objects"
	else
		while IFS= read -r file; do
			rm -f "$objects/$file"
			[ ! -f "$work/tree/$file" ] || (cd "$work/tree" && cp --parents -t "$objects" -- "$file")
		done <"$work/changed-files"
	fi
	cp "$work/tree.list" "$cache/objects.list"
}
