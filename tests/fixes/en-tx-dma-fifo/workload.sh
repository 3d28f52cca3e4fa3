# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A send fails in the middle of a transfer, and the queue is used on after its recovery.

lab-eth
on_both -L combined 1
tcp_transfer 300000
cxsim-ctl fail-send port=0 skip=5
tcp_transfer 1000000
same "the number of recoveries" "$(statistic tx_recover)" 1
