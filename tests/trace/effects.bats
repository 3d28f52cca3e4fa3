#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A replay changes nothing. Each command here has a network, /sys and /dev of its own.

load helpers

state() {
	busybox ip address
	cat /proc/net/{route,arp} /sys/class/net/fake0/{mtu,flags,tx_queue_len} /proc/sys/net/ipv4/conf/fake0/arp_ignore
	changer offloads
}

# watch COMMAND...: run it beside fake0, and keep the states "before" and "after".
watch() { with_device bash -ec "$(declare -f state)"'; state >before; "$@"; state >after' bash "$@"; }

# harmless COMMAND...: it changes something when it is recorded, and nothing in a replay.
harmless() {
	watch uverbs-trace record -o calls -- "$@"
	run -1 cmp before after
	watch uverbs-trace replay calls -- "$@"
	diff before after
}

@test "an interface keeps its address, MTU and flags" {
	for step in address mtu flags; do harmless changer "$step"; done
	harmless sh -c 'busybox ifconfig fake0 192.0.2.1 mtu 1400 promisc; :'
}

@test "routes and neighbours stay" {
	for step in route neighbour; do harmless changer "$step"; done
}

@test "ethtool and netlink set nothing" {
	for step in ethtool netlink; do harmless changer "$step"; done
}

@test "writes to sysfs and /proc/sys go nowhere, by any path" {
	for step in sysfs relative sysctl; do harmless changer "$step"; done
	ln -s /sys/class/net/fake0 link
	harmless sh -c 'echo 5 >link/tx_queue_len'
}

@test "the kernel refuses bare system calls and static programs" {
	harmless changer bare
	harmless sh -c 'busybox ip link set fake0 mtu 1400; :'
	harmless sh -c 'busybox sh -c "echo 2 >/proc/sys/net/ipv4/conf/fake0/arp_ignore"; :'
}

@test "without a mount namespace it warns, and the hooks still hold" {
	watch uverbs-trace record -o calls -- changer relative sysctl
	run watch setpriv --bounding-set -sys_admin uverbs-trace replay calls -- changer relative sysctl
	expect 0 'cannot lock /sys'
	diff before after
}

# The number 60 is set aside for local use, so no driver is behind this node.
@test "only harmless devices can be opened" {
	uverbs-trace record -o calls -- true
	cat >script <<-'EOF'
		true </dev/other
		busybox cat /dev/other
		busybox head -c 4 /dev/urandom >/dev/null && head -c 4 /dev/urandom >file && echo harmless
	EOF
	run without_device sh -c 'mknod /dev/other c 60 0 && bash script'
	expect 0 'No such device or address' harmless
	run without_device sh -c 'mknod /dev/other c 60 0 && uverbs-trace replay calls -- bash script'
	expect 0 'a replay does not open the device /dev/other' "can't open '/dev/other': Permission denied" harmless
	expect_no 'No such device'
}

@test "the replay's mounts are its own" {
	uverbs-trace record -o calls -- true
	without_device sh -ec 'mount --make-rshared /; cat /proc/mounts >before
		uverbs-trace replay calls -- cat /proc/mounts >within; cat /proc/mounts >after'
	grep -q ' /proc/sys proc ro,' within
	diff before after
}

@test "a route that a recording of format 1 lacks is not added either" {
	watch uverbs-trace replay "$here/recordings/version-1" -- sh -c 'changer route && client all'
	diff before after
}
