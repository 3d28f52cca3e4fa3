#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Finding the operator's patch, and all of it, in what was saved.

load ../lib/helpers
load ../lib/patches

setup() { setup_patches; }

first() { git format-patch --stdout -1 "$@" HEAD~; }
second() { git format-patch --stdout -1 "$@" HEAD; }

@test "every mail of a mailbox is decoded" {
	two_commits
	gives repo < <(first && second | encoded base64)
	gives repo < <(first | encoded base64 && second | sed '/^diff/,$s/$/\r/' | encoded base64)
	gives repo < <(git format-patch --stdout -2 --attach)
}

@test "quoted-printable does not reach the code" {
	start_repo
	sed -i 's/^MODULE_LICENSE.*/&\nint local = 1; \/* café *\//' "repo/$file"
	commit $'first\n\nFrom 10:30:00 2020 on, it fails.'
	gives repo < <(second --no-signature -U1 | sed /^From.10/d | encoded quoted-printable)
	gives repo < <(second | encoded quoted-printable)
	gives repo < <(second | encoded quoted-printable | sed '1d; s/$/\r/')
	gives repo < <({ printf 'Subject: try this\n\n' && second; } | encoded quoted-printable)
	refused 'encoded mail' < <(echo 'Try this one.' && second | encoded quoted-printable | sed 1d)
}

@test "colours are dropped" {
	two_commits
	gives repo < <(git log -p -2 --reverse --color=always)
}

@test "a diff in a commit message is left out, with a note" {
	two_commits "$(printf 'first\n\nTo see it:\n\n' &&
		sed 's/^#include "mlx5_ib.h"/&\n#define RACE/' "a/$other" | diff -u --label "a/$other" --label "b/$other" "a/$other" -)"
	gives repo < <(git format-patch --stdout -2)
	expect 0 'in the commit message is left out'
	gives repo < <(git format-patch --stdout -2 --no-stat --signoff)
	gives repo < <(git format-patch --stdout -2 | sed '/^+#define RACE/d')
	refused 'only be quoted' < <(git format-patch --stdout -2 --no-stat | sed 's/^diff --git/That is all.\n&/')
}

@test "a cover letter's interdiff is left out, with a note" {
	two_commits
	gives repo < <(git format-patch --stdout -2 --cover-letter --interdiff=HEAD~)
	expect 0 'in the cover letter is left out'
	gives repo < <(git format-patch --stdout -2 --cover-letter --interdiff=HEAD~ --no-numbered)
}

@test "prose and footers are not diff text" {
	two_commits first $'second\n\nCheck it before we\ncopy from user space, or\nrename from there.\n\n- one\n- two'
	gives repo < <(git format-patch --stdout -2)
	for footer in '-----------------' '--- end of mail ---' '_______' '+++++++' $'\n- sent from a phone'; do
		gives repo < <(git format-patch --stdout -2 --no-signature && printf '%s\nConfidential\n' "$footer")
	done
}

@test "replies in a thread are passed over, unless one has a diff" {
	two_commits
	reply() { printf 'From a@example.invalid Mon Sep 17 00:00:00 2001\nSubject: Re: [PATCH 1/2] first\n\n' && cat; }
	gives repo < <(first && sed 's/^/> /' good.diff | reply && second && echo Thanks | reply)
	gives b < <(reply <good.diff)
	refused 'only a suggestion' < <(second && reply <good.diff)
}

@test "patches joined by cat are all applied" {
	two_commits
	gives repo < <(git diff HEAD~2 HEAD~ && git diff HEAD~)
	gives repo < <(git diff HEAD~2 HEAD~ && second)
	gives repo < <(first && git diff HEAD~)
	gives repo < <(first --no-signature | sed 1d && second | sed 1d)
	gives repo < <(first --no-signature | sed 1,5d && second | sed '1,/^$/d')
}

@test "a patch that is cut between two files or hunks is refused" {
	two_commits
	git format-patch --stdout -2 >whole
	last=$(grep -n '^diff' whole | sed -n '$s/:.*//p')
	for more in 1 0 -1 2 3 4; do
		refused truncated < <(head -n $((last + more)) whole)
	done
	refused truncated < <(git diff HEAD~2 | sed "\|^diff.*$file|q")
}

@test "a patch that is cut in its last line is refused" {
	echo 'int limit = 1000;' >>"b/$other"
	refused truncated < <(diff -u "a/$other" "b/$other" | head -c -3)
	refused truncated < <(sed '$s/$/ and more/' good.diff | head -c -3)
	refused truncated < <(iconv -t UTF-16 good.diff | head -c -1)
	refused truncated < <(cat good.diff && head -c 100 /dev/zero)
	cp "a/$other" "b/$other"
	gives b < <(head -c -1 good.diff)
}

@test "a diffstat that is out of date does no harm in a whole mail" {
	start_repo
	cp "b/$file" "repo/$file"
	commit first
	gives b < <(second | sed 's/1 insertion/9 insertions/')
}

@test "property: a mail that is cut anywhere is refused, or has lost nothing" {
	RANDOM=17
	two_commits
	git reset -q --soft HEAD~2
	commit both
	for encoding in 8bit base64 quoted-printable; do
		if [ "$encoding" = 8bit ]; then second; else second | encoded "$encoding"; fi >whole
		size=$(wc -c <whole)
		for _ in $(seq 12); do
			head -c $((RANDOM % size)) whole >'my patches/one.patch'
			run apply
			[ "$status" -eq 2 ] || diff -r -x .git repo work/tree
		done
	done
}

@test "git's configuration and an enclosing repository change nothing" {
	sed -i 's/"yes");/&  /' "b/$file"
	command git init -q .
	echo '* text eol=crlf' | tee .gitattributes >.git/info/attributes
	printf '[apply]\nwhitespace = fix\n[core]\nautocrlf = true\n[mailinfo]\nscissors = true\n' | tee -a .git/config >.gitconfig
	HOME=$PWD GIT_DIR=$PWD/.git GIT_CONFIG_PARAMETERS="'apply.whitespace=error'" \
		gives b < <(diff -u "a/$file" "b/$file" && printf '\n-- >8 --\n')
}
