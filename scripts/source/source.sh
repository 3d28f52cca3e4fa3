# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# What the steps that find, match and keep source have in common.

. "$top/scripts/lib/distribution.sh"

# The member of a kept source that describes it.
kept_info=$name-source
# kept_source [.newer | .proven]
kept_source() { echo "$state_dir/source/$(fact release)${1-}.tar.gz"; }

# is_later A B: does version A come after B?
is_later() {
	[ "$1" != "$2" ] && [ "$(printf '%s\n' "$1" "$2" | sort -V | tail -n 1)" = "$1" ]
}

# makefile_version FILE: X.Y.Z from a kernel's top Makefile.
makefile_version() {
	awk -F '[ \t]*=[ \t]*' '
		{ sub(/[ \t\r]+$/, "") }
		!($1 in part) { part[$1] = $2 }
		END {
			found = part["VERSION"] "." part["PATCHLEVEL"] "." part["SUBLEVEL"]
			if (found ~ /^[0-9]+\.[0-9]+\.[0-9]+$/)
				print found
		}' <"$1"
}

# tree_version FOLDER: the package version that a tree's Debian changelog names, if that says
# what is in it: it is released, its patches are applied, and it is not another kernel's.
tree_version() {
	[ ! -s "$1/debian/patches/series" ] || [ -s "$1/.pc/applied-patches" ] || return 0
	changelog=$1/debian/changelog
	[ -f "$changelog" ] || changelog=$1/$(sed -n 's/^DEBIAN=//p' "$1/debian/debian.env" 2>/dev/null || :)/changelog
	[ -f "$changelog" ] && is_own_changelog "$(sed 's/ .*//; q' "$changelog")" || return 0
	head -n 1 "$changelog" | awk '$3 != "UNRELEASED;" && gsub(/^\(|\)$/, "", $2) == 2 { print $2 }'
}

# rhel_revision FILE: as 9.6-570.32.1, from Makefile.rhelver or the version.h made from it.
rhel_revision() {
	sed 's/^#define//; s/["=\r]/ /g' "$1" | awk '
		{ value[$1] = $2 }
		END { if (value["RHEL_RELEASE"] != "") print value["RHEL_MAJOR"] "." value["RHEL_MINOR"] "-" value["RHEL_RELEASE"] }'
}

# differing_headers FOLDER: the kernel's headers there that tree/ lacks or has changed.
differing_headers() {
	(cd "$(fact common-headers)" && find -L "$1" -name '*.h' -exec md5sum {} +) |
		(cd "$facts/tree" && md5sum -c --quiet 2>/dev/null) | sed 's/: FAILED.*//' | sort
}
