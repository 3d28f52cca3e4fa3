# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# An rping server on the second port, as that is given one master or another.

allow_overlapping_regions
modprobe -a vrf bonding
lab-ipoib

connects() {
	within 30 ping -c 1 -w 1 10.0.0.2
	far timeout 60 rping -s -a 0.0.0.0 -p "$1" -C 2 -V >/tmp/server 2>&1 &
	server=$!
	within 30 sh -c "ip netns exec far rdma resource show cm_id | grep -q LISTEN.*:$1"
	timeout 30 rping -c -a 10.0.0.2 -p "$1" -C 2 -V >/tmp/client 2>&1 && wait "$server"
}

connects 7001 || fail "no connection with no master: $(cat /tmp/client /tmp/server)"
printf '%s\n' 'link add red type vrf table 10' 'link set red up' 'link set ib1 master red' | far ip -batch -
