#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The fixes add no warning from the compiler, sparse or checkpatch, and our own
# kernel code has none. The source has every fault put back, so all fixes apply.

load ../lib/helpers
load ../lib/roots

setup_file() {
	local work=$host/share/work
	copy_tree "$KERNEL" "$work/tree"
	put_faults_back "$work/tree"
	cp -R "$work/tree" "$host/share/before"
	"$top/scripts/fixes/apply-fixes" "$work"
	[ "$(grep -c $'\tneeded' "$work/series")" -ge 12 ]
	! grep conflict "$work/series" || return
	cp -R "$work/tree" "$host/share/after"
	cut -f 2 "$work/changes" | sort -u >"$host/share/changed"
	cp -R "$top/tests/lab/modules" "$host/share/ours"
	cp "$top"/mlx5_core/*.[ch] "$host/share/ours"
	printf '#define MLX5_BACKPORT_%s ""\n' VERSION FIXES PATCHES SOURCE >"$host/share/ours/mlx5_backport_build.h"
	cp "$top/compat/control.c" "$host/share/ours"
	echo 'obj-m += mlx5_backport_announce.o alloc_fail.o control.o' >>"$host/share/ours/Kbuild"
	# What Debian's sparse lacks for the newest kernels.
	printf '#define %s\n' '__typeof_unqual__ __typeof__' '__builtin_strlen(s) (sizeof(s) - 1)' >"$host/share/sparse.h"
	for side in before after; do
		rm "$host/share/$side/Makefile"
		for folder in "$core" "$ib"; do
			echo "LINUXINCLUDE := -I/share/$side/include \$(LINUXINCLUDE)" >>"$host/share/$side/$folder/Makefile"
		done
		echo 'obj-m += rtrs-core.o rtrs-server.o' >>"$host/share/$side/$rtrs/Makefile"
		# Debian's 6.1 has no SMB Direct, and ksmbd's headers then declare stubs for it.
		[ ! -d "$host/share/$side/fs/smb" ] ||
			printf '%s\n' 'ccflags-y += -DCONFIG_SMB_SERVER_SMBDIRECT=1' 'obj-m += transport_rdma.o' \
				>"$host/share/$side/fs/smb/server/Makefile"
	done
}

setup() { host=$BATS_FILE_TMPDIR/host; }

# warnings FOLDER OBJECT...: what W=1 and sparse say, without line numbers. The
# kernel's check for a recent sparse is overruled, and both tools must have run.
warnings() {
	inside_sh "cd /share/$1 && make -C $modules/build M=\$PWD W=1 C=2 KBUILD_CHECKSRC=2 \
		CF='-include /share/sparse.h' ${*:2}" >"$host/log" 2>&1 ||
		{ cat "$host/log" >&2 && return 1; }
	same "$(grep -c 'CC \[M\]' "$host/log") $(grep -c '  CHECK ' "$host/log")" "$(($# - 1)) $(($# - 1))" >&2 || return
	! grep 'too many errors' "$host/log" >&2 || return
	grep -E '(warning|error):' "$host/log" | sed -E "s|/share/${1%%/*}/||; s/:[0-9]+(:[0-9]+)?:/:/" | sort -u || :
}

@test "no fix adds a warning from W=1 or sparse" {
	local file folder object before after
	while read -r file; do
		folder=${file%/*} object=${file##*/}
		[[ $folder != "$core"/* ]] || folder=$core object=${file#"$core"/}
		before=$(warnings "before/$folder" "${object%.?}.o")
		after=$(warnings "after/$folder" "${object%.?}.o")
		same "$(comm -13 <(echo "$before") <(echo "$after") | grep .)" ''
	done < <(grep '\.c$' "$host/share/changed")
	[ "$(wc -l <"$host/share/changed")" -ge 4 ]
}

@test "no fix adds a warning from checkpatch" {
	check() {
		"$(kernel_fact "$KERNEL" tree)/scripts/checkpatch.pl" --no-tree --terse --show-types --no-summary \
			--file "$host/share/$1/$2" | cut -d : -f 3,4 | sort
	}
	while read -r file; do
		same "$(comm -13 <(check before "$file") <(check after "$file"))" ''
	done <"$host/share/changed"
}

@test "our own kernel code has no warning from W=1 or sparse" {
	found=$(warnings ours mlx5_backport_announce.o main.o rig.o writes.o lso.o flow.o poll.o \
		wq_hog.o debugfs_squat.o rtnl_rival.o close_hold.o alloc_fail.o control.o)
	same "$(grep -E '^(\./)?[a-z0-9_]+\.[ch]:' <<<"$found")" ''
}
