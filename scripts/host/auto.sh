# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# autoinstall: bring kernels up to date, and record why where that fails.

. "$top/scripts/build/cache.sh"
. "$top/scripts/report/survey.sh"
. "$top/scripts/source/source.sh"

# The kernels to build for. Headers alone count only where there is no kernel at
# all, as on a build machine: hosts keep those of kernels that are long gone.
wanted_kernels() {
	if [ -d "$top/prebuilt" ]; then
		installed_kernels | while read -r each; do [ ! -d "$(prebuilt_dir "$each")" ] || echo "$each"; done
	elif [ -f "$only_rebuild" ] && [ "${command-}" != autoinstall ]; then
		{ folders_with "$lib_dir/kernels" . && recorded_kernels; } | sort -uV
	elif ! installed_kernels | grep .; then
		folders_with /lib/modules build/Makefile
	fi
}

# Remove all that we hold for a kernel that is going or gone.
forget_kernel() {
	as_caller kernel-removal uninstall --kernel "$1" >/dev/null || return
	# repo goes on building for a kernel that its builder no longer has. Only the settings say where its headers are.
	(find_cache "headers/$1" && [ -d "$cache" ]) || [ -f "$work/bad-settings" ] ||
		rm -f "$state_dir/source/$1.tar.gz" "$state_dir/source/$1.newer.tar.gz" "$state_dir/source/$1.proven.tar.gz"
	rmdir "$state_dir/source" "/lib/modules/$1" 2>/dev/null || :
	drop_record "$1"
}

forget_gone_kernels() {
	for gone in $({ our_kernels && recorded_kernels; } | sort -u); do
		[ -f "/lib/modules/$gone/modules.order" ] ||
			{ [ -f "/lib/modules/$gone/build/Makefile" ] && [ ! -d "$(prebuilt_dir "$gone")" ]; } || forget_kernel "$gone" || :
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
	(
		set +e
		facts=$work/inputs release=$1
		new_facts
		request kernel "$1"
		[ ! -f "$state_dir/source/$1.newer.tar.gz" ] || request newer-before yes
		try_pipeline places </dev/null
		use_distribution "$(fact distribution)"
		recipe
		files_digest "$top" scripts
		describe_kernel "$1"
		kernel_package_version
		headers_digest "/lib/modules/$1/build"
		(wishes)
		fact settings
		files_digest / "$(prebuilt_dir "$1")"
		fact candidates | while IFS=$tab read -r _ source; do
			source_digest "$source"
			[ ! -d "$source" ] || tree_version "$source"
		done
		# Which tools there are. What they are keys only the cache.
		ls -d /usr/bin/*gcc* /usr/bin/*clang* /usr/bin/make /usr/bin/git /usr/bin/patch /usr/bin/objdump
		compiler_folder
	) 2>/dev/null | digest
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

# The folder in which a run leaves its log, and the reason if it fails.
new_report() {
	rm -rf "$work/report"
	mkdir "$work/report"
}

# run_recorded RELEASE FUNCTION: record why, if it fails. Only the command that it runs
# acts on a signal, so that we learn how that ended.
run_recorded() {
	new_report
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

# The unit comes with the hooks, but not with those of plain DKMS. It gets one go at a failure.
may_fetch() {
	[ -L "$lib_dir/current" ] && [ ! -f "$only_rebuild" ] && [ "${action-}" != fetched ] &&
		[ "$(setting fetch)" != no ] && [ "$(setting autoinstall)" != no ]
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
	! run_recorded "$1" install_for || return 0
	if [ -e "$work/report/lacks-source" ] && may_fetch; then queue_fetch "$1"; else unqueue "$1"; fi
	return 1
}

# cover_kernels RELEASES [if-changed]: sets $uncovered to those that failed.
cover_kernels() {
	uncovered=
	for each in $1; do
		cover_kernel "$each" "${2-}" || uncovered="$uncovered $each"
	done
}
