# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of the Coccinelle rules by themselves.

rule_names='wr-container enum-bit-test field-span'

# smpl FILE MODE ARGUMENT...: run a rule with the options that its header lists.
smpl() {
	# shellcheck disable=SC2046
	spatch --very-quiet -D "$2" --sp-file "$1" $(sed -n 's|^// Options:||p' "$1") "${@:3}"
}
