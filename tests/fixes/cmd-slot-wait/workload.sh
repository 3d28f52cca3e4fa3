# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A query waits for a slot, while the firmware answers none of them.

modprobe cmd_probe
card=$(function_of 0)
state() { cat /sys/class/infiniband/mlx5_0/ports/1/state; }
cxsim-ctl delay-command port=0 command=NOP count=31 ms=3000000
echo "$card 31" >/sys/kernel/debug/cmd_probe &
all_delayed() { [ "$(counter injected)" -eq 31 ]; }
within 10 all_delayed
! state >/tmp/query 2>&1 || fail "the query got a slot"
wait
cxsim-ctl answer-commands
within 30 logged 'Command completion arrived after timeout' 31
