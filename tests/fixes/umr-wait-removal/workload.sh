# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The card dies during its removal, while a program waits for a UMR.

allow_overlapping_regions
address=$(function_of 0)
python3 /lab/fixes/umr-wait-removal/hold-region.py &
program=$!
within 120 test -e /tmp/registered
cxsim-ctl withhold-completions port=0
: >/tmp/go
within 20 grep -q post_send_wait "/proc/$program/stack"

{ driver unbind "$address" && : >/tmp/removed; } &
within 60 grep -q ib_unregister_device "/proc/$!/stack"
within 60 grep -q uverbs "/proc/$!/stack"
cxsim-ctl vanish port=0
within 20 logged 'Fatal error 1 detected'
