# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the sweeps, in the guest: take the first port away under IPoIB, verbs and NVMe
# traffic. A port that has vanished does not come back, so that ends a case.

echo scan=off >/sys/kernel/debug/kmemleak
allow_overlapping_regions
address=$(function_of 0)
lab-ipoib together
# The target stays to the end: unlinking its port can give a lockdep report of nvmet's own.
nvme_serve

start_traffic() {
	nvme_connect
	sh -c 'while dd if=/dev/nvme0n1 of=/dev/null bs=64k count=16 iflag=direct; do :; done' >/dev/null 2>&1 &
	users=$!
	ping -q -i 0.1 -s 1500 -I ib0 10.0.0.2 >/dev/null 2>&1 &
	users="$users $!"
	sh -c 'while verbs-tour mlx5_0; do :; done' >/dev/null 2>&1 &
	users="$users $!"
	rping -s -a 10.0.0.2 -p "$1" >/dev/null 2>&1 &
	server=$!
	within 60 sh -c "rdma resource show cm_id | grep -q LISTEN.*:$1"
	rping -c -I 10.0.0.1 -a 10.0.0.2 -p "$1" >/dev/null 2>&1 &
	users="$users $!"
	within 60 sh -c "rdma resource show cm_id | grep -q CONNECT.*:$1"
	sleep 2
}

port=7000

# remove_under_traffic unbind|vanish-noticed|vanish-unnoticed
remove_under_traffic() {
	echo "sweep: $1" >/dev/kmsg
	start_traffic $((port += 1))
	[ "$1" = unbind ] || cxsim-ctl vanish port=0
	[ "$1" != vanish-noticed ] || within 30 logged 'Fatal error 1 detected'
	driver unbind "$address"
	# shellcheck disable=SC2086
	kill -KILL $users 2>/dev/null || :
	# A controller that saw the error first stays, and tries to reconnect.
	nvme disconnect-all
	# The server may retry a request for 17 s. Killed meanwhile, it would lose its memory before its QP.
	timeout 25 tail -s 0.5 --pid="$server" -f /dev/null || kill -KILL "$server"
	wait
	echo "RESULT: $1"
}

bring_back() {
	driver bind "$address"
	printf '%s\n' 'address add 10.0.0.1/24 dev ib0' 'link set ib0 up' | ip -batch -
	within 30 grep -q 1 /sys/class/net/ib0/carrier
}
