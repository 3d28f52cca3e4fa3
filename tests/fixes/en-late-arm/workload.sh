# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Close an interface while its last poll is held up on the other CPU.

lab-eth
ethtool -L eth0 combined 1
works
# The firmware commands must not wait for that CPU.
echo 1 >/sys/devices/virtual/workqueue/cpumask
echo 1 >/sys/module/poll_hold/parameters/armed
ip link set eth0 down
within 10 logged 'poll_hold: released'
