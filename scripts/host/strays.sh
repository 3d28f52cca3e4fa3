# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Files that other tools make of our modules and the stock ones, and that would later
# give a kernel the wrong driver.

# drop_old_stashes RELEASE. DKMS may move the stock modules away, and later moves them
# back even over those of an updated kernel.
drop_old_stashes() {
	for stashed in "$dkms_dir/original_module/$1"/*/*.ko*; do
		{ [ -f "$stashed" ] && [ -w "$stashed" ]; } || continue
		module=${stashed##*/}
		for file in $(find_modules "$1" "${module%%.*}"); do
			is_override "$file" || is_ours "$file" || rm -f "$stashed"
		done
	done
}

# RHEL's kernel package links each new kernel to the modules
# of the others, whatever dkms.conf says.
drop_weak_links() {
	for weak_folder in /lib/modules/*/weak-updates; do
		[ -d "$weak_folder" ] || continue
		weak_release=${weak_folder%/*}
		weak_release=${weak_release##*/} dropped=
		# shellcheck disable=SC2046
		for file in $(find_modules "$weak_release" $(all_modules)); do
			! is_weak_link "$file" || { rm "$file" && dropped=yes; }
		done
		[ -z "$dropped" ] || [ ! -f "/lib/modules/$weak_release/modules.dep" ] || depmod -a "$weak_release"
	done
}
