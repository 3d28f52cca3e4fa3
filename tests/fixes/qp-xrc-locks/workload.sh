# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The card has a fatal error while a server, which waits for its client, has an XRC target QP.

lockdep_is_on() { awk '$1 == "debug_locks:" { print $2 }' /proc/lockdep_stats; }

ibv_xsrq_pingpong -d mlx5_0 >/dev/null 2>&1 &
server=$!
ibv_asyncwatch -d mlx5_0 >/tmp/events 2>&1 &
watcher=$!
within 30 grep -q 'async event FD' /tmp/events
within 30 sh -c "grep -q ':4853 .* 0A ' /proc/net/tcp /proc/net/tcp6"
same "lockdep's state before the error" "$(lockdep_is_on)" 1
cxsim-ctl vanish port=0
# The driver sends this event once it has gone through its QPs.
within 30 grep -q IBV_EVENT_DEVICE_FATAL /tmp/events
kill "$server" "$watcher"
wait
driver unbind "$(function_of 0)"
