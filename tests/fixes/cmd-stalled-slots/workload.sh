# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# All 31 slots of the first function time out, and all but one of the second.
# Leaves a query of the first port running, as $query.

modprobe cmd_probe
first=$(function_of 0) second=$(function_of 1)
cxsim-ctl delay-command command=NOP count=31 ms=3000000
echo "$second 30" >/sys/kernel/debug/cmd_probe &
echo "$first 31" >/sys/kernel/debug/cmd_probe
wait
logged "$first: failed=31 " || fail "not all commands of the first function timed out"
logged "$second: failed=30 " || fail "not all commands of the second function timed out"

state() { cat "/sys/class/infiniband/mlx5_$1/ports/1/state"; }
same "the state of the port that has a slot left" "$(state 1)" '4: ACTIVE'
answer() { cxsim-ctl answer-commands && within 30 logged 'Command completion arrived after timeout' 61; }
cat /sys/class/infiniband/mlx5_0/ports/1/state >/tmp/query 2>&1 &
# shellcheck disable=SC2034
query=$!
