#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Whatever goes wrong in an install, the host ends as it began.

load ../lib/helpers
load ../lib/roots
load ../lib/hosts

setup_file() { prepare_stand_in; }
setup() { fresh_host; }

# fails STATUS TEXT...: install fails that way and changes nothing.
fails() {
	before=$(host_state)
	run install_stand_in
	expect "$@"
	same "$(host_state)" "$before"
}

edit_core() { local_patch mine.patch "$core/main.c" "$1"; }

# Install, leaving the command's process id where a wrapped program can find it.
install_stand_in() {
	inside_sh 'echo $$ >/share/pid; exec env --default-signal mlx5-backport install --kernel $K --source /share/source'
}

# bats test_tags=quick
@test "ABI: a patch that changes a CRC is refused, naming the symbol" {
	inside grep -q CONFIG_MODVERSIONS=y "$modules/build/.config" || skip 'the kernel has no CRCs'
	local_patch mine.patch include/linux/mlx5/mlx5_ifc_fpga.h 's/^struct mlx5_ifc_fpga_cap_bits {/&\n\tu8 more[1];/'
	fails 1 'stand_in_read: CRC' 'ABI check failed'
}

@test "ABI: so is an export that is added, or made GPL-only" {
	edit_core 's/^EXPORT_SYMBOL(.*/EXPORT_SYMBOL_GPL(stand_in_read);\nint extra;\nEXPORT_SYMBOL(extra);/'
	fails 1 'stand_in_read: mlx5_core EXPORT_SYMBOL_GPL' 'extra: not exported by the kernel'
}

@test "ABI: so is an export that is lost" {
	inside_sh 'cd /lib/modules/$K/build; sed -n "s/stand_in_read/lost/p" Module.symvers >/tmp/lost; cat /tmp/lost >>Module.symvers'
	fails 1 'lost: no longer exported'
}

@test "a compile error is shown, and an earlier install stays" {
	install_stand_in
	edit_core '$ a #error broken on purpose'
	fails 1 'broken on purpose' 'do not compile'
	same "$(versions)" "$all_ours"
}

@test "DKMS fails after changing the host, on a reinstall" {
	install_stand_in
	edit_core '$ a MODULE_INFO(local, "yes");'
	wrap dkms '$real "$@" && [ $1 != install ]'
	fails 1 "'dkms install' failed" 'as they were'
}

# bats test_tags=quick
@test "DKMS exits 0 but a stock module still wins" {
	wrap dkms 'cp -a /lib/modules/*/kernel/drivers/infiniband/hw/mlx5 /tmp; $real "$@" || exit
		[ $1 != install ] || rm /lib/modules/*/updates/dkms/mlx5_ib.ko*'
	fails 1 mlx5_ib 'as they were'
}

@test "the modules' disk is full" {
	echo "mkdir -p $modules/updates; busybox mount -t tmpfs -o size=4k none $modules/updates" >"$host/mounts"
	fails 1 'no space left'
	same "$(versions)" "$all_stock"
}

@test "the work folder's disk fills up while compiling" {
	size=$(($(du -sk "$host/share/source" | cut -f 1) * 2 + 2048))
	echo "busybox mount -t tmpfs -o size=${size}k none /var/tmp" >"$host/mounts"
	wrap make 'cat /dev/zero >$TMPDIR/filler 2>/dev/null; exec $real "$@"'
	fails 1 'no space left' TMPDIR
}

@test "an interrupt while compiling stops the compilers" {
	wrap make 'echo $$ >/share/make; kill -INT $(cat /share/pid); exec sleep 60'
	fails 130 interrupted
	run ! grep -sE '^State:.[^Z]' "/proc/$(cat "$host/share/make")/status"
}

# bats test_tags=quick
@test "an interrupt while DKMS installs is undone" {
	wrap dkms '[ $1 != install ] || kill -TERM $(cat /share/pid); exec $real "$@"'
	fails 143 interrupted 'as they were'
}

@test "so is any other signal that can be caught" {
	for signal in QUIT USR1 ALRM XCPU 40; do
		inside rm -f /usr/local/sbin/dkms
		wrap dkms "[ \$1 != install ] || kill -$signal \$(cat /share/pid); exec \$real \"\$@\""
		[[ $signal == [0-9]* ]] || signal=$(kill -l "$signal")
		fails $((128 + signal)) 'as they were'
	done
}

# bats test_tags=quick
@test "Ctrl-C on a command whose output is piped is undone, and a closed pipe alone stops nothing" {
	install_stand_in
	before=$(host_state)
	piped() {
		inside_sh 'mkfifo /tmp/pipe.$$; true </tmp/pipe.$$ & exec >/tmp/pipe.$$ 2>&1; wait
			echo $$ >/share/pid; exec env --default-signal mlx5-backport uninstall --kernel $K'
	}
	wrap dkms 'kill -INT $(cat /share/pid); exec $real "$@"'
	run piped
	expect 130
	same "$(host_state)" "$before"
	inside rm /usr/local/sbin/dkms
	piped
	same "$(versions)" "$all_stock"
}

@test "a run that was killed outright is repaired by the next" {
	before=$(host_state)
	wrap dkms '$real "$@" || exit; [ $1 = install ] || exit 0
		truncate -s 100 /lib/modules/*/updates/dkms/mlx5_core.ko*; kill -KILL $(cat /share/pid) $PPID'
	run install_stand_in
	expect 137
	inside_sh 'rm -r /usr/local/sbin/dkms /var/tmp/mlx5-backport.*'
	run backport_in status
	expect 1 'cut off'
	run backport_in uninstall
	expect 0 'undoing it first'
	same "$(host_state)" "$before"
}

@test "a second run is refused while the first goes on" {
	wrap make 'rm $0; unset MLX5_BACKPORT_LOCKED
		for command in install uninstall; do mlx5-backport $command 9>&- 2>&1; echo "exit $?"; done >/share/second
		exec $real "$@"'
	install_stand_in
	same "$(grep -c 'another run' "$host/share/second") $(grep -c 'exit 1' "$host/share/second")" '2 2'
	same "$(versions)" "$all_ours"
}

@test "so is a second build into the same folder" {
	run inside_sh 'mkdir /share/out; flock /share/out mlx5-backport build --kernel $K --source /share/source --out /share/out'
	expect 1 'another run is building'
}
