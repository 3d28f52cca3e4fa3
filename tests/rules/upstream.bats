#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The faults that upstream has had, put back into 6.12; and our fixes for them.

load ../lib/helpers
load ../lib/rules

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	copy_tree debian-6.12 "$PWD/tree"
	put_faults_back "$PWD/tree" --keep-headers
}

changed_files() { "$backport" check --diff --source tree 2>/dev/null | sed -n 's,^+++ b/,tree/,p' | sort -u; }
found() { sed -nE 's|^.*/([^/]+):[0-9]+: ([a-z-]+): .*|\1 \2|p' <<<"$output" | xargs; }

@test "rtrs, its server, the tracepoint and the inline header are found; our fixes leave nothing" {
	mapfile -t files < <(changed_files)
	run --separate-stderr scan "${files[@]}"
	expect 1
	same "$(found)" 'wr.c field-span rtrs-srv.c wr-container rtrs-srv.c wr-container rtrs.c wr-container fs_tracepoint.h enum-bit-test'

	"$top/scripts/fixes/apply-fixes" "$PWD"
	scan "${files[@]}" "$top/mlx5_core"
}

@test "so are the drain that sets no opcode, and srpt's empty write" {
	cp -R "$headers"/drivers/infiniband/{core,ulp/srpt} .
	perl -0pi -e 's/struct ib_rdma_wr swr = \{.*?\n\t\};/struct ib_send_wr swr = {};/s or die;
		s/&swr\.wr/&swr/' core/verbs.c
	perl -0pi -e 's/struct ib_rdma_wr wr = \{.*?\n\t\};/struct ib_send_wr wr;\n
		memset(&wr, 0, sizeof(wr));\n\twr.opcode = IB_WR_RDMA_WRITE;/s or die; s/&wr\.wr/&wr/' srpt/ib_srpt.c
	run --separate-stderr scan core/verbs.c srpt/ib_srpt.c
	expect 1 'a zeroed request is an IB_WR_RDMA_WRITE'
	same "$(found)" 'verbs.c wr-container ib_srpt.c wr-container'
}
