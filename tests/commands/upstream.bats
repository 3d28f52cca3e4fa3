#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# upstream, on a history that the tests make, from git and from mail.

load ../lib/helpers
load ../lib/patches
load ../lib/history

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	usual_history
	tree_at base old
	tree_at master new
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$BATS_FILE_TMPDIR"/{repo,old,new} .
}

upstream() { run --separate-stderr "$backport" upstream "$@"; }

# listed ARGUMENT...: keep the JSON for the questions below.
listed() { "$backport" upstream --json "$@" >listed.json 2>errors; }

# of NAME FILTER: from the one entry with that commit's subject.
of() {
	jq -er --arg subject "$(git log -1 --format=%s "$1")" \
		"[.commits[] | select(.subject == \$subject)] | if length == 1 then .[0] | $2 else \"listed \(length) times\" end" listed.json
}

states_of() { for name; do of "$name" .state; done | xargs; }

@test "each fix has its state, from the code" {
	listed --source old --from repo
	same "$(states_of plain after-tidy first-try follow-up early after-move)" 'needed needed needed needed needed needed'
	same "$(of plain '[.id, .severity, .part, .symptom, .functions[0]] | join("|")')" \
		"$(id_of plain)|crash|Core|The kernel then panics in ring_fill|ring_fill"
	same "$(of after-tidy '.requires | join(" ")') $(of first-try '.fixed_by | join(" ")')" "$(id_of tidy) $(id_of follow-up)"
	same "$(states_of mistake with-core for-feature undone)" 'conflict conflict not-applicable not-applicable'
	[[ $(of mistake .reason) == "it was reverted by $(id_of undone)"* ]]
	[[ $(of with-core .reason) == *'drivers/infiniband/core/verbs.c, in the RDMA core' ]]
	[[ $(of for-feature .reason) == *"$(id_of feature)"* ]]
	same "$(states_of tidy rewrite) $(jq .complete listed.json)" 'listed 0 times listed 0 times true'
}

@test "a later source has them all, also one whose lines were rewritten" {
	listed --source new --from repo --every-commit
	same "$(states_of plain tidy after-tidy first-try follow-up with-core for-feature early after-move | tr ' ' '\n' | sort -u)" present
	[[ $(of early .reason) == *"$(id_of rewrite)"* ]]
}

@test "code that is merely different is a conflict, and so is a fit in another function" {
	sed -i 's/ring_fill_sum += /ring_fill_sum -= /; s/^int ring_scan(/int ring_sweep(/' "old/$ring"
	sed -i '/^int ring_trim(/,/^}/d' "old/$ring"
	listed --source old --from repo
	same "$(states_of plain after-move early)" 'conflict conflict conflict'
}

@test "a fix is not offered without its later fix, even one that is elsewhere" {
	echo 'int most;' >>repo/drivers/infiniband/core/verbs.c
	record elsewhere 'RDMA/core: Allow for the shorter fill' "$(fixes plain)"
	listed --source old --from repo
	[[ $(of plain '.state + .reason') == conflict*"later fix $(id_of elsewhere)"*'RDMA core' ]]
}

@test "a name that a fix uses brings the commit that declares it, or makes a conflict" {
	echo '#define MLX5_RING_MOST 64' >"repo/$core/ring.h"
	record limit 'net/mlx5: Name the limit'
	change ring_count 's/i <= size/i < MLX5_RING_MOST/'
	record limited 'net/mlx5: Fix the bound of the count'
	listed --source old --from repo
	same "$(of limited '.state + " " + .requires[0]')" "needed $(id_of limit)"
	mails HEAD~ >last.mbox
	listed --source old --from last.mbox
	same "$(of limited .reason)" 'it uses MLX5_RING_MOST, which this source lacks'
}

@test "a backport is listed with its commit, and the nearest is preferred" {
	git checkout -qb linux-6.1.y base
	change ring_drain 's/ring\[i\];/ring[i] \& 255;/'
	record backport "$(git log -1 --format=%s after-tidy)" "[ Upstream commit $(git rev-parse after-tidy) ]"
	git checkout -q master
	command git clone -q --bare repo bare.git
	listed --source old --from bare.git
	same "$(of after-tidy '[.id, .state, (.requires | length)] | join(" ")')" "$(id_of after-tidy) needed 0"
}

@test "two commits with one subject stay two, and a revert that is reverted does not count" {
	change ring_count 's/i <= size/i < size/'
	record twin "$(git log -1 --format=%s plain)"
	listed --source old --from repo
	same "$(states_of plain)" 'listed 2 times'
	git revert -n twin
	git commit -qm 'net/mlx5: Go back'
	change ring_count 's/ring\[0\] = /ring[1] = /'
	record again "Revert \"$(git log -1 --format=%s undone)\"" "This reverts commit $(git rev-parse undone)."
	listed --source old --from repo
	same "$(states_of mistake)" needed
}

@test "the text has the worst first, and can be narrowed" {
	upstream --source old --from repo
	expect 0 'Crash: Core' "Needs $(id_of tidy)." "Mended by $(id_of follow-up)." '6 needed, 0 unconfirmed, 2 conflict'
	same "$(grep -E '^[A-Z][a-z]+: ' <<<"$output" | xargs)" 'Crash: Core Hang: Core Other: Core'
	for narrowed in '--grep PANICS' '--function ring_fill'; do
		# shellcheck disable=SC2086
		upstream --source old --from repo $narrowed
		expect 0 "$(id_of plain)" '1 needed, 0 unconfirmed, 0 conflict'
	done
	upstream --source old --from repo --file lib/queue.c
	expect 0 "$(id_of after-move)" '1 needed'
	upstream --source old --from repo --state conflict
	expect 0 "$(id_of mistake)"
	expect_no "$(id_of plain)"
}

@test "mail is unconfirmed unless a later source holds the whole change" {
	mails opened >list.mbox
	change ring_count 's/return ring_count_sum;/return 0;/'
	record planted 'net/mlx5: Fix a crash in ring_count'
	change ring_fill 's/i < size/i <= size/'
	record half-undone 'net/mlx5: Put it back'
	change ring_fill 's/i <= size/i < size/; s/ring\[0\] = ring_fill_sum;/ring[9] = 1;/'
	record padded 'net/mlx5: Fix an oops in a fill'
	{ mails planted -1 && mails padded -1; } >>list.mbox
	listed --source old --from list.mbox
	same "$(states_of plain after-tidy planted)" 'unconfirmed unconfirmed unconfirmed'
	listed --source old --from list.mbox --merged-in new
	same "$(states_of plain after-tidy first-try after-move mistake planted padded)" \
		'needed needed needed needed conflict unconfirmed unconfirmed'
	upstream --source new --from list.mbox --merged-in old
	expect 2 'old (6.1.0) is not later than new (6.6.0)'
}

@test "of two versions of a posting, the one that was merged is taken" {
	git checkout -qb first opened
	change ring_fill 's/i <= size/i != size/'
	record v1 "$(git log -1 --format=%s plain)"
	{ mails v1 -1 && mails plain -1 -v2; } >list.mbox
	mails plain -1 -v2 >v2.mbox
	listed --source old --from list.mbox --merged-in new
	same "$(states_of plain)" needed
	store_picks old list.mbox "$(of plain .id)"
	grep -q '^+.*i < size' picks/*.pick
}

@test "an mbox, a maildir, a public-inbox archive and a folder of patches give the same" {
	mails opened >list.mbox
	mkdir -p maildir/{cur,new,tmp} inbox
	command git mailsplit -omaildir/cur list.mbox >/dev/null
	encoded base64 <maildir/cur/0001 >mail && mv mail maildir/cur/0001
	encoded quoted-printable <maildir/cur/0003 >mail && mv mail maildir/cur/0003
	git format-patch -q -o "$PWD/it's a \$folder" opened
	git -C ../inbox init -q
	for mail in maildir/cur/*; do
		sed 1d "$mail" >inbox/m
		git -C ../inbox add m
		git -C ../inbox commit -qm mail
	done
	command git clone -q --bare inbox archive/git/0.git
	sed 's/$/\r/' list.mbox | iconv -t UTF-16 >windows.mbox
	summary() { listed --source old --merged-in new --from "$1" && jq -r '.commits[] | .state + .subject' listed.json; }
	wanted=$(summary list.mbox)
	[ "$(grep -c '^needed' <<<"$wanted")" -eq 5 ]
	for from in maildir inbox archive "it's a \$folder" windows.mbox; do
		same "$(summary "$from")" "$wanted"
	done
}

@test "damaged mail is counted, and the list is not called complete" {
	{ mails plain -1 | head -n -6 && mails first-try -1; } >list.mbox
	upstream --source old --from list.mbox
	expect 2 'Fix the bound in ring_fill' 'not complete: 1 of the mails' "1 unconfirmed" '1 that could not be read'
	listed --source old --from list.mbox || :
	same "$(jq -c '[.complete, (.unread | length)]' listed.json) $(states_of plain)" '[false,1] conflict'
	run store_picks old list.mbox "$(of first-try .id)"
	expect 2 'cannot read the mail' 'Nothing was stored'
}

@test "property: a mailbox that is cut anywhere never gives a part of a patch" {
	change ring_fill 's/int i;/int i = 0;/'
	change ring_scan 's/int i;/int i = 0;/'
	record two 'net/mlx5: Fix two loops'
	mails two -1 >whole.mbox
	tree_at two~ before
	RANDOM=18 size=$(head -n -4 whole.mbox | wc -c)
	for _ in $(seq 12); do
		head -c $((RANDOM % size)) whole.mbox >cut.mbox
		upstream --source before --from cut.mbox
		[ "$status" -eq 2 ] || { tail -n 3 cut.mbox && false; }
	done
	# Between two hunks, only the diffstat tells.
	tac whole.mbox | sed '0,/^@@/d' | tac >cut.mbox
	upstream --source before --from cut.mbox
	expect 2 diffstat
}

@test "a repository that cannot give the whole history is refused, with the cause" {
	git config uploadpack.allowFilter true
	command git clone -q --depth 2 "file://$PWD/repo" shallow
	command git clone -q --bare --filter=blob:none "file://$PWD/repo" partial
	mkdir other empty
	git -C ../other init -q
	touch other/file
	git -C ../other add file
	git -C ../other commit -qm one
	while IFS='|' read -r from message; do
		upstream --source old --from "$from"
		expect 2 "$message"
		[ -z "$output" ]
	done <<-'END'
		shallow|shallow clone
		partial|partial clone
		other|not a kernel's repository
		empty|no git repository
		absent|does not exist
		old/Makefile|no patch to mlx5
	END
}

@test "nothing that a repository configures is run, and subjects stay text" {
	subject=$'net/mlx5: Fix "$(touch ran)" `touch ran` \\ %s \e[2J caf\xc3\xa9'
	change ring_count 's/i <= size/i < size/'
	record odd "$subject" $'Commit: 1234\n--- a/x\n+++ b/x'
	echo '* diff=x filter=x' | tee repo/.gitattributes >repo/.git/info/attributes
	for key in core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command filter.x.clean gpg.program core.alternateRefsCommand; do
		git config "$key" "touch $PWD/ran;"
	done
	git config log.showSignature true
	listed --source old --from repo --grep caf
	same "$(jq -r '.commits[] | .state + .subject' listed.json)" "needed${subject/$'\e'/ }"
	store_picks old repo "$(id_of odd)"
	[ -z "$(find . -name ran)" ]
}

@test "a later fix that only takes lines back still goes in with its fix" {
	change ring_count 's/i <= size/i < size/; s/^\treturn /\tring_release(ring);\n&/'
	record eager 'net/mlx5: Fix the count, and release the ring'
	change ring_count '/ring_release/d'
	record calmer 'net/mlx5: Keep the ring' "$(fixes eager)"
	listed --source old --from repo
	same "$(of eager '.state + " " + .fixed_by[0]') $(states_of calmer)" "needed $(id_of calmer) needed"
	store_picks old repo "$(id_of eager)"
	echo 'patches = picks' >settings
	MLX5_BACKPORT_SETTINGS=$PWD/settings "$backport" check --diff --source old 2>/dev/null | patch -s -d old -p1
	run ! grep ring_release "old/$ring"
	listed --source old --from repo
	same "$(states_of eager calmer)" 'present present'
}

@test "a stable branch's revert is offered only there, and keeps a fix from going in alone" {
	git checkout -qb linux-5.10.y base
	set_release 5.10
	record older 'Linux 5.10'
	for name in plain first-try follow-up; do
		git cherry-pick -n "$name"
		record "$name-5.10" "$(git log -1 --format=%s "$name")" "commit $(git rev-parse "$name") upstream."
	done
	tree_at HEAD stable
	for name in plain follow-up; do
		git revert -n "$name-5.10"
		record "no-$name" "Revert \"$(git log -1 --format=%s "$name")\"" \
			"This reverts commit $(git rev-parse "$name-5.10") which is"$'\n'"commit $(git rev-parse "$name") upstream."
	done
	listed --source old --from repo
	same "$(states_of plain first-try)" 'conflict conflict'
	listed --source new --from repo
	same "$(states_of plain no-plain)" 'present not-applicable'
	listed --source stable --from repo
	same "$(states_of no-plain)" needed
}

@test "of a commit, its revert and a second try, only the last is offered" {
	change ring_count 's/ring\[0\] = /ring[2] = /'
	record retry "$(git log -1 --format=%s mistake)"
	listed --source old --from repo
	same "$(jq -r '.commits[] | select(.subject | test("slot")) | .id + .state' listed.json | xargs)" \
		"$(id_of mistake)conflict $(id_of undone)not-applicable $(id_of retry)needed"
}

@test "one commit may revert two, and prose may cite a commit" {
	change ring_fill 's/i < size/i <= size/'
	change ring_scan 's/i < size/i <= size/'
	record both 'net/mlx5: Go back to the old bounds' "This reverts commit $(git rev-parse plain)." "This reverts commit $(git rev-parse after-move)."
	change ring_count 's/i <= size/i < size/'
	record citing 'net/mlx5: Fix the count' $'As in\n'"commit $(git rev-parse early)"$'\n("the other one").'
	listed --source old --from repo
	same "$(states_of plain after-move citing early)" 'conflict conflict needed needed'
}

@test "a line's twin elsewhere in the function is no evidence, nor is the same unwinding in another" {
	unwinding() { printf '\nint %s(void)\n{\n\ttake();\nerr_out:\n\tone();\n\ttwo();\n\tthree();\n\tfour();\n\tfive();\n\tsix();\n\tmutex_unlock(&priv->state_lock);\n\treturn 0;\n}\n' "$1"; }
	unwinding open_sq >"repo/$core/open.c"
	record opens 'net/mlx5: Open'
	change open_sq 's/three();/&\n\tmutex_unlock(\&priv->state_lock);/'
	record unlock 'net/mlx5: Fix an unlock'
	unwinding open_rq >"old/$core/open.c"
	listed --source old --from repo
	same "$(states_of unlock)" conflict
	unwinding open_sq | sed 's/three/drei/; s/four/vier/' >"old/$core/open.c"
	listed --source old --from repo
	same "$(states_of unlock)" conflict
}

@test "mail that the newest source has lost again, or whose later fix it lacks, is unconfirmed" {
	mails opened >list.mbox
	tree_at first-try middle
	listed --source old --from list.mbox --merged-in middle
	same "$(states_of plain first-try)" 'needed unconfirmed'
	sed -i 's/^PATCHLEVEL.*/PATCHLEVEL = 12/' new/Makefile
	sed -i '/^int ring_fill(/,/^}/ s/i < size/i <= size/' "new/$core/lib/queue.c"
	listed --source old --from list.mbox --merged-in new --merged-in middle
	same "$(states_of plain first-try)" 'unconfirmed needed'
}

@test "a fix at the end of a long chain is a conflict, and those near its start are needed" {
	for n in $(seq 45); do
		change ring_peek "s/ring\\[0\\] = .*;/ring[0] = ring_peek_sum + $n;/"
		record "link-$n" "net/mlx5: Fix the head, time $n"
	done
	listed --source new --from repo
	same "$(states_of link-20 link-45)" 'needed conflict'
	[[ $(of link-45 .reason) == *'too many other commits' ]]
}
