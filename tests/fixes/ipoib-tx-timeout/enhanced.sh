# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Enhanced IPoIB, with stalls on a queue that is not the first. Only a reset ends such a stall.

lab-ipoib
# stall INTERFACE ADDRESS: send everything through its second queue, stall that, and wait for the timeout.
stall() {
	echo 0 >"/sys/class/net/$1/queues/tx-0/xps_cpus"
	echo 3 >"/sys/class/net/$1/queues/tx-1/xps_cpus"
	echo 200 >"/sys/class/net/$1/queues/tx-1/byte_queue_limits/limit_max"
	within 30 ping -c 1 -w 1 "$2"
	timeouts=$(dmesg | grep -c "$1: transmit timeout") || :
	cxsim-ctl stall-queue port=0
	ping -q -l 200 -c 200 -w 3 "$2" >/dev/null || :
	within 40 logged "$1: transmit timeout" $((timeouts + 1))
	moved underlay-sends
	! logged "$1: queue stopped 1" || fail "it was the first queue that stalled"
}

# Old kernels warn of the first timeout, whatever the driver does about it.
allow_watchdog() { ! logged 'WARNING: .* dev_watchdog' || expect_only_report 'NETDEV WATCHDOG: ib0'; }
