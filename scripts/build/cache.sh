# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# What the last build left for the next: the unpacked source in source/, and the
# compiled tree in objects/. A part counts only while its .key file says what it was
# made from, and what is in it now. No date decides anything.

cache_format=3

# find_cache PART: set $cache to that folder, or fail if the settings want none.
find_cache() {
	cache=$(setting cache)
	case $cache in
	no) return 1 ;;
	/*) ;;
	*) if [ "$(id -u)" -eq 0 ]; then cache=/var/cache; else cache=${XDG_CACHE_HOME:-${HOME-}/.cache}; fi ;;
	esac
	cache=$cache/$name/$1
}

# own_cache PART: the same, and make it. What is in it ends up in the kernel, so nobody else may be able to write there.
own_cache() {
	find_cache "$1" || return
	case $cache in [!/]* | *[!A-Za-z0-9/._+-]*) return 1 ;; esac
	have flock && mkdir -p "$cache" 2>/dev/null || return 1
	[ "$(stat -Lc %u "$cache" "${cache%/*}" | sort -u)" = "$(id -u)" ] && chmod 700 "$cache"
}

# Set $cache and lock it until this step ends, or fail: a build can do without.
open_cache() {
	[ -n "$(fact request/building)" ] && [ -z "$(fact plain)" ] && own_cache last-build || return 1
	exec 7<"$cache"
	flock -n 7 || return 1
	[ "$(free_kib "$cache")" -ge 3145728 ] || { rm -rf "${cache:?}"/* && return 1; }
}

# A digest and the name of each file under a folder.
list_contents() { (cd "$1" && find . ! -type d -exec b2sum -l 128 {} +) | sed 's|  \./| |' | sort; }

seal_of() { echo "$cache_format $2 $(list_contents "$cache/$1" | digest)"; }

# cache_has PART KEY
cache_has() {
	grep -qs "^$cache_format $2 " "$cache/$1.key" && [ "$(cat "$cache/$1.key")" = "$(seal_of "$1" "$2" 2>/dev/null)" ]
}

# cache_unseal PART
cache_unseal() { rm -f "$cache/$1.key"; }

# cache_seal PART KEY
cache_seal() { seal_of "$1" "$2" >"$cache/$1.key"; }

# The headers of such a list that an #include may find.
headers_of() { sed -n '/mlx5_backport_/d; s/^[^ ]* \(.*\.h\)$/\1/p' "$1" | sort; }

# cache_update KEY: make objects/ hold the files of tree/, and date them so that make
# rebuilds what depends on those that differ. Leaves their names in "changed-files".
cache_update() {
	objects=$cache/objects
	if cache_has objects "$1"; then cp "$objects/tree.list" "$work/cached.list"; else : >"$work/cached.list"; fi
	cache_unseal objects
	list_contents "$facts/tree" >"$work/tree.list"
	comm -3 "$work/cached.list" "$work/tree.list" | cut -d ' ' -f 2- | sort -u >"$work/changed-files"
	# An object does not list the headers that it got precompiled, nor one that a
	# new file would hide.
	if [ "$(headers_of "$work/cached.list")" != "$(headers_of "$work/tree.list")" ] || [ ! -s "$work/cached.list" ] ||
		sed 's|.*/|/|' "$work/changed-files" | grep -qsF -f /dev/stdin "$objects"/*.precompiled; then
		rm -rf "$objects"
		cp -R "$facts/tree" "$objects"
	else
		# What modpost makes is dated by this build alone, even if the clock steps.
		find "$objects" \( -name '*.mod.[co]' -o -name Module.symvers \) -delete
		now=$(date +%s)
		find "$objects" -exec touch -h -d "@$((now - 4))" {} +
		while IFS= read -r file; do
			rm -f "$objects/$file"
			[ ! -f "$facts/tree/$file" ] ||
				(cd "$facts/tree" && cp --parents -t "$objects" -- "$file" && touch -d "@$((now - 2))" "$objects/$file")
		done <"$work/changed-files"
	fi
	cp "$work/tree.list" "$objects"
}
