# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Flow rules with the trace event on.

tracing=/sys/kernel/tracing
here=/lab/fixes/fs-trace-counter
taskset -p 1 $$ >/dev/null
echo 8 >"$tracing/buffer_size_kb"
echo 1 >"$tracing/events/mlx5/mlx5_fs_add_rule/enable"

# How a destination names its counter in this kernel: "id" or "pointer".
counter_form() { modinfo -F flow_counter wr_probe; }

add_verbs_flow() { python3 "$here/add-flow.py"; }

# Emptying the buffer does not wipe it, so a field that is not set reads as "AAAA".
dirty_buffer() {
	filler=$(printf %0900d 0 | tr 0 A)
	for _ in $(seq 40); do echo "$filler" >"$tracing/trace_marker"; done
	: >"$tracing/trace"
}

# ids_of COMMAND...: the counter ids in the records of its rules.
ids_of() {
	dirty_buffer
	"$@" >/tmp/printed
	cp "$tracing/trace" /tmp/trace
	python3 "$here/counter-ids.py" | xargs
}

# Of a rule to a table, and of one to nowhere.
counter_ids() { ids_of probe flow-rules; }

by_ethtool() { ethtool -N eth0 flow-type udp4 dst-port 9 action 0; }
by_devx() { devx-flow mlx5_0 "$@"; }

# fails_by COMMAND CALLER: the command's last rule leads to a TIR.
fails_by() {
	case $(counter_form) in
	id)
		ids=$(ids_of "$1")
		grep -q '\[dst\] tir=' /tmp/trace || fail "no rule with a TIR in: $(cat /tmp/trace)"
		echo "counter ids: $ids"
		[ "${ids##* }" != 0x0 ] || fail "a TIR's record has no junk id"
		;;
	*)
		expect_report signature trace_event_raw_event_mlx5_fs_add_rule "$2"
		"$1"
		;;
	esac
}
