#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The Coccinelle rules by themselves: copied away from the analyser, and given no headers.

load ../lib/helpers
load ../lib/roots
load ../lib/rules
load ../lib/smpl

setup() {
	mkdir -p "$host/share"
	cd "$host/share" || return
	cp "$top"/scripts/coccinelle/*.cocci .
	cp -R "$samples" module
}

# listed [PREFIX]: the "file:line" of each report that the rules must give.
listed() {
	awk -v prefix="${1-}" '!/^#/ && $1 ~ "^" prefix { for (i = 2; i <= NF; i++) print $1 ":" $i }' \
		"$samples/found-by-smpl" | sort
}

# The same for each line of output. A report that is given twice, or any other line, stays.
reported() { sed -E 's|^[^: ]*/([^/:]+:[0-9]+):[0-9]+-[0-9]+: WARNING: .*|\1|' <<<"$output" | sort; }

# coccicheck RULE MODE: the kernel's own script, as "make coccicheck M=" runs it.
coccicheck() {
	local here=$PWD
	(cd "$headers" && env srctree=. "KBUILD_EXTMOD=$here/module" "COCCI=$here/$1.cocci" "MODE=$2" \
		J=1 SPATCH=spatch bash scripts/coccicheck)
}

use_spatch_1_3() {
	root=$("$top/ci/root" trixie coccinelle)
	spatch() { "$top/tests/lib/enter" "$root" "$host" env -C /share spatch "$@"; }
	run spatch --version
	expect 0 'version 1.3'
}

compile() { inside make -s -j 2 -C "$modules/build" M=/share/module "$@"; }

@test "the listed lines are faults, and three quarters of those for wr-container" {
	waived=$'enum-bit-test.c:67\nfield-span.c:90'
	same "$(comm -23 <(listed) <(flagged "$samples"/*.[ch]))" "$waived"
	for files in 'wr-local.c wr-stored.c' "$(cd "$samples" && echo wr-*.c)"; do
		found=0 all=0
		for file in $files; do
			found=$((found + $(listed "$file" | wc -l)))
			all=$((all + $(flagged "$samples/$file" | wc -l)))
		done
		echo "# $found of $all in $files" >&3
		[ $((4 * found)) -ge $((3 * all)) ]
	done
}

@test "Python only prints" {
	run awk 'FNR == 1 { script = 0 }
		/^@(script|initialize|finalize)/ { script = 1; body = 0 }
		/script *:/ && !/^@script:python/ || script && body && NF && !/^(coccilib\.(report|org)\.print_|pass$)/
		script && body && !NF { script = 0 }
		/^@@/ { body = 1 }' ./*.cocci
	same "$output" ''
}

@test "under coccicheck, each rule reports its listed lines once, and no others" {
	for rule in $rule_names; do
		run coccicheck "$rule" report
		expect 0
		output=$(sed '1,/^[^ ]*spatch /d' <<<"$output")
		same "$(reported)" "$(listed "${rule%%-*}")"
	done
}

@test "so it does with Coccinelle 1.3" {
	use_spatch_1_3
	for rule in $rule_names; do
		run smpl "$rule.cocci" report --dir module
		expect 0
		same "$(reported)" "$(listed "${rule%%-*}")"
	done
}

@test "coccicheck runs the other modes" {
	rm module/wr-{local,stored,near-*}.c
	for rule in $rule_names; do
		wanted=$(listed "${rule%%-*}" | grep -v 'wr-local\|wr-stored')
		run coccicheck "$rule" org
		expect 0
		same "$(sed -nE 's|^\* TODO \[\[view:[^:]*/([^/:]+)::.*linb=([0-9]+).*|\1:\2|p' <<<"$output" | sort)" "$wanted"
		run coccicheck "$rule" context
		expect 0
		same "$(grep -c $'^-\t' <<<"$output")" "$(wc -l <<<"$wanted")"
	done
	for rule in enum-bit-test field-span; do
		run coccicheck "$rule" patch
		expect 0
		expect_no '+++'
	done
}

# What is left are requests that are not local, or need another container.
left_unmended() {
	for file in wr-near-misses.c wr-near-visible.c wr-stored.c; do
		cmp "$samples/$file" "module/$file"
	done
	run smpl wr-container.cocci report module/wr-local.c
	same "$(grep -o 'no opcode\|IB_WR_[A-Z_]*' <<<"$output" | sort | xargs)" \
		'IB_WR_RDMA_WRITE IB_WR_RDMA_WRITE_WITH_IMM no opcode no opcode'
	same "$(grep -c 'struct ib_rdma_wr wr = {' module/wr-local.c)" 8
	grep -qF 'static struct ib_rdma_wr wr = {};' module/wr-visible.c
	grep -qF 'struct ib_rdma_wr write = {};' module/wr-visible.c
	grep -qF 'struct ib_send_wr wr[2] = {};' module/wr-visible.c
	compile wr-local.o wr-visible.o
}

@test "the samples compile, and so does what the patch mode makes of them" {
	# shellcheck disable=SC2046
	compile $(cd module && printf '%s\n' *.c | sed 's/c$/o/')
	run coccicheck wr-container patch
	expect 0
	sed -n '/^--- /,$p' <<<"$output" | sed -E 's|^(---\|\+\+\+) .*/([a-z-]+\.c).*|\1 \2|' | patch -s -d module
	left_unmended
}

@test "so does what Coccinelle 1.3 makes of them" {
	use_spatch_1_3
	smpl wr-container.cocci patch --in-place --dir module
	left_unmended
}

@test "the faults of rtrs, put back, are found and mended" {
	mkdir -p "tree/$rtrs"
	cp "$headers/$rtrs"/*.[ch] "tree/$rtrs"
	"$top/tests/fixes/rtrs-rdma-wr/put-back" tree
	for file in rtrs.c rtrs-srv.c; do
		run smpl wr-container.cocci report "tree/$rtrs/$file"
		same "$(reported)" "$(grep -nHP '^\s*(imm_wr)?\.opcode\s*= IB_WR_RDMA_WRITE' "tree/$rtrs/$file" | places)"
		expect 0 IB_WR_RDMA_WRITE_WITH_IMM
		smpl wr-container.cocci patch --no-show-diff --in-place "tree/$rtrs/$file"
		run smpl wr-container.cocci report "tree/$rtrs/$file"
		same "$output" ''
	done
}

@test "the drain that sets no opcode, and srpt's empty write, are found" {
	cp "$headers"/drivers/infiniband/{core/verbs.c,ulp/srpt/ib_srpt.c} .
	perl -0pi -e 's/struct ib_rdma_wr swr = \{.*?\n\t\};/struct ib_send_wr swr = {};/s or die;
		s/&swr\.wr/&swr/' verbs.c
	perl -0pi -e 's/struct ib_rdma_wr wr = \{.*?\n\t\};/struct ib_send_wr wr;\n
		memset(&wr, 0, sizeof(wr));\n\twr.opcode = IB_WR_RDMA_WRITE;/s or die; s/&wr\.wr/&wr/' ib_srpt.c
	run smpl wr-container.cocci report verbs.c
	expect 0 'no opcode set'
	run smpl wr-container.cocci report ib_srpt.c
	expect 0 'that IB_WR_RDMA_WRITE needs'
}
