# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the root file system says of the modules of $release, whose copies are in
# $saved. An initramfs gets the answers from image-files instead.

module_names() { cat /usr/lib/mlx5-backport/module-names; }

installed_file() { modinfo -k "$release" -n "$1" 2>/dev/null || :; }

# A file that cannot be read is not a stock module either.
is_stock() {
	stamp=$(modinfo -F version "$1" 2>/dev/null) && [ "$stamp" = "${stamp#mlx5-backport-}" ]
}

replaced_modules() {
	for module in $(module_names); do
		file=$(installed_file "$module")
		case $file in /*) is_stock "$file" || echo "$module" ;; esac
	done
}

# The stock module in the kernel's own folder, unless DKMS has moved it.
own_file() {
	listed=$(grep -sE -m 1 "/$1\.k?o\$" "/lib/modules/$release/modules.order") || return 0
	for file in "/lib/modules/$release/${listed%.*}".ko*; do
		case $file in *.ko | *.ko.gz | *.ko.xz | *.ko.zst) ! is_stock "$file" || { echo "$file" && return; } ;; esac
	done
}

# saved_file SET MODULE
saved_file() {
	for file in "$saved/$1/$2".ko*; do
		[ ! -f "$file" ] || { echo "$file" && return; }
	done
}

stock_file() { own_file "$1" | grep . || saved_file stock "$1"; }

# table MODULE...: see boot.sh.
table() {
	for module; do
		for row in "installed $(installed_file "$module")" "stock $(stock_file "$module")" \
			"previous $(saved_file previous "$module")"; do
			[ ! -f "${row#* }" ] || echo "${row%% *} $module ${row#* } $(modinfo -F depends "${row#* }" 2>/dev/null)"
		done
	done
}

# Has the kernel been replaced since its modules were saved? The step "guard" saves the
# new ones, and leaves the mark until ours have been replaced too.
kernel_was_replaced() {
	[ ! -f "$saved/stale" ] || [ "${MLX5_BACKPORT_RENEWED-}" = "$release" ] || return 0
	for module in $(module_names); do
		copy=$(saved_file stock "$module")
		[ -n "$copy" ] || continue
		own=$(own_file "$module")
		[ -z "$own" ] || cmp -s "$own" "$copy" || return 0
	done
	return 1
}

signatures_are_enforced() {
	grep -qs Y /sys/module/module/parameters/sig_enforce ||
		grep -qsE '\[(integrity|confidentiality)\]' /sys/kernel/security/lockdown
}

# Does a module want another version of a kernel symbol than its stock twin does? A
# newer driver may change those that our modules export.
imports_differ() {
	{ modprobe --dump-modversions "$1" && modprobe --dump-modversions "$2"; } 2>/dev/null |
		awk '$2 !~ /mlx5|rtrs/ && $2 in crc && crc[$2] != $1 { found = 1 } { crc[$2] = $1 } END { exit !found }'
}

# foreseen_rejection MODULE...: print why the kernel would take only some of those.
# It would say so itself, but perhaps once the card is in use.
foreseen_rejection() {
	for module; do
		ours=$(installed_file "$module") stock=$(stock_file "$module")
		if ! modinfo -F vermagic "$ours" 2>/dev/null | grep -q .; then
			echo "our $module is damaged"
		elif [ -n "$stock" ] && imports_differ "$ours" "$stock"; then
			echo "the symbols of our $module do not match the kernel's"
		elif signatures_are_enforced &&
			[ "$(modinfo -F sig_key "$ours")" != "$(modinfo -F sig_key "$(installed_file "$1")")" ]; then
			echo "the kernel checks signatures, and our $module and $1 are not signed with the same key"
		else
			continue
		fi
		return
	done
}
