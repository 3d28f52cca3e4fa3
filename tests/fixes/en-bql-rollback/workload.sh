# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A change of the MTU fails and is rolled back, while some sends are not complete.

lab-eth
on_both -L combined 1
within 30 reaches 10.0.0.2
cxsim-ctl withhold-completions port=0
reaches 10.0.0.2 -s 1000
cxsim-ctl fail-command port=0 command=ACCESS_REG count=1000
! ip link set eth0 mtu 9000 2>/dev/null || fail "the change of the MTU did not fail"
cxsim-ctl clear
works
