# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Starting and stopping the units of packaging/units, and the queue of the one that fetches
# source: an empty file for each kernel that waits.

fetch_unit=$name-fetch
fetch_queue=$state_dir/fetch

runs_systemd() { [ -d /run/systemd/system ] && have systemctl; }

reload_units() { ! runs_systemd || systemctl daemon-reload || :; }

# start_units UNIT...
start_units() { reload_units && systemctl start --no-block "$@"; }

is_queued() { [ -f "$fetch_queue/$1" ]; }

queued_kernels() {
	for queued in "$fetch_queue"/*; do
		[ ! -f "$queued" ] || ! valid_release "${queued##*/}" || echo "${queued##*/}"
	done | sort -rV
}

unqueue() {
	rm -f "$fetch_queue/$1"
	rmdir "$fetch_queue" 2>/dev/null || :
}

# queue_fetch RELEASE: in a chroot, the timer finds it after the first boot.
queue_fetch() {
	{ mkdir -p "$fetch_queue" && true >"$fetch_queue/$1" && runs_systemd; } || return 0
	if start_units "$fetch_unit.timer" "$fetch_unit.service"; then
		say "$fetch_unit.service will fetch the source and install. To wait for that before a reboot, run 'systemctl start $fetch_unit'."
	else
		say "warning: cannot start $fetch_unit.service; the cause is above"
	fi
}

# stop_units UNIT...: a service may be waiting for the very transaction that this runs in.
stop_units() { ! runs_systemd || systemctl stop --no-block "$@" 2>/dev/null || :; }
stop_fetch_unit() { stop_units "$fetch_unit.timer" "$fetch_unit.service"; }
