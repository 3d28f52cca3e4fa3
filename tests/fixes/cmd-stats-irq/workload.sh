# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# An asynchronous command fails.

card=$(function_of 0)
modprobe cmd_probe
cxsim-ctl fail-command port=0 command=NOP
echo "$card 1" >/sys/kernel/debug/cmd_probe
