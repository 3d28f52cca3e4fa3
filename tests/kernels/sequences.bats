#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A property of random histories of one host: after every event, what status says is
# true of the files on the disk. SEEDS and EVENTS choose the histories and their length.

load ../lib/helpers
load ../lib/roots
load ../lib/hosts

setup_file() { prepare_stand_in; }

# What the host should have, and what the module that modprobe finds really has.
wanted() { echo "kernel-$kernel_number patch-$patch_number disabled-$disabled"; }

on_disk() {
	local patch fixes
	patch=$(inside modinfo -k "$release" -F local mlx5_ib)
	fixes=$(inside modinfo -k "$release" -F mlx5_backport_fixes mlx5_core)
	[[ $fixes == *fs-trace-counter* ]] && fixes=no || fixes=yes
	echo "kernel-$(marked) patch-${patch:-0} disabled-$fixes"
}

write_settings() { use_settings 'source = /share/source' "disable = $([ "$disabled" = no ] || echo fs-trace-counter)"; }

install() { backport_in install && same "$(on_disk)" "$(wanted)"; }
uninstall() { backport_in uninstall && same "$(versions)" "$all_stock"; }
autoinstall() { backport_in autoinstall && same "$(on_disk)" "$(wanted)"; }

# As by rsync, or with the kernel's hooks yet to run.
copy_kernel() {
	kernel_number=$((kernel_number + 1))
	replace_kernel "$first_version+deb$kernel_number"
	name_revision "$host/share/source" "$first_version+deb$kernel_number"
	mark_source "$host/share/source" "$kernel_number"
	inside depmod "$release"
}

upgrade_kernel() {
	copy_kernel
	kernel_hooks
	[ "$(versions)" = "$all_stock" ] || same "$(on_disk)" "$(wanted)"
}

# The file keeps its size and date.
change_patch() {
	patch_number=$((patch_number % 9 + 1))
	local_patch site.patch "$ib/stand-in.c" "\$ a MODULE_INFO(local, \"$patch_number\");"
	inside touch -d 2020-01-01 /etc/mlx5-backport/patches.d/site.patch
}

change_settings() {
	[ "$disabled" = no ] && disabled=yes || disabled=no
	write_settings
}

# What was written before a step of the clock is dated that far from now.
step_clock() {
	local sign=(+ -)
	inside_sh "find /var/cache/mlx5-backport /var/lib/mlx5-backport /var/lib/dkms /usr/lib/mlx5-backport \
		-exec touch -h -d '${sign[RANDOM % 2]}1 hour' {} + 2>/dev/null || :"
}

# Exit status 0 means the new state. Any other means the old, less modules for another kernel.
interrupt() {
	local commands=(install install uninstall autoinstall) programs=(make dkms depmod sync) signals=(HUP INT QUIT TERM PIPE USR1 ALRM)
	local command=${commands[RANDOM % 4]} program=${programs[RANDOM % 4]} signal=${signals[RANDOM % 7]} before after
	before="$(versions)$(on_disk)"
	wrap "$program" "rm -f \$0; kill -$signal -\$(cat /share/pid); exec \$real \"\$@\""
	run inside_sh "exec setsid -w sh -c 'echo \$\$ >/share/pid; exec env --default-signal mlx5-backport $command --kernel $release'"
	inside rm -f "/usr/local/sbin/$program"
	echo "$command, $signal in $program: $status"
	after="$(versions)$(on_disk)"
	if [ "$status" -ne 0 ]; then
		expect $((128 + $(kill -l "$signal")))
		[ "$after" = "$before" ] || [[ $before != *"kernel-$kernel_number "* && $after == "$all_stock"* ]]
	elif [ "$command" = uninstall ]; then
		same "$(versions)" "$all_stock"
	else
		same "$after" "$all_ours$(wanted)"
	fi
}

status_is_true() {
	local said found
	said=$(status_of '"\(.state) \(.healthy)"') found=$(versions)
	echo "status: $said; disk: $found$(on_disk); wanted: $(wanted)"
	if [ "$found" = "$all_stock" ]; then
		same "${said% *}" stock
		return
	fi
	same "$found" "$all_ours"
	same "$(status_of '.fixes[] | select(.id == "fs-trace-counter").installed')" "$([[ $(on_disk) == *-no ]] && echo true || echo false)"
	if [ "$(on_disk)" = "$(wanted)" ]; then
		[ "$said" = 'installed true' ] || [[ $(status_of '.kernels[0].problem') == 'Could not install: the install was stopped'* ]]
	else
		same "${said#* }" false
		[ "$(marked)" = "$kernel_number" ] || same "${said% *}" partial
	fi
}

history() {
	local events=(install autoinstall uninstall copy_kernel upgrade_kernel change_patch change_settings step_clock interrupt interrupt) event
	rm -rf "$BATS_TEST_TMPDIR/host"
	fresh_host
	kernel_number=0 patch_number=0 disabled=no
	write_settings
	mark_source "$host/share/source" 0
	install
	RANDOM=$1
	for _ in $(seq "$2"); do
		event=${events[RANDOM % ${#events[@]}]}
		echo "seed $1: $event"
		"$event"
		status_is_true
	done
}

# bats test_tags=quick
@test "property: status is true after each event of a short history" { history 1 8; }

@test "property: status is true after each event of longer ones" {
	for seed in ${SEEDS:-2 3 4}; do
		history "$seed" "${EVENTS:-20}"
	done
}
