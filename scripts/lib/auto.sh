# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# autoinstall: bring kernels up to date, and record why where that fails.

. "$top/scripts/lib/survey.sh"

# as_caller CALLER ARGUMENT...: run the command, for a hook.
as_caller() {
	as=$1
	shift
	MLX5_BACKPORT_CALLER=$as "$top/scripts/$name" "$@"
}

# The kernels to build for. Headers alone count only where there is no kernel at
# all, as on a build machine: hosts keep those of kernels that are long gone.
wanted_kernels() {
	if [ -d "$top/prebuilt" ]; then
		folders_with "$lib_dir/packages" prebuilt
	elif ! installed_kernels | grep .; then
		folders_with /lib/modules build/Makefile
	fi
}

# Remove all that we hold for a kernel that is going or gone.
forget_kernel() {
	as_caller kernel-removal uninstall --kernel "$1" >/dev/null || return
	rm -f "$state_dir/source/$1.tar.gz" "$state_dir/source/$1.newer.tar.gz"
	rmdir "$state_dir/source" "/lib/modules/$1" 2>/dev/null || :
	drop_record "$1"
}

forget_gone_kernels() {
	for gone in $({ our_kernels && recorded_kernels; } | sort -u); do
		[ -f "/lib/modules/$gone/modules.order" ] || [ -f "/lib/modules/$gone/build/Makefile" ] ||
			[ -d "$(prebuilt_dir "$gone")" ] || forget_kernel "$gone" || :
	done
}

is_current() {
	[ -f "$lib_dir/kernels/$1/kernel" ] || return 1
	survey "$1"
	[ "$overall" = installed ] && [ -z "$cut_off" ] || return 1
	if [ ! -d "$(prebuilt_dir "$1")" ]; then
		[ "$(module_info mlx5_backport_recipe "$(resolved_module "$1" mlx5_core)")" = "$(recipe)" ]
		return
	fi
	for file in "$(prebuilt_dir "$1")"/*.ko; do
		cmp -s "$file" "$(resolved_module "$1" "$(basename "$file" .ko)")" || return 1
	done
}

# A digest of what decides whether a build can work. One apt run calls the hooks
# several times, and a build that failed is tried again only if this changed.
build_inputs() {
	{
		recipe
		kernel_identity "$1"
		stat -Lc '%n %s %Y' /usr/src/linux* /usr/src/kernel* /usr/src/linux*/drivers/net /usr/bin/*gcc* \
			/usr/bin/make "/lib/modules/$1/build/Module.symvers" "/etc/$name"/* "/etc/$name"/*/* \
			"$(prebuilt_dir "$1")"/* 2>/dev/null
	} | cksum
}

attempt() {
	{
		if is_stale "$1"; then
			say "the kernel $1 has changed, so the modules that were built for it must go"
			as_caller hook uninstall --kernel "$1" || return
		fi
		MLX5_BACKPORT_REPORT=$work/report as_caller hook install --kernel "$1" && : >"$work/report/done"
	} 2>&1
}

record_failure() {
	reason=$(cat "$work/report/reason" 2>/dev/null) || reason="the install was stopped."
	write_record "$1" failed "Inputs: $(build_inputs "$1")" "Reason: $(printf %s "$reason" | tr '\n' ' ')" \
		"Fixes: $(awk -F "$tab" '{ print $1 "=" $2 }' "$work/report/fixes" 2>/dev/null | joined ,)"
	{ mkdir -p "$log_dir" && cp "$work/report/log" "$log_dir/$1.log"; } || :
	keeps='the stock driver'
	! is_ours "$(resolved_module "$1" mlx5_core)" || keeps='the earlier build of our modules'
	outcome="$1 keeps $keeps. Once the cause is mended, run '$name autoinstall'. The log is $log_dir/$1.log"
	say "$outcome"
	! have logger || printf '%s\n' "$reason $outcome" | logger -t "$name" -p daemon.warning 2>/dev/null || :
}

# cover_kernel RELEASE [if-changed]: fails if it lacks our current modules.
cover_kernel() {
	[ "$(record_field "$1" Result)" != declined ] || return 0
	if is_current "$1"; then
		drop_record "$1"
		return
	fi
	[ -z "${2-}" ] || [ "$(record_field "$1" Inputs)" != "$(build_inputs "$1")" ] || return 1

	say "installing for $1"
	rm -rf "$work/report"
	mkdir "$work/report"
	attempt "$1" | tee "$work/report/log" >&2
	[ ! -e "$work/report/done" ] || return 0
	record_failure "$1"
	return 1
}

# cover_kernels RELEASES [if-changed]: sets $uncovered to those that failed.
cover_kernels() {
	uncovered=
	for each in $1; do
		cover_kernel "$each" "${2-}" || uncovered="$uncovered $each"
	done
}
