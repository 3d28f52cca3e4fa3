# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Finding the diffs in a patch that is not ours, and where their hunks belong.

# save_text FILE: write it to $work/patch.text as plain text, and then "\001end". That
# mark shares the last line if the file stops in the middle of one. Fails if it is no text.
save_text() {
	plain_text "$1" >"$work/patch.text" 2>"$work/text.log" || return
	[ "$(tr -cd '\0' <"$work/patch.text" | wc -c)" -eq 0 ] || return
	case $(tail -c 2 <"$1" | tr -d '\0' | tail -c 1 | od -An -tx1) in
	' 0a' | ' 0d') ;;
	*) truncate -s -1 "$work/patch.text" ;;
	esac
	printf '\001end\n' >>"$work/patch.text"
}

# find_diffs FIRST PATHS: cut standard input into $work/parts/FIRST and up. See find-diffs.awk.
find_diffs() {
	mkdir -p "$work/parts"
	DIFF_OUT=$work/parts DIFF_FIRST=$1 DIFF_PATHS=$2 DIFF_TREE=$facts/tree \
		awk -f "$top/scripts/fixes/diff-paths.awk" -f "$top/scripts/fixes/find-diffs.awk"
}

# place PART TREE forward|backward: does it fit? Sets $fit and $detail to what
# place-hunks.awk prints, and leaves the diff to apply in $work/DIRECTION.diff.
place() {
	fit=$(DIFF_TREE=$2 DIFF_OUT=$work/$3.diff awk -v direction="$3" \
		-f "$top/scripts/fixes/place-hunks.awk" <"$work/parts/$1") || refuse "cannot try a patch in $work."
	detail=${fit#* } fit=${fit%% *}
	[ "$fit" = exact ] || [ "$fit" = moved ]
}
