#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The links of the manual in the repository. tests/fleet/packages.bats checks the packages.

load ../lib/helpers

check_links() { python3 "$BATS_TEST_DIRNAME/check_links.py" "$@"; }

@test "every link names a file and a heading that exist" {
	check_links "$top"
}

@test "every page that a message or a comment of the product names exists" {
	cd "$top"
	pages=$(grep -rhoIE 'docs/[a-z-]+\.md' dkms.conf packaging scripts tools | sort -u)
	[[ $pages == *docs/repo.md* ]]
	for page in $pages; do
		[ -f "$page" ] || { echo "there is no $page" && false; }
	done
}

@test "the checker takes good links, and ignores code and other sites" {
	cd "$BATS_TEST_TMPDIR"
	mkdir docs
	cat >README.md <<-'END'
		# Top
		[a](docs/a.md#the-make-install-step) [b](docs/a.md#twice-1) [c](#top) [d](docs) [`e`](docs/a.md)
		[far](https://example.org/none.md) `[span](none.md)`

		    table[index](none.md)

		```
		[fenced](none.md)
		```
	END
	printf '%s\n' '## The `make install` step' '## Twice' '## Twice' '[up](../README.md)' >docs/a.md
	run check_links .
	expect 0 '6 links in ., 0 broken'
}

@test "the checker names each kind of broken link, and does not pass a folder with no links" {
	cd "$BATS_TEST_TMPDIR"
	mkdir manual
	run check_links manual
	expect 2 '0 links'
	touch outside.md manual/packed.md.gz
	cat >manual/README.md <<-'END'
		[a](packed.md) and [text on
		two lines](#nowhere)
		[b](../outside.md) ![c](none.png) [d](#a-comment)

		1.  An item

		    with [more](gone.md)

		[name]: lost.md
		```
		# A comment
		```
	END
	run check_links manual
	expect 1 '7 broken' 'README.md:1: packed.md: there is no such file' ':2: #nowhere: there is no such heading' \
		'../outside.md: it leads out' none.png '#a-comment' gone.md lost.md
}
