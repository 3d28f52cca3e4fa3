# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Installing and uninstalling as one change, which a failure or a later run
# undoes. The step "guard" makes any moment in between safe to boot from.
#
# MLX5_BACKPORT_CALLER is "hook" when no operator asked for the change, and
# "kernel-removal" when the kernel itself is about to go.

. "$top/scripts/lib/undo.sh"
. "$top/scripts/lib/files.sh"
. "$top/scripts/lib/record.sh"

caller=${MLX5_BACKPORT_CALLER-}

# begin_change RELEASE: dkms-hook leaves the guard and the initramfs to us.
begin_change() {
	export MLX5_BACKPORT_CHANGE=yes
	request change "$1"
}

# change_host RELEASE STEP...
change_host() {
	uninterruptible=yes
	begin_change "$1"
	undo_begin "$1"
	shift
	# Replacing the initramfs is the point of no return.
	[ "$caller" = kernel-removal ] || set -- "$@" initramfs
	for step in guard "$@"; do
		if try_step "$step" && { [ -z "$interrupted" ] || [ "$step" = initramfs ]; }; then
			continue
		fi
		trap '' HUP INT TERM
		undo_roll_back || undo_failed
		try_step unguard || :
		say "the modules are as they were before."
		exit "${interrupted:-1}"
	done
	trap '' HUP INT TERM
	undo_end
	request changed yes
	steps unguard
}

# Undo a change that a crash or a power cut left unfinished.
repair_host() {
	if [ ! -s "$undo/release" ]; then
		undo_end
		return
	fi
	begin_change "$(cat "$undo/release")"
	undo_recover
	try_step initramfs || :
	steps unguard
}

install_modules() {
	release=${kernel:-$(uname -r)}
	if [ -d "$(prebuilt_dir "$release")" ]; then
		[ -z "$source$newer" ] ||
			refuse "$release has its modules from a binary package of ours. Remove that package to build from source."
		steps prebuilt suitable loadable importers
		change_host "$release" install-prebuilt verify
	else
		need dkms dkms 'install the modules'
		[ ! -f "$lib_dir/current/.packaged" ] || [ "$(readlink -f "$lib_dir/current")" = "$top" ] ||
			refuse "the package $name-dkms is installed. Use its command, /usr/bin/$name, or remove it first."
		request installing yes
		# A hook does not take back the newer driver that the operator installed.
		[ -z "$caller" ] || [ ! -f "$state_dir/source/$release.newer.tar.gz" ] || request newer-before yes
		plan_steps loadable
		build_steps
		change_host "$release" install verify
		steps keep-source
		place_kernel_hooks
	fi
	drop_record "$release"
	remove_unused_copies
	applied=$(awk -F "$tab" '$2 == "needed" { print $1 }' "$work/fixes" "$work/patches" | joined ', ')
	from=
	[ ! -f "$work/newer" ] || from=$(cat "$work/driver-source")
	echo "installed $(joined ', ' <"$work/modules") for $release${from:+ from $from}, with ${applied:-no fix needed}"
	say "no driver was reloaded; the change takes effect when $release next boots"
}

has_our_modules() {
	[ -z "$(dkms_builds "$1")" ] && [ ! -d "$lib_dir/kernels/$1" ] || return 0
	# shellcheck disable=SC2046
	for file in $(find_modules "$1" $(all_modules)); do
		! is_ours "$file" || return 0
	done
	return 1
}

uninstall_modules() {
	if has_our_modules "$1"; then
		request caller "$caller"
		change_host "$1" uninstall
		echo "uninstalled; $1 has its stock modules"
		[ "$caller" = kernel-removal ] || say "no driver was reloaded; the change takes effect when $1 next boots"
	elif [ -z "$caller" ]; then
		others=$(our_kernels | joined ', ')
		echo "nothing is installed for $1${others:+; name one of these with --kernel: $others}"
	fi
	[ -n "$caller" ] || decline "$1"
	[ -n "$(our_kernels)" ] || rm -rf "/var/cache/$name"
	remove_unused_copies
}

# Keep the hooks from undoing what the operator asked for. Without a package,
# they go with the last kernel.
decline() {
	if [ -f "$lib_dir/current/.packaged" ] || [ -d "$(prebuilt_dir "$1")" ] ||
		{ [ -L "$lib_dir/current" ] && [ -n "$(our_kernels)" ]; }; then
		drop_record "$1"
		[ ! -d "/lib/modules/$1" ] || write_record "$1" declined
	elif [ -L "$lib_dir/current" ]; then
		remove_kernel_hooks
		for recorded in $(recorded_kernels); do
			drop_record "$recorded"
		done
	fi
}
