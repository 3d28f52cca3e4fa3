# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A child in connected mode is deleted while its connection waits for a send's completion.

lab-ipoib
add_peer connected
far ip link set peer mtu 65520
printf '%s\n' 'link add link ib0 name child type ipoib pkey 0x8001 mode connected' \
	'address add 10.0.1.1/24 dev child' 'link set child mtu 65520 up' | ip -batch -
# Only a connection carries so much in one piece.
within 60 ping -c 1 -W 2 -M 'do' -s 10000 10.0.1.2
sleep 2
cxsim-ctl withhold-completions port=0 qp1=0
ping -q -c 1 -W 2 -s 10000 10.0.1.2 >/dev/null
ip link delete child
cxsim-ctl clear
logged 'child: timing out; [0-9]+ sends not completed' || fail "no connection had to wait"
