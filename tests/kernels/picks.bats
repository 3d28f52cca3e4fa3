#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# pick on a host: the build that it tries, and where its picks show.

load ../lib/helpers
load ../lib/roots
load ../lib/hosts
load ../lib/history

setup_file() { prepare_stand_in; }

setup() {
	fresh_host
	cd "$host/share" || return
	echo 'mlx5_core-y += ring.o' >>"source/$core/Makefile"
	cp -R source repo
	start_history
	cp "repo/$ring" "source/$ring"
	change ring_fill 's/i <= size/i < size/'
	record good 'net/mlx5: Fix the bound in ring_fill'
	change ring_flush 's/i <= size/i < size/'
	record mended 'net/mlx5: Fix the bound in ring_flush'
	change ring_flush 's/return ring_flush_sum;/return ring_flush_sum + ring_count(ring);/'
	record broken 'net/mlx5: Count after a flush' "$(fixes mended)"
	sed -i 's/^struct mlx5_ifc_fpga_cap_bits {/&\n\tu8 more[1];/' repo/include/linux/mlx5/mlx5_ifc_fpga.h
	record layout 'net/mlx5: Fix a layout'
	sed -i 's/^struct mlx5_ifc_fpga_ctrl_bits {/&\n\tu8 unseen[1];/' repo/include/linux/mlx5/mlx5_ifc_fpga.h
	record harmless 'net/mlx5: Fix a layout that no export has'
}

pick() { run backport_in pick --source /share/source --from /share/repo "$@"; }
stored() { inside_sh 'cd /etc/mlx5-backport/patches.d 2>/dev/null && ls -A || :' | cut -c 1-12 | sort | xargs; }
ids() { for name; do id_of "$name"; done | sort | xargs; }

# bats test_tags=quick
@test "--all names and leaves out what breaks the build, and the rest shows wherever fixes do" {
	pick --all
	expect 0 "leaving out $(id_of broken)" 'does not compile (drivers/' "it is mended by $(id_of broken)" \
		"leaving out $(id_of layout)" 'it changes struct mlx5_ifc_fpga_cap_bits, and with it the CRCs' 'ABI check passed'
	same "$(stored)" "$(ids good harmless)"
	# Each of the two failures names its pick, with no search.
	same "$(grep -c 'building again' <<<"$output")" 2
	install_stand_in
	same "$(inside modinfo -k "$release" -F mlx5_backport_picks mlx5_core)" "$(id_of good),$(id_of harmless)"
	same "$(status_of '.picks[0] | [.id, .state, .installed] | join(" ")')" "$(id_of good) needed true"
	run backport_in status --prometheus
	expect 0 "pick_installed{kernel=\"$release\",pick=\"$(id_of good)\"} 1"
	inside mlx5-backport unpick "$(id_of good)"
	run backport_in status
	expect 1 'the picks or the local patches have changed' 'Picks: 2 in the installed modules'
}

@test "a named pick that does not compile or changes an export stops all that are named" {
	pick "$(id_of good)" "$(id_of mended)"
	expect 1 "leaving out $(id_of broken)" 'nothing was stored'
	pick "$(id_of good)" "$(id_of layout)"
	expect 1 "leaving out $(id_of layout)" 'nothing was stored'
	same "$(stored)" ''
}

@test "a pick that removes a member or changes a prototype is found by a search, and one that changes a comment is kept" {
	git checkout -q good
	git tag -d mended broken layout harmless
	sed -i '/fpga_device\[/d' repo/include/linux/mlx5/mlx5_ifc_fpga.h
	record shorter 'net/mlx5: Fix the length of a layout'
	sed -i 's|fpga_ctrl_modify\[0x1\];|& /* One bit. */|' repo/include/linux/mlx5/mlx5_ifc_fpga.h
	record comment 'net/mlx5: Fix a comment'
	sed -i 's/^int stand_in_read(/long stand_in_read(/' "repo/$core"/*.[ch]
	record prototype 'net/mlx5: Fix the type of a result'
	git branch -qf master
	pick --all
	expect 0 "leaving out $(id_of shorter)" "leaving out $(id_of prototype)" 'stand_in_read: CRC'
	same "$(stored)" "$(ids good comment)"
}

@test "on a kernel where a stored pick does not compile, the rest is installed unless it is required" {
	git checkout -q harmless~3
	change ring_flush 's/return ring_flush_sum;/return ring_flush_sum + ring_extra;/'
	git tag -d broken layout harmless
	record uses 'net/mlx5: Add the extra' "$(fixes mended)"
	git branch -qf master
	sed -i '1i static int ring_extra;' "source/$ring"
	pick --all
	same "$(stored)" "$(ids good mended uses)"
	sed -i 1d "source/$ring"
	run install_stand_in
	expect 0 "leaving out the pick $(id_of uses)" "leaving out the pick $(id_of mended)" 'NOT fixed'
	same "$(status_of '.missing | sort | join(" ")')" "$(ids mended uses)"
	same "$(inside modinfo -k "$release" -F mlx5_backport_picks mlx5_core)" "$(id_of good)"
	use_settings "require = $(id_of mended)"
	run install_stand_in
	expect 1 "conflict in the pick $(id_of mended)" 'nothing was installed'
}

@test "a failure that no pick causes is reported as such" {
	echo '#error not a pick' >>"source/$core/main.c"
	pick "$(id_of good)"
	expect 1 'not a pick' 'the modules do not compile'
	same "$(stored)" ''
}

@test "a binary package has the picks, and lists them" {
	pick "$(id_of good)"
	backport_in package --source /share/source --out /share/out --format deb
	dpkg-deb -x "$(find out -name '*.deb' ! -name '*-dbg_*')" unpacked
	grep -qr "^$(id_of good).*ring_fill" unpacked --include=picks
	grep -qa "mlx5_backport_picks=$(id_of good)" "$(find unpacked -name mlx5_core.ko)"
}

@test "a pick that a stored one does not fit with is refused" {
	pick "$(id_of good)"
	git checkout -qb other base
	change ring_fill 's/int i;/unsigned int i;/'
	git add -A
	GIT_COMMITTER_DATE='1600000000 +0000' git commit -qm 'net/mlx5: Fix the sign'
	pick "$(id_of other)"
	expect 1 "the stored pick $(id_of good) would conflict" 'Nothing was stored'
	same "$(stored)" "$(ids good)"
}
