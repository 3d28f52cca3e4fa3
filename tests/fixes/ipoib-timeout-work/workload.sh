# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Delete an interface that has timed out, while the system's work queue is busy.

delete_after_timeout() {
	lab-ipoib
	ip link add link ib0 name child type ipoib pkey 0x8001
	printf '%s\n' 'address add 10.0.1.1/24 dev child' 'link set child up' | ip -batch -
	add_peer datagram
	within 30 ping -c 1 -w 1 10.0.1.2
	modprobe wq_hog
	stall_sends child 10.0.1.2
	ip link delete child
	rmmod wq_hog
	cxsim-ctl clear
}
