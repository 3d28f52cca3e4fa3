# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# One command more than there are slots, while the firmware answers none.

modprobe cmd_probe
card=$(function_of 0)
cxsim-ctl delay-command port=0 command=NOP count=31 ms=3000000
echo "$card 32" >/sys/kernel/debug/cmd_probe
logged "$card.*NOP.* timed out while waiting for a slot" || fail "the last command got a slot"
logged "$card: failed=32 " || fail "not every callback got an error"
cxsim-ctl answer-commands
within 30 logged 'Command completion arrived after timeout' 31
