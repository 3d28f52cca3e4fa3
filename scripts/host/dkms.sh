# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Calling dkms from a step.

. "$top/scripts/host/strays.sh"

# Its output is shown only if it fails.
run_dkms() {
	dkms "$@" >"$work/dkms.out" 2>&1 </dev/null && return
	tail -n 20 "$work/dkms.out" >&2
	if grep -q 'No space left on device' "$work/dkms.out"; then
		refuse "no space left on the disk during 'dkms $1'. Free some and try again."
	fi
	refuse "'dkms $1' failed; its messages are above."
}

# Remove every version of ours from one kernel.
dkms_remove_kernel() {
	drop_old_stashes "$1"
	drop_weak_links
	for build in $(dkms_builds "$1"); do
		built_version=${build#"$dkms_dir"/}
		run_dkms remove -m "$name" -v "${built_version%%/*}" -k "$1" -a "${build##*/}"
	done
}

update_module_index() {
	depmod -a "$1" 2>"$work/depmod.out" ||
		refuse "depmod failed for $1: $(tail -n 1 "$work/depmod.out"). Mend that and try again."
}
