# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The first port's firmware refuses its boot pages.

echo scan=off >/sys/kernel/debug/kmemleak
card=$(function_of 0)
driver unbind "$card"
cxsim-ctl fail-command port=0 command=MANAGE_PAGES
! driver bind "$card" 2>/dev/null || fail "the probe succeeded"
logged 'failed to allocate boot pages' || fail "the probe failed elsewhere"
