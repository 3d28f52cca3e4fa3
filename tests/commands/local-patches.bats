#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Reading and classifying the operator's own patches.

load ../lib/helpers
load ../lib/patches

setup() { setup_patches; }

@test "a series from git format-patch, as files or as one mailbox" {
	start_repo
	cp "b/$file" "repo/$file"
	git commit -qam $'first\n\n--- prose that looks like a header'
	sed -i 's/"yes"/"twice"/' "repo/$file"
	echo '/* new */' >"repo/$ipoib/new.h"
	rm "repo/$ipoib/Kconfig"
	git add -A
	git commit -qm second

	git format-patch -q -2 --cover-letter -o "$PWD/my patches"
	same "$(states a patches)" '0001-first.patch=needed 0002-second.patch=needed'
	apply
	diff -r -x .git repo work/tree

	rm 'my patches'/*
	git format-patch -2 --stdout >'my patches/all.patch'
	apply
	diff -r -x .git repo work/tree
	same "$(states repo patches)" all.patch=present
}

@test "plain diffs with any leading folders" {
	mv b 'linux new'
	diff -ru "$PWD/a" 'linux new' >folders.diff || :
	cp "a/$file" "linux new/$file.orig"
	(cd 'linux new' && diff -u "$file.orig" "$file") >orig.diff || :
	for patch in folders.diff orig.diff; do
		cp "$patch" 'my patches/one.diff'
		apply
		cmp "linux new/$file" "work/tree/$file"
	done
}

@test "a patch is needed, present or a conflict, and never applied with fuzz" {
	cp good.diff 'my patches/mine (1).diff'
	same "$(states a patches)" mine__1_.diff=needed
	same "$(states b patches)" mine__1_.diff=present
	sed -i 's/^MODULE_AUTHOR.*/MODULE_AUTHOR("");/' "a/$file"
	run "$backport" check --source a
	expect 1 'mine__1_.diff' conflict "$file"
}

@test "other files in the folder are mentioned and left alone" {
	cp good.diff 'my patches/old.diff.off'
	run "$backport" check --source "$(kernel_fact debian-6.1 tree)"
	expect 0 'ignoring' old.diff.off
	same "$(states a patches)" ''
}

@test "no file that looks like a patch is dropped in silence" {
	mkdir 'my patches'/{old,.git}
	for name in .hidden.patch old/deep.patch packed.patch.gz .git/config .gitignore; do
		cp good.diff "my patches/$name"
	done
	run apply
	expect 0 .hidden.patch old/deep.patch packed.patch.gz
	expect_no .git
	for name in saved.mbox saved.EML 0000-cover-letter.patch; do
		cp good.diff "my patches/$name"
		run apply
		expect 0 "$name"$'\t'needed
		rm "my patches/$name"
	done
}

@test "quilt's series gives the files and their order" {
	two_commits
	mkdir 'my patches/more'
	git diff --no-prefix HEAD~2 HEAD~ >'my patches/z.patch'
	git diff HEAD~ >'my patches/more/a'
	cp good.diff 'my patches/unused.patch'
	printf '\357\273\277# ours\r\n\r\nz.patch -p0\r\n  ./more/a # why\r\n#unused.patch' >'my patches/series'
	run apply
	expect 0 z.patch$'\t'needed more_a$'\t'needed 'unused.patch: series does not name it'
	diff -r -x .git repo work/tree
}

@test "a series that cannot be followed is rejected with the reason" {
	cp good.diff 'my patches/a.patch'
	bad() {
		printf '%b\n' "$1" >'my patches/series'
		run apply
		expect 2 series "$2"
	}
	bad 'a.patch -R' 'option -R'
	bad 'a.patch -p1 -R' 'option -R'
	bad 'a.patch\nb.patch' "'b.patch', which is not there"
	bad 'a.patch\na.patch' 'also on line 1'
}

@test "no two patches get one name" {
	for name in 修正.patch 変更.patch 'a b.patch' a_b.patch; do cp good.diff "my patches/$name"; done
	same "$(apply | cut -f 1 | xargs)" 'a_b.patch a_b.patch+2 e4bfaee6ada3.patch e5a489e69bb4.patch'
}

# bats test_tags=root
@test "the usual folder is an error if it is there but cannot be read" {
	cp -R "$top"/{scripts,patches,dkms.conf,mlx5_core,mlx5_ib,ipoib,ulp,importers} .
	mkdir -m 777 work
	touch work/settings
	cat >as-nobody <<-'END'
		mount --bind . /mnt && mount -t tmpfs none /etc && mkdir /etc/mlx5-backport && cd /etc/mlx5-backport &&
			eval "$1" && cd / && exec setpriv --reuid 65534 /mnt/scripts/fixes/apply-local /mnt/work
	END
	mkdir bin
	cp "$(readlink -f "$(command -v awk)")" bin/awk
	chmod -R a+rX .
	try() { run env PATH="/mnt/bin:$PATH" unshare -m sh as-nobody "$1"; }
	try :
	expect 0
	for state in 'ln -s /share/patches patches.d' 'mkdir patches.d && chmod 700 .' 'mkdir -m 700 patches.d' \
		'cd .. && rmdir mlx5-backport && ln -s /share mlx5-backport'; do
		try "$state"
		expect 2 'cannot read the patch folder /etc/mlx5-backport/patches.d'
	done
}

@test "only patches need git" {
	mkdir bin
	for folder in /bin /usr/bin; do cp -sn "$folder"/* bin 2>/dev/null || :; done
	rm bin/git
	tree=$(kernel_fact debian-6.1 tree)
	run env PATH="$PWD/bin" "$backport" check --source "$tree"
	expect 0
	cp good.diff 'my patches'
	run env PATH="$PWD/bin" "$backport" check --source "$tree"
	expect 1 'Install the package git'
}

@test "a patch that cannot be followed is rejected with the reason" {
	refused 'no unified diff' </dev/null
	refused 'no unified diff' < <(diff -c "a/$file" "b/$file")
	refused truncated < <(head -n -2 good.diff)
	refused rewrapped < <(sed 's/^ MODULE_DESCRIPTION(/&\n/' good.diff)
	refused 'outside any hunk' < <(cat good.diff && echo '+more')
	refused 'changes b/include/rdma/ib_verbs.h' < <(sed "s|$file|include/rdma/ib_verbs.h|" good.diff)
	refused 'from the top of the kernel tree' < <(sed "s|$ipoib/||" good.diff)
	refused 'from the top of the kernel tree' < <(sed "s|$ipoib/|&../../../../../|" good.diff)
	refused renames < <(printf 'diff --git a/%s b/x\nrename from %s\n' "$file" "$file")
	refused '4 MiB' < <(head -c 5M /dev/zero)
}

@test "property: random edits arrive whole, however the patch was saved" {
	RANDOM=13
	rm -r a b
	mkdir -p "a/$ipoib" "b/$ipoib"
	words=('' '-- a/x' '++ b/x' '@@ -1 +1 @@' '\ text' $'\tcode();' '- ')
	for round in $(seq 30); do
		for n in $(seq 40); do
			if ((RANDOM % 3)); then echo "line $n"; else echo "${words[RANDOM % 7]}"; fi
		done >"a/$file"
		while IFS= read -r line; do
			((RANDOM % 12 == 0)) || printf '%s\n' "$line"
			((RANDOM % 12)) || printf '%s\n' "${words[RANDOM % 7]}"
		done <"a/$file" >"b/$file"
		printf 'round %s' "$round" >>"b/$file"
		diff -u "a/$file" "b/$file" >one.diff || :
		case $((round % 5)) in
		0) sed 's/$/\r/' one.diff ;;
		1) printf '\357\273\277' | cat - one.diff ;;
		2) sed 's/^ $//' one.diff && printf '\n\n' ;;
		3) iconv -t UTF-16 one.diff ;;
		4) head -c -1 one.diff ;;
		esac >'my patches/one.diff'
		apply
		cmp "b/$file" "work/tree/$file"
	done
}
