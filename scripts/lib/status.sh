# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The status command, in its three formats. Each status_FORMAT prints the kernel
# that was last surveyed.

. "$top/scripts/lib/json.sh"
. "$top/scripts/lib/survey.sh"

status_text() {
	mark=
	[ "$running" = false ] || mark=' (running)'
	case $overall:$result in
	stock:declined | built:declined) echo "$1$mark: uninstalled, and left so by autoinstall" ;;
	stock:*) echo "$1$mark: not built, not installed" ;;
	built:*) echo "$1$mark: built, not installed" ;;
	partial:*) echo "$1$mark: partly installed" ;;
	*) echo "$1$mark: installed" ;;
	esac
	[ -z "$rows" ] || echo "$rows" | awk -F "$tab" '
		function yes(value) { return value == "true" ? "yes" : "no" }
		BEGIN {
			format = "  %-13s %-6s %-10s %-12s %-8s %s\n"
			printf format, "module", "built", "installed", "loaded", "version", "fixes"
		}
		{
			printf format, $1, yes($2), yes($3), $4, $6,
				($3 == "true" ? $8 : $7) ($9 == "-" || $9 == "none" ? "" : " + " $9)
		}'
	case $from_newer:$from in
	true:*) echo "  Built from $from, a newer driver than this kernel's." ;;
	false:?*) echo "  Built from $from, this kernel's own source." ;;
	esac
	[ -z "$states" ] || fix_rows | awk '{
		printf "  %-21s %s\n", $1, $2 ($2 != "needed" ? "" : $5 == "true" ? ", and fixed in the loaded modules" : \
			$4 == "true" ? ", and fixed in the installed modules" : ", and NOT fixed")
	}'
	[ -z "$problem" ] || printf '  %s\n' "$problem"
	[ "$result" != failed ] || echo "  Then run '$name autoinstall'. The log is $log_dir/$1.log"
	if [ "$running" = true ] && grep -qsw mlx5_backport=off /proc/cmdline; then
		echo "  This boot has mlx5_backport=off, which loads the stock modules."
	elif [ "$reboot_due" = true ]; then
		echo "  The loaded modules are not the installed ones; a reboot switches over."
	fi
}

json_fixes() {
	fix_rows | while read -r id state built installed loaded; do
		printf '{"id": %s, "state": %s, "built": %s, "installed": %s, "loaded": %s}\n' \
			"$(json_string "$id")" "$(json_string "$state")" "$built" "$installed" "$loaded"
	done | json_array "$1"
}

json_names() {
	case $1 in -| none) echo '[]' ;; *) echo "[$(json_string "$1" | sed 's/,/", "/g')]" ;; esac
}

json_modules() {
	echo "$rows" | while IFS=$tab read -r module built installed loaded file ours held fixes patches; do
		[ -n "$module" ] || continue
		[ "$installed" = true ] || fixes=$held
		printf '{"name": "%s", "built": %s, "installed": %s, "loaded": "%s", "path": %s, "version": %s, "fixes": %s, "patches": %s}\n' \
			"$module" "$built" "$installed" "$loaded" "$(json_or_null "${file#-}")" \
			"$(json_or_null "${ours#-}")" "$(json_names "$fixes")" "$(json_names "$patches")"
	done | json_array '      '
}

# The top level repeats the first kernel.
status_json() {
	if [ "$1" = "${releases%% *}" ]; then
		printf '{\n  "version": "%s",\n  "kernel": %s,\n  "state": "%s",\n  "reboot_due": %s,\n' \
			"$version" "$(json_string "$1")" "$overall" "$reboot_due"
		printf '  "source_version": %s,\n  "newer_driver": %s,\n  "fixes": %s,\n  "kernels": [\n' \
			"$(json_or_null "$from")" "$from_newer" "$(json_fixes '  ')"
	else
		echo ,
	fi
	printf '    {\n      "kernel": %s,\n      "running": %s,\n      "state": "%s",\n' "$(json_string "$1")" "$running" "$overall"
	printf '      "reboot_due": %s,\n      "autoinstall": %s,\n      "problem": %s,\n' \
		"$reboot_due" "$(json_or_null "$result")" "$(json_or_null "$problem")"
	printf '      "source_version": %s,\n      "newer_driver": %s,\n' "$(json_or_null "$from")" "$from_newer"
	printf '      "modules": %s,\n      "fixes": %s\n    }' "$(json_modules)" "$(json_fixes '      ')"
}

# Lines of metric, value and labels, for prometheus.awk.
status_prometheus() {
	echo "kernel_running $running kernel=$1"
	for state in stock built installed partial; do
		echo "kernel_state $([ "$state" = "$overall" ] && echo true || echo false) kernel=$1 state=$state"
	done
	echo "kernel_problem $([ -n "$problem" ] && echo true || echo false) kernel=$1"
	echo "reboot_due $reboot_due kernel=$1"
	[ -z "$from" ] || echo "newer_driver $from_newer kernel=$1 source=$from"
	[ "$running" = false ] || echo "$rows" | awk -F "$tab" -v kernel="$1" '
		NF && $4 != "no" { print "module_ours", ($4 == "stock" ? "false" : "true"), "kernel=" kernel, "module=" $1 }'
	fix_rows | while read -r id state _ installed loaded; do
		echo "fix_state true kernel=$1 fix=$id state=$state"
		echo "fix_installed $installed kernel=$1 fix=$id"
		echo "fix_loaded $loaded kernel=$1 fix=$id"
	done
}

# The running kernel, then those with our modules, then the rest.
all_kernels() {
	{
		# In a container the running kernel is somebody else's.
		[ ! -d "/lib/modules/$(uname -r)" ] || uname -r
		our_kernels | sort -rV
		{ installed_kernels && recorded_kernels && cat "$state_dir/undo/release" 2>/dev/null; } | sort -rV
	} | awk '!seen[$0]++' | joined ' '
}

report() {
	healthy=true
	for release in $releases; do
		running=false
		[ "$release" != "$(uname -r)" ] || running=true
		survey "$release"
		"status_$2" "$release"
		# Debian has no source for an old kernel that is kept as a spare.
		if [ -n "$cut_off" ] || [ "$overall" = partial ] || [ "$reboot_due" = true ] ||
			{ [ -n "$problem" ] && { [ -n "$1" ] || boots_next "$release"; }; }; then
			healthy=false
		fi
	done
	case $2 in
	json) printf '\n  ],\n  "healthy": %s\n}\n' "$healthy" ;;
	prometheus) printf '%s\n' "info true version=$version" "healthy $healthy" ;;
	esac
	[ "$healthy" = true ]
}

# show_status RELEASE FORMAT: an empty RELEASE means every kernel.
show_status() {
	releases=${1:-$(all_kernels)}
	: "${releases:=$(uname -r)}"
	if [ "$2" = prometheus ]; then
		report "$@" | awk -f "$top/scripts/lib/prometheus.awk"
	else
		report "$@"
	fi
}
