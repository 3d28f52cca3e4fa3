#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Where the hunks of the operator's patches land.

load ../lib/helpers
load ../lib/patches

setup() { setup_patches; }

# twins NAME...: a function of each name, all with one body.
twins() {
	printf 'int %s(struct a_rather_long_name *first, struct another_long_name *second, int third)\n{\n\tzero();\n\tone();\n\ttwo();\n\tthree();\n\tfour();\n\tfive();\n\tsix();\n\tseven();\n}\n\n' "$@"
}

# mend NAME: add a line to that function.
mend() { sed "/^int $1(/,/^}/s/three();/&\n\tmended();/"; }

difference() { diff "$@" "a/$file" "b/$file" || :; }

@test "a hunk lands in the function that it names, not in a nearer twin" {
	twins left right >"a/$file"
	mend right <"a/$file" >"b/$file"
	difference -up >gnu.diff
	command git diff --no-index "a/$file" "b/$file" >git.diff || :
	twins right left >"a/$file"
	mend right <"a/$file" >"b/$file"
	gives b <gnu.diff
	gives b <git.diff
	twins left middle >"a/$file"
	conflicts "only outside 'int right(" <git.diff
	mend middle <"a/$file" >changed && mv changed "a/$file"
	conflicts <git.diff
}

@test "a hunk with no heading must match once" {
	twins left right >"a/$file"
	mend right <"a/$file" >"b/$file"
	conflicts 'both line 4 and line 16' < <(difference -u)
}

@test "a removal that matches twice is not taken for present" {
	twins left right >"a/$file"
	twins third | sed /four/d >>"a/$file"
	sed 7d "a/$file" >"b/$file"
	conflicts 'fits at both' < <(difference -U2)
}

@test "a heading may pass over a label, or be one" {
	{ twins left && twins right | sed 's/^{/&\nagain:/'; } >"a/$file"
	start_repo
	mend right <"a/$file" >"repo/$file"
	gives repo < <(git diff | tee label.diff)
	echo '*.c diff=cpp' >repo/.git/info/attributes
	gives repo < <(git diff | tee function.diff)
	grep '@@ again:' label.diff && grep '@@ int right' function.diff
}

@test "a patch that renames a function is present afterwards" {
	twins left >"a/$file"
	sed 's/left/right/; s/seven/eight/' "a/$file" >"b/$file"
	gives b < <(difference -U1 -p)
	run apply b
	expect 0 present
}

@test "an addition is never made twice" {
	refused 'no context' -U3 < <(difference -U0)
	seq 9 >"a/$file"
	seq 10 >"b/$file"
	difference -u >'my patches/again.patch'
	gives b < <(difference -u)
	{ seq 7 && echo new && seq 5 9; } >"b/$file"
	difference -u >'my patches/again.patch'
	gives b < <(difference -u)
}

@test "a change with no context lands where its old line is" {
	sed 's/^MODULE_LICENSE.*/MODULE_LICENSE("GPL");/' "a/$file" >"b/$file"
	difference -U0 >bare.diff
	sed -i '1i/* moved */' {a,b}/"$file"
	gives b <bare.diff
}

@test "diff -ruN adds and removes files, in any time zone" {
	rm "b/$ipoib/Kconfig"
	echo '/* new */' >"b/$ipoib/new.h"
	: >"b/$other"
	for zone in UTC0 WEST8 EAST-9; do
		gives b < <(TZ=$zone diff -ruN a b)
	done
	run apply b
	expect 0 present
	echo more >>"a/$ipoib/Kconfig"
	run apply
	expect 0 conflict Kconfig
}

@test "git's empty files and modes" {
	start_repo
	: >"repo/$ipoib/empty.h"
	chmod +x "repo/$other"
	commit empty
	gives repo < <(git show)
}

@test "a file that diff -ru only names is refused, but not a leftover" {
	touch "b/$file.orig" "b/$ipoib/ipoib_main.o" b/.config
	diff -ru a b >leftovers.diff || :
	rm "b/$file.orig" "b/$ipoib/ipoib_main.o" b/.config
	gives b <leftovers.diff
	touch "b/$ib/new.c"
	refused 'Only in' 'diff -N' < <(diff -ru a b)
	refused 'diff -N' < <(diff -ru a b | sed 's/^Only in/Nur in/; s/new\.c$/&./')
}

@test "files that no module is built from are left out, with a note" {
	start_repo
	cp "b/$file" "repo/$file"
	mkdir repo/Documentation
	echo text | tee repo/MAINTAINERS >repo/Documentation/mlx5.rst
	commit both
	gives b < <(git show)
	expect 0 'MAINTAINERS is left out' 'Documentation/mlx5.rst is left out'
}

@test "patches that build on each other are present together" {
	two_commits
	git format-patch -q -2 -o "$PWD/my patches"
	for patch in 'my patches'/*; do cp "$patch" "my patches/again-${patch##*/}"; done
	same "$(apply | cut -f 2 | xargs)" 'needed needed present present'
	diff -r -x .git repo work/tree
	same "$(apply repo | cut -f 2 | xargs)" 'present present present present'
	diff -r -x .git repo work/tree
}

@test "the rest of a mailbox is applied to a source that has its first mail" {
	two_commits
	git format-patch --stdout -2 >'my patches/all.mbox'
	run apply b
	expect 0 needed
	diff -r -x .git repo work/tree
}

@test "a conflict with one of our fixes names it" {
	sed '/^static struct net_device \*ipoib_get_master_net_dev/,/^}/s/^\trcu_read_lock/\t\/* mine *\/\n&/' "a/$file" >"b/$file"
	difference -up >'my patches/near.patch'
	run "$backport" check --source a
	expect 1 'our fix ipoib-vrf' 'disable = ipoib-vrf'
}

@test "a hunk at the size limit needs no great effort" {
	seq -f '/* line %.0f of a long table */' 120000 >"b/$ipoib/table.h"
	diff -ruN a b >large.diff || :
	(ulimit -t 20 && gives b <large.diff)
}

@test "property: an edit lands in its own function, wherever that has moved" {
	RANDOM=19
	for _ in $(seq 12); do
		names=(f0 f1 f2 f3 f4) target=f$((RANDOM % 5))
		twins "${names[@]}" >"a/$file"
		mend "$target" <"a/$file" >"b/$file"
		difference -p -U$((RANDOM % 3 + 1)) >one.diff
		turn=$((RANDOM % 5))
		{ seq $((RANDOM % 30)) && twins "${names[@]:turn}" extra "${names[@]:0:turn}"; } >"a/$file"
		mend "$target" <"a/$file" >"b/$file"
		gives b <one.diff
		run apply b
		expect 0 present
	done
}
