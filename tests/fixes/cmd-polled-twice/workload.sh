# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Reboot with cards that offer forced teardown. Only the second sends an event for it.

for port in 0 1; do
	address=$(function_of "$port")
	cxsim-ctl forced-teardown "port=$port" "event=$port"
	driver unbind "$address"
	driver bind "$address"
done
: >/run/reboot-with-drivers
