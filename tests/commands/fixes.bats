#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The series: what goes into it, in which order, and how it is shown and exported.

load ../lib/helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	copy_tree debian-6.12 "$PWD/tree"
}

@test "a fix that is turned off keeps its state, and its conflict stops nothing" {
	sed -i 's/handle_rdma_op/vendor_rdma_op/' "tree/$ib/wr.c"
	run "$backport" check --source tree
	expect 1 conflict
	export MLX5_BACKPORT_SETTINGS=$PWD/settings
	echo 'disable = ib-wr-container,FS-trace-counter ib-inline-hdr' >settings
	run --separate-stderr "$backport" check --json --source tree
	expect 0
	same "$(jq -r '.fixes[] | select(.disabled) | .id + "=" + .state' <<<"$output" | xargs)" \
		'fs-trace-counter=needed ib-wr-container=conflict'
	echo 'disable = ib-wr' >settings
	run "$backport" check --source tree
	expect 2 "no fix 'ib-wr'" ib-wr-container
}

@test "trying the fixes that are turned off leaves every file as it was" {
	local before
	before=$(fingerprint tree)
	printf 'disable\t%s\n' "$(basename -a "$top"/patches/*/ | xargs)" >settings
	"$top/scripts/fixes/apply-fixes" "$PWD"
	same "$(awk '$3 $4 == "neededtrue" { print $2 }' series | paste -sd ,)" "$(needed_fixes debian-6.12)"
	same "$(fingerprint tree)" "$before"
	same "$(cat changes)" ''
}

@test "the exported mails pass checkpatch, apply in order, add the rules, and leave needed only what upstream has" {
	make -s -C "$top" export-patches "SOURCE=$PWD/tree" "DIST=$PWD/my mails"
	for mail in 'my mails'/patches/*; do
		"$(kernel_fact debian-6.12 tree)/scripts/checkpatch.pl" --no-tree --no-signoff --terse --ignore TABSTOP - <"$mail"
		run ! grep -E '^(From|Signed-off-by|Upstream-status):' "$mail"
		(cd tree && git apply "../$mail")
	done
	for rule in "$top"/scripts/coccinelle/*.cocci; do
		cmp "$rule" tree/scripts/coccinelle/*/"${rule##*/}"
	done
	run states tree
	expect 0 fs-trace-counter=present ib-wr-container=present
	same "$(grep -oE '[^ ]+=(needed|conflict)' <<<"$output" | sort | xargs)" "$(needed_fixes debian-6.12 | tr , '\n' |
		while read -r fix; do grep -qx 'Upstream-status: not sent' "$top/patches/$fix"/*.edit || echo "$fix=needed"; done | sort | xargs)"
}

@test "a conflict leaves out the whole of that fix and no other, unless it is required" {
	"$backport" check --diff --source tree >whole.diff
	sed -i 's/handle_rdma_op/vendor_rdma_op/' "tree/$ib/wr.c"
	run --separate-stderr "$backport" check --diff --source tree
	expect 1 'would leave out what conflicts: ib-wr-container.'
	same "$output" "$(awk '/^[a-z0-9-]+: / { fix = $1 } fix != "ib-wr-container:"' whole.diff)"

	export MLX5_BACKPORT_SETTINGS=$PWD/settings
	for required in all 'ipoib-vrf, ib-wr-container'; do
		echo "require = $required" >settings
		run "$backport" check --source tree
		expect 1 'the settings require ib-wr-container'
	done
	printf '%s\n' 'require = ALL' 'disable = ib-wr-container' >settings
	"$backport" check --source tree
	printf '%s\n' 'require = ib-wr-container' 'disable = ib-wr-container' >settings
	run "$backport" check --source tree
	expect 2 'line 2' 'both in disable and in require'
	echo 'require = all, ipoib-vrf' >settings
	run "$backport" check --source tree
	expect 2 "no fix 'all'"
}

# made_up ID NEEDS LINE ADDED: a fix that adds one line to ipoib_open() after another.
made_up() {
	mkdir "product/patches/$1"
	echo "${2:+Needs: $2}" >"product/patches/$1/description"
	printf '%s\n' "$1" --- 'Module: ib_ipoib' '@@ ipoib_open' " $3" "+$4" >"product/patches/$1/site.edit"
}

product() {
	mkdir -p product/patches
	cp -R "$top"/{dkms.conf,scripts,mlx5_core,mlx5_ib,ipoib,ulp,importers} product
	backport=$PWD/product/scripts/mlx5-backport
}

@test "a fix follows those that it needs, and is left out with them" {
	product
	made_up a b 'second();' 'third();'
	made_up b c 'first();' 'second();'
	made_up c '' 'netif_carrier_off(dev);' 'first();'
	made_up d '' 'set_bit(IPOIB_FLAG_ADMIN_UP, &priv->flags);' 'alone();'
	same "$(states tree)" 'c=needed b=needed a=needed d=needed'

	sed -i '1i Needs: d' product/patches/c/description
	echo 'disable = d' >settings
	same "$(MLX5_BACKPORT_SETTINGS=settings states tree)" 'd=needed c=conflict b=conflict a=conflict'
	MLX5_BACKPORT_SETTINGS=settings run "$backport" check --source tree
	expect 1 'it needs d, which is turned off: turn both on, or both off'
	sed -i 's/set_bit(IPOIB_FLAG_ADMIN_UP/vendor_set(IPOIB_FLAG_ADMIN_UP/' "tree/$ipoib/ipoib_main.c"
	run "$backport" check --source tree
	expect 1 'it needs d, which is left out' 'it needs b, which is left out'

	echo 'Needs: a' >product/patches/d/description
	run "$backport" check --source tree
	expect 1 'needs itself'
}

@test "an edit must match once, and not as the body of an if" {
	product
	made_up a '' 'netif_carrier_off(dev);' 'added();'
	cp "tree/$ipoib/ipoib_main.c" clean.c
	sed '/^int ipoib_open/,/^}/s/^\tnetif_carrier_off(dev);/&\n&/' clean.c >"tree/$ipoib/ipoib_main.c"
	run "$backport" check --source tree
	expect 1 'more than once'
	sed '/^int ipoib_open/,/^}/s/^\tnetif_carrier_off(dev);/\tif (priv)\n\t&/' clean.c >"tree/$ipoib/ipoib_main.c"
	same "$(states tree)" a=conflict
}

@test "property: a damaged edit is refused or judged, and never changes the source by halves" {
	product
	RANDOM=16
	edits=("$top"/patches/*/*.edit)
	mkdir product/patches/a facts
	: >product/patches/a/description
	for _ in $(seq 25); do
		edit=${edits[RANDOM % ${#edits[@]}]}
		line=$((RANDOM % $(wc -l <"$edit") + 1)) cuts=(d 's/ .*//' 's/^.//' p)
		sed "$line${cuts[RANDOM % 4]}" "$edit" >product/patches/a/site.edit
		rm -rf facts/tree
		cp -R tree facts
		run timeout 60 product/scripts/fixes/apply-fixes facts
		[ "$status" -eq 0 ] || expect 1 'cannot try the fixes' site.edit
		grep -q needed facts/series || diff -r tree facts/tree
	done
}

@test "the kernel's configuration says what a missing folder means, and what cannot be replaced" {
	judge() {
		printf 'CONFIG_%s\n' "$@" >config
		"$top/scripts/fixes/apply-fixes" "$PWD" && cut -f 2,3,5 series | tr '\t' ' '
	}
	rm -r "tree/$rtrs"
	same "$(state_of tree rtrs-rdma-wr)" not-applicable
	run judge MLX5_CORE=m INFINIBAND_IPOIB=y
	expect 0 'rtrs-rdma-wr not-applicable' 'umr-wait-removal present' 'ipoib-vrf present' \
		'ipoib-mode-lock conflict the fault is there, but no module can replace ib_ipoib'
	run judge MLX5_CORE=m INFINIBAND_RTRS=m
	expect 0 'rtrs-rdma-wr conflict this source lacks' 'rtrs-sge-scope not-applicable'
}

@test "check lists the faults that the source has first, the worst at the top" {
	run --separate-stderr "$backport" check --source tree
	same "$(sed -E 's/^[^ ]+ +(needed|(present|not-applicable)) +/\1:/; s/  .*//; s/^[^:]*[te]:/other:/' <<<"$output" | uniq | paste -sd ,)" \
		'needed:crash,needed:hang,needed:wrong data,needed:lost function,needed:warning,other:crash,other:hang,other:wrong data,other:lost function,other:warning'
	expect 0 'set off by a card that vanishes'
	same "$("$backport" check --json --source tree | jq -r '.fixes[] | select(.id == "umr-wait-removal") | .severity')" hang
}

@test "--diff prints the fixes and the local patches as one patch for the source as it was given" {
	put_faults_back "$PWD/tree" --keep-headers
	mv tree/fs/smb/server tree/fs/ksmbd
	mv tree/fs/smb/common tree/fs/smbfs_common
	mkdir mine
	echo 'patches = mine' >settings
	export MLX5_BACKPORT_SETTINGS=$PWD/settings
	printf '%s\n' '--- /dev/null' "+++ b/$ib/mine.h" '@@ -0,0 +1 @@' '+/* mine */' >mine/new.patch
	(cd tree && diff -u --label "a/$ipoib/Kconfig" --label /dev/null "$ipoib/Kconfig" /dev/null) >mine/old.patch || :
	"$backport" check --diff --source tree >all.diff
	grep -q '^+++ b/fs/ksmbd/transport_rdma.c' all.diff
	cp -R tree other
	patch -s -d tree -p1 -F0 <all.diff
	(cd other && git apply ../all.diff)
	diff -r tree other
	same "$(states tree patches)" 'new.patch=present old.patch=present'
	run "$backport" check --diff --source tree
	same "$status $output" '0 '
	run "$backport" check --diff --json --source tree
	expect 2 'only one of'
}

@test "a new function goes above its caller, outside other code's macros, attributes and conditions" {
	# Print the line before the new function and its comment, after an edit to cmd.c.
	before_helper() {
		perl -0pe "$1 or die" clean.c >"tree/$core/cmd.c"
		"$top/scripts/fixes/apply-fixes" "$PWD"
		grep -B 6 '^static unsigned long cmd_slots_for_event' "tree/$core/cmd.c" | sed '/^\/\* Those/,$d' | grep . | tail -n 1
		sed -n '/^static unsigned long cmd_slots_for_event/,$p' "tree/$core/cmd.c" | grep -m 1 -A 2 '^}' | tail -n 1
	}
	cp "tree/$core/cmd.c" clean.c
	notifier=$'}\nstatic int cmd_comp_notifier(struct notifier_block *nb,'
	same "$(before_helper 's/^(static void cmd_ent_get.*?^\}\n)(.*)/$2$1/ms')" "$notifier"
	same "$(before_helper 's/^static void cmd_ent_get.*?^\}\n/#ifdef X\n$&#endif\n/ms')" "$notifier"
	same "$(before_helper 's/^static (void cmd_ent_get)/static __attribute__((cold))\n$1/m')" $'}\nstatic __attribute__((cold))'
	same "$(before_helper 's/^static void cmd_ent_get/#define X \\\n\t1\n$&/m')" $'\t1\nstatic void cmd_ent_get(struct mlx5_cmd_work_ent *ent)'
}
