#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stored picks: choosing them, resolving them for each source, and unpick. tests/kernels/picks.bats builds them.

load ../lib/helpers
load ../lib/history

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	usual_history
	tree_at base old
	store_picks old repo
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$BATS_FILE_TMPDIR"/{repo,old,picks} .
	MLX5_BACKPORT_SETTINGS=$PWD/settings.conf
	echo 'patches = picks' >settings.conf
}

# states_of SOURCE NAME...
states_of() {
	local all name
	all=$(states "$1" picks)
	for name in "${@:2}"; do grep -oP "$(id_of "$name")=\K[a-z-]+" <<<"$all" || echo none; done | xargs
}

reason_of() { "$backport" check --json --source "$1" 2>/dev/null | jq -r --arg id "$(id_of "$2")" '.picks[] | select(.id == $id).reason'; }
stored() { for name; do compgen -G "picks/$(id_of "$name")-*.pick" >/dev/null && echo "$name"; done | xargs; }

@test "all picks together give upstream's code, under the file's old name" {
	same "$(find picks -name '*.pick' | wc -l)" 7
	"$backport" check --diff --source old 2>/dev/null | patch -s -d old -p1
	change ring_peek 's/i < size/i <= size/'
	change ring_grow '/int growth/d; s/ + growth//'
	change ring_trim 's/ >> 1/ \/ 2/'
	diff "old/$ring" "repo/$core/lib/queue.c"
}

@test "a pick comes with what it needs and what mends it, by any of its ids" {
	rm picks/*
	store_picks old repo "$(git rev-parse after-tidy)" "$(id_of follow-up | cut -c 1-7)"
	same "$(stored plain tidy after-tidy first-try follow-up)" 'tidy after-tidy first-try follow-up'
	same "$(states_of old tidy after-tidy first-try follow-up)" 'needed needed needed needed'
}

@test "what cannot be picked is refused, with the cause" {
	rm picks/*
	while IFS='|' read -r id wanted message; do
		run store_picks old repo "$(id_of plain)" "$id"
		expect "$wanted" "$message" 'Nothing was stored'
	done <<-END
		$(id_of mistake)|1|reverted
		$(id_of with-core)|1|RDMA core
		$(id_of for-feature)|1|its fault came with
		0123456789ab|2|there is no commit 0123456789ab
	END
	for n in 1 2; do git format-patch -1 --stdout "after-tidy~$((2 * n - 2))" | sed "1s/From ....../From abcde$n/"; done >twins.mbox
	run store_picks old twins.mbox abcde
	expect 2 ambiguous
	[ -z "$(ls picks)" ]
}

@test "unconfirmed mail is picked only by name, each patch of it" {
	rm picks/*
	git format-patch --stdout opened >list.mbox
	run store_picks old list.mbox
	expect 0 'leaving out the unconfirmed fixes'
	run store_picks old list.mbox "$(id_of first-try)"
	expect 1 "$(id_of follow-up)" 'name it too'
	[ -z "$(ls picks)" ]
	run store_picks old list.mbox "$(id_of first-try)" "$(id_of follow-up)"
	expect 0 'not known to be merged'
	same "$(states_of old first-try follow-up)" 'needed needed'
}

@test "a new kernel drops the picks that it has, and still gets their later fixes" {
	tree_at first-try next
	same "$(states_of next plain tidy after-tidy first-try follow-up after-move)" 'present present present present needed needed'
	tree_at after-move~ moved
	same "$(states_of moved first-try follow-up after-move)" 'present present needed'
}

@test "a conflict leaves out only that pick and those that go with it" {
	sed -i 's/ring\[0\] = ring_drain_sum;/ring[2] = ring_drain_sum;/' "old/$ring"
	sed -i 's/^-\(.*\)return 1;/-\1return 2;/' picks/"$(id_of follow-up)"*
	same "$(states_of old plain tidy after-tidy first-try follow-up early)" 'needed conflict conflict conflict conflict needed'
	same "$(reason_of old first-try)" "it is mended by $(id_of follow-up), which is left out"
	run "$backport" check --diff --source old
	expect 1 'i < size'
	expect_no '!ring'
}

@test "a prerequisite does not go in without the pick that needs it, nor a pick whose companion is missing" {
	sed -i 's/^-\(.*\)drained += /-\1drained -= /' picks/"$(id_of after-tidy)"*
	rm picks/"$(id_of follow-up)"*
	same "$(states_of old tidy after-tidy first-try)" 'not-applicable conflict conflict'
	[[ $(reason_of old first-try) == *'whose file is missing' ]]
}

@test "a pick takes the place of our fix for the same fault" {
	rm -r repo picks/*
	copy_tree debian-6.1 "$PWD/repo"
	start_history
	tree_at base debian
	sed -i '/^static struct net_device \*ipoib_get_master_net_dev(/,/^}/ s/rcu_read_unlock();/&\n\tpr_debug("upstream");/' "repo/$ipoib/ipoib_main.c"
	record vrf "$(sed -n 's/^Upstream-commit: [^"]*"\(.*\)")$/\1/p' "$top/patches/ipoib-vrf/description")"
	same "$(state_of debian ipoib-vrf)" needed
	store_picks debian repo "$(id_of vrf)"
	same "$(states debian)" "${todays_states/ipoib-vrf=needed/ipoib-vrf=present}"
	run "$backport" check --source debian
	expect 0 "the pick $(id_of vrf) mends the same fault" 'Ignore L3 master'
	expect_no ignoring
}

@test "a pick is read however it was copied" {
	wanted=$(states old picks)
	for file in picks/*; do
		{ printf '\357\273\277' && sed 's/[ \t]*$/\r/' "$file"; } >copied
		mv copied "$file"
	done
	same "$(states old picks)" "$wanted"
}

@test "property: a pick that is cut anywhere, or is of a later format, is an error" {
	file=$(echo picks/"$(id_of plain)"*)
	cp "$file" whole
	RANDOM=18
	for _ in $(seq 10); do
		head -c $((RANDOM % ($(wc -c <whole) - 1))) whole >"$file"
		run "$backport" check --source old
		expect 2 "$file" 'Copy it again'
	done
	sed '1s/1/2/' whole >"$file"
	run "$backport" check --source old
	expect 2 'newer release'
}

@test "unpick removes a pick and what was there only for it" {
	run "$backport" unpick "$(id_of tidy)"
	expect 1 'nothing was removed' "$(id_of after-tidy)"
	run "$backport" unpick "$(id_of follow-up)"
	expect 1 "$(id_of first-try)"
	run "$backport" unpick "$(id_of plain)" 0123abcd
	expect 2 'there is no pick 0123abcd'
	run "$backport" unpick "$(git rev-parse after-tidy)" "$(id_of first-try)"
	expect 0 "unpicked $(id_of tidy)"
	same "$(stored plain tidy after-tidy first-try follow-up early)" 'plain early'
	touch picks/mine.patch
	"$backport" unpick --all
	same "$(ls picks)" mine.patch
}

@test "upstream marks what is stored, and says when that has been reverted" {
	change ring_fill 's/i < size/i <= size/'
	record regret "Revert \"$(git log -1 --format=%s plain)\"" "This reverts commit $(git rev-parse plain)."
	run "$backport" upstream --source old --from repo
	expect 0 'ring_scan [picked]' "Run 'unpick $(id_of plain)'"
}

@test "so does pick, of a stored pick whose later fix cannot go in" {
	echo 'int most;' >>repo/drivers/infiniband/core/verbs.c
	record elsewhere 'RDMA/core: Allow for the shorter fill' "$(fixes plain)"
	run store_picks old repo
	expect 0 "the stored pick $(id_of plain) should go" "$(id_of elsewhere)"
}
