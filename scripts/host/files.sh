# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Placing and removing the sets of packaging/host-files. A set's list in
# $lib_dir has each file and each folder that was made for it.

. "$top/scripts/host/unit.sh"

# host_files SET: mode, file and place.
host_files() { awk -v set="$1" '$1 == set { print $2, $3, $4 }' "$top/packaging/host-files"; }

# list_path SET PATH
list_path() { grep -qsxF "$2" "$lib_dir/$1.list" || echo "$2" >>"$lib_dir/$1.list"; }

# make_folder SET PATH
make_folder() {
	[ ! -d "$2" ] || return 0
	make_folder "$1" "${2%/*}" && list_path "$1" "$2" && mkdir "$2"
}

# replace_file MODE FILE PLACE: never half written, even after a power cut.
# Whatever runs a folder of hooks ignores a name that starts with a dot.
replace_file() {
	! cmp -s "$2" "$3" || return 0
	new=${3%/*}/.$name.new
	install -m "$1" "$2" "$new" && sync "$new" && mv "$new" "$3" && return
	rm -f "$new"
	return 1
}

place_files() {
	mkdir -p "$lib_dir"
	while read -r mode file place; do
		{ make_folder "$1" "${place%/*}" && list_path "$1" "$place" &&
			replace_file "$mode" "$top/packaging/$file" "$place"; } ||
			refuse "cannot write $place. The cause is above; if the disk is full, free some space."
	done <<END
$(host_files "$1")
END
}

remove_files() {
	[ -f "$lib_dir/$1.list" ] || return 0
	sort -r "$lib_dir/$1.list" | while read -r path; do
		if [ -d "$path" ]; then rmdir "$path" 2>/dev/null || :; else rm -f "$path"; fi
	done
	rm "$lib_dir/$1.list"
	rmdir "$lib_dir" 2>/dev/null || :
}

# All that the command needs.
product_paths() {
	echo dkms.conf compat patches scripts packaging/boot packaging/units packaging/hooks packaging/modules \
		packaging/follow packaging/host-files packaging/copyright tools/rdmacheck
	module_glue_files
}

# copy_product FOLDER
copy_product() {
	# shellcheck disable=SC2046
	mkdir -p "$1" && (cd "$top" && cp -RL --no-preserve=ownership --parents $(product_paths) "$1") &&
		rm -rf "$1"/scripts/make-* "$1/tools/rdmacheck/__pycache__" &&
		chmod -R u=rwX,go=rX "$1"
}

# Copies that no build in DKMS refers to, unless one is the command or the hooks'.
remove_unused_copies() {
	for copy in /usr/src/"$name"-[0-9]* "$state_dir"/retired/*; do
		[ -f "$copy/.copied" ] || continue
		for link in "$dkms_dir"/*/source "$lib_dir/current" "/usr/local/sbin/$name" "$top"; do
			case $(readlink -f "$link")/ in "$(readlink -f "$copy")"/*) continue 2 ;; esac
		done
		rm -rf "$copy"
	done
	rmdir "$state_dir/retired" "$state_dir" 2>/dev/null || :
}

# With this file, the hooks came with plain DKMS. They then look after the kernels that
# it installed for, and leave others alone.
only_rebuild=$lib_dir/only-rebuild

# Point the hooks at the copy of this version that DKMS has.
link_hooks() { [ -f "$lib_dir/current/.packaged" ] || ln -sfn "$(readlink -f "$dkms_dir/$version/source")" "$lib_dir/current"; }

# The units that an install from a checkout has written.
remove_units() {
	[ -f "$lib_dir/fetch.list" ] || return 0
	[ ! -f "$lib_dir/watch.list" ] || stop_units "$name-watch.path" "$name-watch.service"
	remove_files watch
	remove_files fetch
	reload_units
}

remove_kernel_hooks() {
	[ ! -f "$lib_dir/current/.packaged" ] || return 0
	rm -f "$lib_dir/current" "$only_rebuild"
	for set in dpkg apt kernel-install; do
		remove_files "$set"
	done
	[ ! -f "$lib_dir/fetch.list" ] || stop_fetch_unit
	remove_units
}

# copy_packaged_facts FROM TO: what a binary package carries of its build.
copy_packaged_facts() {
	for each in release config modules series picks distribution package-version newer driver-source changed-exports symvers marks key-id; do
		[ ! -f "$1/$each" ] || cp "$1/$each" "$2"
	done
}
