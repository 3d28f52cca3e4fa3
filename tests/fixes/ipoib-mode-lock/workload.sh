# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Switch the first port between the modes while another task wants the RTNL.
# Stops at the first failure, and leaves its message in /tmp/ip.

switch_modes() {
	modprobe rtnl_rival
	for _ in $(seq 5); do
		printf 'link set ib0 type ipoib mode %s\n' connected datagram
	done | ip -batch - 2>/tmp/ip
}
