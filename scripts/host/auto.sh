# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# autoinstall: bring kernels up to date, and record why where that fails.

. "$top/scripts/report/survey.sh"
. "$top/scripts/lib/distribution.sh"

# The kernels to build for. Headers alone count only where there is no kernel at
# all, as on a build machine: hosts keep those of kernels that are long gone.
wanted_kernels() {
	if [ -d "$top/prebuilt" ]; then
		folders_with "$lib_dir/packages" prebuilt
	elif [ -f "$only_rebuild" ] && [ "${command-}" != autoinstall ]; then
		{ folders_with "$lib_dir/kernels" . && recorded_kernels; } | sort -uV
	elif ! installed_kernels | grep .; then
		folders_with /lib/modules build/Makefile
	fi
}

# Remove all that we hold for a kernel that is going or gone.
forget_kernel() {
	as_caller kernel-removal uninstall --kernel "$1" >/dev/null || return
	rm -f "$state_dir/source/$1.tar.gz" "$state_dir/source/$1.newer.tar.gz" "$state_dir/source/$1.proven.tar.gz"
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
	[ -f "$lib_dir/kernels/$1/kernel" ] && [ ! -f "$work/bad-settings" ] && wished=$(wishes 2>/dev/null) || return 1
	survey "$1"
	[ "$overall" = installed ] && [ -z "$cut_off" ] || return 1
	# A binary package cannot follow the settings, and survey has compared its files.
	[ -d "$(prebuilt_dir "$1")" ] || { [ -z "$outdated" ] && [ "$(stamp recipe)" = "$(recipe)" ]; }
}

# A digest of what decides whether a build can work. One apt run calls the hooks
# several times, and a build that failed is tried again only if this changed.
build_inputs() {
	{
		set +e
		recipe
		files_digest "$top" scripts
		describe_kernel "$1"
		(release=$1 && every_distribution kernel_package_version)
		headers_digest "/lib/modules/$1/build"
		(wishes)
		cat "$facts/settings"
		files_digest / "$state_dir/source/$1".*tar.gz "$(prebuilt_dir "$1")"
		for source in "$(named_source "$1")" /usr/src/linux* /usr/src/kernel*.rpm /root/rpmbuild/SRPMS/kernel*.rpm \
			"/lib/modules/$1/source" "/lib/modules/$1/build"; do
			[ -f "$source" ] || [ -f "$source/$(module_folder mlx5_core)/main.c" ] || continue
			source_digest "$source"
			[ ! -d "$source" ] || files_digest "$source" debian/changelog
		done
		# Which tools there are. What they are keys only the cache.
		ls -d /usr/bin/*gcc* /usr/bin/*clang* /usr/bin/make /usr/bin/git /usr/bin/patch /usr/bin/objdump
	} 2>/dev/null | digest
}

install_for() { as_caller hook install --kernel "$1"; }

record_failure() {
	reason=$(cat "$work/report/reason" 2>/dev/null) || reason=
	inputs=
	[ -z "$reason" ] || [ -e "$work/report/may-pass" ] || inputs=$(build_inputs "$1")
	: "${reason:=the install was stopped.}"
	write_record "$1" failed "Inputs: $inputs" "Reason: $(printf %s "$reason" | tr '\n' ' ')" \
		"Fixes: $([ ! -f "$work/report/series" ] || fix_states <"$work/report/series")"
	{ mkdir -p "$log_dir" && cp "$work/report/log" "$log_dir/$1.log"; } || :
	keeps='the stock driver'
	! is_ours "$(resolved_module "$1" mlx5_core)" || keeps='the earlier build of our modules'
	outcome="$1 keeps $keeps. Once the cause is mended, run '$name autoinstall'. The log is $log_dir/$1.log"
	say "$outcome"
	! have logger || printf '%s\n' "$reason $outcome" | logger -t "$name" -p daemon.warning 2>/dev/null || :
}

# run_recorded RELEASE FUNCTION: record why, if it fails. Only the command that it runs
# acts on a signal, so that we learn how that ended.
run_recorded() {
	rm -rf "$work/report"
	mkdir "$work/report"
	uninterruptible=yes
	(
		# shellcheck disable=SC2086
		trap : $signals
		export MLX5_BACKPORT_REPORT="$work/report"
		"$2" "$1" 2>&1 && : >"$work/report/done"
	) | (ignore_signals && exec tee "$work/report/log") >&2 || :
	[ ! -e "$work/report/done" ] || return 0
	record_failure "$1"
	return 1
}

# cover_kernel RELEASE [if-changed]: fails if it lacks our current modules.
cover_kernel() {
	[ "$(record_field "$1" Result)" != declined ] || return 0
	if is_current "$1"; then
		drop_record "$1"
		return
	fi
	[ -z "$interrupted" ] || return 1
	if [ -n "${2-}" ] && [ -n "$(record_field "$1" Inputs)" ] && ! is_stale "$1"; then
		[ "$(record_field "$1" Inputs)" != "$(build_inputs "$1")" ] || return 1
	fi
	say "installing for $1"
	run_recorded "$1" install_for
}

# cover_kernels RELEASES [if-changed]: sets $uncovered to those that failed.
cover_kernels() {
	uncovered=
	for each in $1; do
		cover_kernel "$each" "${2-}" || uncovered="$uncovered $each"
	done
}
