# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The firmware takes more pages than one command can give back, and then offers them all.

start=$(counter pages)
cxsim-ctl request-pages port=0 count=50100
within 240 pages_are $((start + 50100))
cxsim-ctl return-pages port=0 count=50100
within 240 pages_are "$start"
