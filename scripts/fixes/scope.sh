# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Which files of the source reach a module that we build for the target.

# A newer source gives only the drivers. rtrs and ksmbd stay the kernel's own.
stays_stock() {
	[ -f "$facts/newer" ] || return 1
	for module in $(modules_listing Files "$1"); do
		[ "$(module_build "$module")" = when-patched ] || return 1
	done
}

# Does the target build FILE into a module? With no target, anything may be.
kernel_builds() {
	[ -f "$facts/config" ] || return 0
	for module in $(modules_listing Files "$1"); do
		! has_module "$module" "$facts/config" || return 0
	done
	return 1
}
