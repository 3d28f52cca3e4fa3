# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# How one kernel stands. "Built" is what DKMS or our binary package holds,
# "installed" is what modprobe would load, and "loaded" is what the running
# kernel has.

# module_row RELEASE MODULE: one tab-separated line of name, built, installed,
# loaded, path, version, built fixes, installed fixes and local patches.
module_row() {
	held=$(held_module "$1" "$2")
	file=$(resolved_module "$1" "$2")
	[ -f "$file" ] || file=
	built=false installed=false ours=$held
	[ -z "$held" ] || built=true
	! is_ours "$file" || installed=true ours=$file

	loaded=no sysfs=/sys/module/$(echo "$2" | tr - _)
	if [ "$1" = "$(uname -r)" ] && [ -f "$sysfs/initstate" ]; then
		loaded=stock
		if grep -qs "^$name-" "$sysfs/version"; then
			loaded=other-build
			[ "$(cat "$sysfs/srcversion")" != "$(module_info srcversion "$ours")" ] || loaded=ours
		fi
	fi

	case $built:$installed:$loaded in false:false:no | false:false:stock)
		[ "$(module_build "$2")" = always ] && [ -n "$file" ] || return 0 ;;
	esac
	for value in "$2" "$built" "$installed" "$loaded" "$file" \
		"$(module_info version "$ours" | sed "s/^$name-//")" \
		"$(module_info mlx5_backport_fixes "$held")" \
		"$(module_info mlx5_backport_fixes "$file")" \
		"$(module_info mlx5_backport_patches "$ours")"; do
		printf '%s\t' "${value:--}"
	done
	echo
}

# fix_rows: id, state, built, installed and loaded for each fix, after survey. A fix
# that spans modules counts only where all of them do.
fix_rows() {
	echo "$rows" | awk -F "$tab" -v known="$(all_fixes | joined ' ')" -v states="$states" '
		function truth(value) { return value ? "true" : "false" }
		function note(list, set,    i, n, ids) {
			n = split(list, ids, ",")
			for (i = 1; i <= n; i++) {
				if (ids[i] == "-" || ids[i] == "none")
					continue
				if (!(ids[i] in seen))
					known = known " " ids[i]
				seen[ids[i]] = set[ids[i]] = 1
				absent[ids[i]] += $3 != "true"
				unloaded[ids[i]] += $4 == "stock" || $4 == "other-build"
				running[ids[i]] += $4 == "ours"
			}
		}
		BEGIN {
			for (i = split(known, ids, " "); i; i--)
				seen[ids[i]] = 1
			for (i = split(states, pairs, /[=,]/); i > 1; i -= 2)
				state[pairs[i - 1]] = pairs[i]
		}
		{ note($7, built); note($8, installed) }
		END {
			n = split(known, ids, " ")
			for (i = 1; i <= n; i++) {
				id = ids[i]
				print id, (id in state ? state[id] : "unknown"), truth(id in built),
					truth(id in installed && !absent[id]), truth(running[id] && !unloaded[id])
			}
		}'
}

# survey RELEASE sets:
#   rows	a module_row for each module
#   overall	stock, built, installed or partial
#   states	id=state,... for the fixes, as the installed build found them, or else the held one
#   from	the source of that build, and from_newer whether it is later than the kernel
#   reboot_due	true or false
#   cut_off	yes, if a change is unfinished
#   result	of its record: failed, declined or nothing
#   problem	what is wrong and what to do, or nothing
survey() {
	rows=$(for module in $(all_modules); do module_row "$1" "$module"; done)
	verdict=$(echo "$rows" | awk -F "$tab" '
	{ built += $2 == "true"; installed += $3 == "true"; left += $2 == "true" && $3 != "true" }
	{ due += $4 == "other-build" || $4 == ($3 == "true" ? "stock" : "ours") }
	END {
		print (installed ? (left || installed > built ? "partial" : "installed") : built ? "built" : "stock"),
			(due ? "true" : "false")
	}')
	overall=${verdict% *} reboot_due=${verdict#* }
	# DKMS believes that it installed them, yet modprobe finds none.
	[ "$overall" != built ] || [ ! -L "$dkms_dir/kernel-$1-$(uname -m)" ] || overall=partial

	core=$(resolved_module "$1" mlx5_core)
	is_ours "$core" || core=$(held_module "$1" mlx5_core)
	stamps=$(modinfo "$core" 2>/dev/null | sed -n 's/^mlx5_backport_//p')
	states=$(echo "$stamps" | field states -) from=$(echo "$stamps" | field source -) from_newer=false
	[ "$(echo "$stamps" | field newer_driver -)" != yes ] || from_newer=true
	: "${states:=$(record_field "$1" Fixes)}"
	result=$(record_field "$1" Result)
	cut_off='' problem=''
	if [ -f "$lib_dir/kernels/$1/pending" ] || grep -qsxF -e "$1" "$state_dir/undo/release"; then
		cut_off=yes
		problem="A change is in progress or was cut off. If it was cut off, run '$name install --kernel $1', or uninstall."
	elif [ "$overall" = partial ]; then
		problem="Only part of a build is installed. Run '$name install --kernel $1', or uninstall."
	elif is_stale "$1"; then
		overall=partial
		problem="The kernel has changed since our modules were built for it. Run '$name autoinstall' before you reboot."
	elif [ "$result" = failed ]; then
		problem="Could not install: $(record_field "$1" Reason)"
	fi
}

# Has the kernel's package changed under our modules, keeping its release name?
# Some hosts let only root read the image.
is_stale() {
	[ -f "$lib_dir/kernels/$1/kernel" ] && identity=$(kernel_identity "$1" 2>/dev/null) &&
		[ "$(cat "$lib_dir/kernels/$1/kernel")" != "$identity" ]
}
