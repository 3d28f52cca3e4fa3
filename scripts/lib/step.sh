# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The start of every step. A step's only argument is the work folder, where
# earlier steps left one file for each fact (see docs/development.md).

work=${1:?usage: ${0##*/} WORK}
. "$top/scripts/lib/common.sh"
. "$top/scripts/lib/modules.sh"

# fact NAME: its value, or nothing if no step has set it.
fact() {
	[ -f "$work/$1" ] || return 0
	while IFS= read -r fact_line || [ -n "$fact_line" ]; do printf '%s\n' "$fact_line"; done <"$work/$1"
}
set_fact() { printf '%s\n' "$2" >"$work/$1"; }

# config SYMBOL: its value in the target kernel's configuration.
config() { sed -n "s/^CONFIG_$1=//p" "$work/config"; }

step_exit() {
	[ "$1" -eq 0 ] || [ -n "$explained" ] ||
		refuse "the step '${0##*/}' failed; the message above has the cause."
}
trap 'step_exit $?' EXIT

# A newer source gives only the drivers. rtrs and ksmbd stay the kernel's own.
stays_stock() {
	[ -f "$work/newer" ] || return 1
	for module in $(modules_listing Files "$1"); do
		[ "$(module_build "$module")" = when-patched ] || return 1
	done
}

# Does the target build FILE into a module? With no target, anything may be.
kernel_builds() {
	[ -f "$work/config" ] || return 0
	for module in $(modules_listing Files "$1"); do
		! has_module "$module" "$work/config" || return 0
	done
	return 1
}
