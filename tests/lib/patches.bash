# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A small source in a/, a changed copy in b/, and the operator's folder.

file=$ipoib/ipoib_main.c
other=$ib/ah.c

setup_patches() {
	cd "$BATS_TEST_TMPDIR" || return
	MLX5_BACKPORT_SETTINGS=$PWD/settings.conf
	echo 'patches = my patches' >settings.conf
	mkdir 'my patches' a
	(cd "$(kernel_fact debian-6.1 tree)" && cp -R --parents Makefile "$ipoib" "$other" "$OLDPWD/a")
	cp -R a b
	sed -i 's/^MODULE_LICENSE.*/&\nMODULE_INFO(local, "yes");/' "b/$file"
	diff -u "a/$file" "b/$file" >good.diff || :
}

git() { GIT_CONFIG_GLOBAL=/dev/null command git -C repo -c user.name=test -c user.email=test@example.invalid "$@"; }

start_repo() {
	cp -R a repo
	git init -q
	commit base
}

commit() { git add -A && git commit -qm "$1"; }

# Two commits, of which the second changes the first one's line, and another file.
two_commits() {
	start_repo
	cp "b/$file" "repo/$file"
	commit "${1:-first}"
	sed -i 's/"yes"/"a=b, café"/' "repo/$file"
	sed -i 's/^#include "mlx5_ib.h"/&\n#define LOCAL 1/' "repo/$other"
	commit "${2:-second}"
}

# apply [TREE]: apply the folder to a copy of a/ in work/tree, and print the states.
apply() {
	rm -rf work
	mkdir work
	cp -R "${1:-a}" work/tree
	printf 'patches\t%s\n' "$PWD/my patches" >work/settings
	"$top/scripts/fixes/apply-local" "$PWD/work" && cut -f 2,3,5 work/series
}

# gives TREE: the patch on standard input turns a/ into it.
gives() {
	cat >'my patches/one.patch'
	run apply
	expect 0 needed
	diff -r -x .git "$1" work/tree
}

# refused TEXT...: the patch on standard input is, and changes nothing.
refused() {
	cat >'my patches/one.patch'
	run apply
	expect 2 one.patch "$@"
	diff -r a work/tree
}

# conflicts TEXT...: so does the patch on standard input.
conflicts() {
	cat >'my patches/one.patch'
	run apply
	expect 0 conflict "$@"
	diff -r a work/tree
}

# encoded ENCODING: the mail on standard input, as a mail program would send it.
encoded() {
	python3 -c '
import base64, quopri, re, sys
head, body = sys.stdin.buffer.read().split(b"\n\n", 1)
head = re.sub(rb"\nContent-Transfer-Encoding:.*", b"", head)
encode = base64.encodebytes if sys.argv[1] == "base64" else quopri.encodestring
sys.stdout.buffer.write(head + b"\nContent-Transfer-Encoding: " + sys.argv[1].encode() + b"\n\n" + encode(body))' "$1"
}
