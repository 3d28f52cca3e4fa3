# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The jobs of selftest that send something, most with the program mlx5-traffic.

# Sets $traffic to that program: the one that "make traffic" built here, or the package's.
find_traffic() {
	traffic=$top/build/traffic/mlx5-traffic
	[ -x "$traffic" ] || traffic=$(command -v mlx5-traffic)
}
lacks_traffic="it needs mlx5-traffic. Install the package $name-selftest, or run 'make traffic' in a clone"

# send_traffic ARGUMENT...: unless it passes, the program's result is the job's. Sets $line to its reason.
send_traffic() {
	find_traffic || verdict skip "$lacks_traffic"
	ended=0
	line=$("$traffic" "$@") || ended=$?
	# The provider prints an error completion before that line.
	line=$(printf '%s\n' "$line" | tail -n 1)
	case $ended in
	0) ;;
	77) verdict skip "$line" ;;
	*) verdict fail "${line:-mlx5-traffic ended with the status $ended}" ;;
	esac
}

job_loopback() {
	find_rdma || verdict skip "it has no RDMA device here"
	send_traffic loopback "${rdma##*/}"
	verdict pass "$line"
}

job_peer_ping() {
	have ping || verdict skip "it needs ping. Install the package iputils-ping, or iputils"
	ping -n -c 3 -i 0.2 -w 10 -s 1400 "$(cat peer)" >ping.out || verdict fail "the peer did not answer three pings in ten seconds"
	! grep -q 'wrong data\|BAD CHECKSUM' ping.out || verdict fail "the data of a ping is corrupted"
	verdict pass "the peer answers pings"
}

# The MiB that the interfaces of all cards have sent.
mib_sent() {
	for interface in /sys/class/net/*; do
		case $(readlink "$interface/device/driver") in */mlx5_core*) cat "$interface/statistics/tx_bytes" ;; esac
	done | awk '{ sum += $1 } END { printf "%.0f\n", sum / 1048576 }'
}

job_peer_tcp() {
	before=$(mib_sent)
	send_traffic tcp "$(cat peer)"
	[ "$(mib_sent)" -ge $((before + 15)) ] || verdict skip "the data went through no mlx5 card. Give --peer an address on a card's network"
	verdict pass "$line"
}

job_peer_rdma() {
	send_traffic rdma "$(cat peer)"
	verdict pass "$line"
}
