# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# One command times out, and then the firmware asserts.

modprobe cmd_probe
card=$(function_of 0)
cxsim-ctl delay-command port=0 command=NOP ms=3000000
echo "$card 1" >/sys/kernel/debug/cmd_probe
logged "$card: failed=1 " || fail "the command did not time out"
cxsim-ctl assert-firmware port=0
within 30 logged "$card.*firmware internal error"
