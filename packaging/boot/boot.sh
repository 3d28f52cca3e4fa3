# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# The state of this boot, which lives in /run and so outlasts the initramfs.
#   chosen	the set in use: installed, previous or stock
#   table	SET MODULE FILE DEPENDS, for each module of each set
#   fallback	why this boot does not use the installed modules
#   without/*	for each module, an empty file that hides our rule for it
#   bin/	kmod, since the initramfs's programs of those names may be busybox
# An initramfs has few programs: this needs only cat, dmesg, ln, mkdir and sleep.

run=/run/mlx5-backport
read -r release </proc/sys/kernel/osrelease
saved=/usr/lib/mlx5-backport/kernels/$release

# contents FILE: its first line, or nothing.
contents() {
	line=
	[ ! -f "$1" ] || read -r line <"$1" || :
	echo "$line"
}

kernel_name() {
	while [ "$1" != "${1#*-}" ]; do set -- "${1%%-*}_${1#*-}"; done
	echo "$1"
}

words() { (IFS=, && for word in $1; do echo "$word"; done); }

# look_up SET MODULE: set $file and $depends.
look_up() {
	while read -r row_set row_module file depends; do
		[ "$row_set $row_module" != "$1 $2" ] || return 0
	done <"$run/table"
	return 1
}

# without_rules MODULE...: options that make modprobe read all but our rules for those.
without_rules() {
	for hidden; do printf ' -C %s' "$run/without/$hidden"; done
	printf ' -C %s/modprobe.d' /etc /run /usr/local/lib /usr/lib /lib
}

report() {
	echo "$1" >"$run/fallback"
	echo "<4>mlx5-backport: $1" >/dev/kmsg
}

# choose SET REASON
choose() {
	[ "$(contents "$run/chosen")" != "$1" ] || return 0
	echo "$1" >"$run/chosen"
	report "The $1 set is in use, because $2."
}

is_loaded_ours() {
	case $(contents "/sys/module/$1/version") in mlx5-backport-*) return 0 ;; esac
	return 1
}

loaded_ours() {
	for loaded in /sys/module/*/srcversion; do
		loaded=${loaded%/*}
		[ -f "$loaded/version" ] && is_loaded_ours "${loaded##*/}" && echo "${loaded##*/}"
	done
}

# Does something other than a module hold that one?
is_held() {
	set -- "$1" "/sys/module/$1/holders"/*
	[ -e "$2" ] || set -- "$1"
	references=$(contents "/sys/module/$1/refcnt")
	[ "${references:-0}" -ge $# ]
}

# The kernel lets a driver go whatever runs over its card, so ask each kind of user.
is_in_use() {
	for device in /sys/bus/*/drivers/mlx5_core*/*[0-9]; do
		[ ! -e "$device/virtfn0" ] || return 0
		[ -d "$device/net" ] || continue
		for interface in "$device"/net/*; do
			# One in another namespace is not listed.
			[ -f "$interface/flags" ] && [ $(($(contents "$interface/flags") & 1)) -eq 0 ] || return 0
		done
	done
	for interface in /sys/class/net/*/pkey; do
		[ ! -f "$interface" ] || [ $(($(contents "${interface%/*}/flags") & 1)) -eq 0 ] || return 0
	done
	for user in $(loaded_ours) /sys/module/mlx5_core/holders/* /sys/module/ib_core/holders/*; do
		! is_held "${user##*/}" || return 0
	done
	return 1
}

# A module that is starting looks held, and cannot be removed.
settle() {
	waited=0
	while [ "$waited" -lt 60 ]; do
		case $(cat /sys/module/*/initstate 2>/dev/null) in *coming*) ;; *) return ;; esac
		sleep 1
		waited=$((waited + 1))
	done
}

# unload MODULE: and those that need it. Prints their names.
unload() {
	for holder in "/sys/module/$1/holders"/*; do
		[ ! -e "$holder" ] || unload "${holder##*/}"
	done
	[ ! -d "/sys/module/$1" ] || { "$run/bin/rmmod" "$1" && echo "$1"; }
}

# use_stock REASON: for every module from now on, and in place of ours that are loaded.
use_stock() {
	was=$(contents "$run/chosen") removed=
	if [ -n "$(loaded_ours)" ] && settle && is_in_use; then
		report "The stock set cannot take over a card that is in use, though $1."
		return 1
	fi
	choose stock "$1"
	for _ in 1 2 3; do
		for each in $(loaded_ours); do
			settle
			! is_loaded_ours "$each" || removed="$(unload "$each") $removed"
		done
	done
	result=0
	if [ -n "$(loaded_ours)" ]; then
		echo "$was" >"$run/chosen"
		report "The stock set cannot take over from modules that will not unload, though $1."
		result=1
	fi
	for each in $removed; do
		MLX5_BACKPORT_LOADING='' MODPROBE_OPTIONS='' "$run/bin/modprobe" "$each"
	done
	return "$result"
}
