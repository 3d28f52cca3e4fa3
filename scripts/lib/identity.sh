# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What a build is known by: digests of the kernel, the source, our own fixes, and
# what the settings ask for. Only content counts, never a date or a release name.
# A kernel is described by a list of PART=DIGEST, with commas between.

. "$top/scripts/lib/host.sh"
. "$top/scripts/fixes/local.sh"
. "$top/scripts/fixes/series.sh"

# shellcheck disable=SC2046
source_digest() { if [ -d "$1" ]; then files_digest "$1" $(source_paths); else digest <"$1"; fi; }

# The files that say how a kernel was configured and built, and what it exports.
headers_digest() {
	files_digest "$1" Module.symvers include/config/auto.conf include/generated/utsrelease.h \
		include/generated/utsversion.h include/generated/compile.h include/generated/package.h
}

kernel_image() {
	for image in "/lib/modules/$1"/vmlinu[xz]* "/boot/vmlinuz-$1" "/boot/vmlinux-$1" "/boot/Image-$1"; do
		[ ! -f "$image" ] || { echo "$image" && return; }
	done
}

# stock_modules RELEASE: a line of name and file for each of the kernel's own, wherever
# DKMS has put it. Where DKMS knows no better place, ours takes that of the stock one.
stock_modules() {
	held=$(held_folder "$1")
	# shellcheck disable=SC2046
	for file in $(find_modules "$1" $(all_modules)) "$dkms_dir/original_module/$1"/*/*.ko* "$lib_dir/kernels/$1"/stock/*.ko*; do
		base=${file##*/}
		if [ -f "$file" ] && [ "${file##*.}" != origin ] && ! is_override "$file" &&
			! { [ -f "$held/$base" ] && cmp -s "$file" "$held/$base"; }; then
			echo "${base%%.ko*} $file"
		fi
	done | awk '!seen[$1]++' | sort
}

# describe_kernel RELEASE: by its image and stock modules, or without those by its
# headers. A file that we may not read, as Ubuntu's image, has the digest "?".
describe_kernel() {
	parts=$({ kernel_image "$1" | sed 's/^/image /' && stock_modules "$1"; } | while read -r part file; do
		# As digest gives it, with fewer processes: status does this for every kernel.
		sum=$(b2sum -l 128 2>/dev/null <"$file") || sum='?'
		echo "$part=${sum%% *}"
	done | joined ,)
	[ -n "$parts" ] || [ ! -d "/lib/modules/$1/build" ] || parts=headers=$(headers_digest "/lib/modules/$1/build")
	echo "$parts"
}

# differing_parts BEFORE NOW [shared]: the parts in which two descriptions differ. A part
# that is gone shows nothing. A new one counts, unless "shared" is given or it is the
# image: /boot may not have been mounted.
differing_parts() {
	awk -v one="$1" -v other="$2" -v shared="${3-}" '
		function take(list, digests,    i, words) {
			for (i = split(list, words, /[=,]/); i > 1; i -= 2)
				digests[words[i - 1]] = words[i] ""
		}
		BEGIN {
			take(one, a)
			take(other, b)
			for (part in b) {
				if (part in a ? a[part] != b[part] && a[part] != "?" && b[part] != "?" : !shared && part != "image")
					print part
			}
		}' | sort | joined ', '
}

# Has the kernel changed under our modules, keeping its release name?
is_stale() {
	[ -f "$lib_dir/kernels/$1/kernel" ] || return 1
	installed_for=$(cat "$lib_dir/kernels/$1/kernel")
	case $installed_for in
	'' | *=*) [ -n "$(differing_parts "$installed_for" "$(describe_kernel "$1")")" ] ;;
	# The first format has the image's checksum alone, or "none".
	*) image=$(kernel_image "$1") && [ -r "$image" ] && [ "$(cksum <"$image")" != "$installed_for" ] ;;
	esac
}

# build_id FILE: the digest that the linker gave a module. Stripping, signing and
# compressing leave it alone.
build_id() {
	module_bytes "$1" >"$work/module" || return
	grep -abo GNU "$work/module" | while IFS=: read -r offset _; do
		od -An -v -tx1 -j "$((offset - 12))" -N 36 "$work/module" | tr -d ' \n'
		echo
	done | sed -n 's/^040000001400000003000000474e5500//p' | head -n 1
}

# kernel_marks PACKAGE-VERSION IMAGE SYSTEM-MAP: a description that holds from one host
# to another, with the modules in "stock". A package's image may come signed or not.
kernel_marks() {
	{
		[ -z "$1" ] || echo "package=$(echo "$1" | digest)"
		[ -n "$1" ] || [ ! -r "$2" ] || echo "image=$(digest <"$2")"
		[ ! -r "$3" ] || echo "System.map=$(digest <"$3")"
		while read -r part file; do
			build_id "$file" | sed "s/^/$part=/"
		done <"$facts/stock"
	} | joined ,
}

# What tells this copy's fixes from those of another with the same version.
# shellcheck disable=SC2046
recipe() { echo "$version-$(files_digest "$top" patches compat $(module_glue_files))"; }

# What the settings ask to have in the modules, or "none" if that is only our fixes.
wishes() {
	asked=$(local_patch_files) && picked=$(pick_files "$(local_patch_folder)") || exit
	asked=$(
		setting disable | tr ' ' '\n' | sed '/^$/d' | sort -u
		setting newer-driver | sed '/^yes$/!d'
		[ -z "$asked" ] || printf '%s\n' "$asked" | while IFS= read -r file; do
			printf '%s %s\n' "$(digest <"$file")" "${file##*/}"
		done
		[ -z "$picked" ] || printf '%s\n' "$picked" | tr '\n' '\0' | xargs -0 cat | digest
	)
	if [ -n "$asked" ]; then printf '%s\n' "$asked" | digest; else echo none; fi
}

# The source that the settings name for a kernel.
named_source() { setting "source.$1" | grep . || setting source; }

# pair_digest KERNEL HEADERS-DIGEST TREE-DIGEST: one source with one exact kernel.
pair_digest() { echo "$1 $2 $3" | digest; }

# module_stamps FILE: what the step "glue" wrote into one of our modules, as "key: value".
module_stamps() { modinfo "$1" 2>/dev/null | sed -n 's/^mlx5_backport_\([^:]*\): */\1: /p; /^\(version\|srcversion\):/p'; }

# stamp KEY: from $stamps.
stamp() {
	while read -r stamp_key stamp_value; do
		[ "$stamp_key" != "$1:" ] || { printf '%s\n' "$stamp_value" && return; }
	done <<END
$stamps
END
}

# The required fixes and picks that a conflict left out of the build in $stamps.
lacks_required() {
	[ -n "$(setting require)" ] || return 0
	for id in $({ stamp states && stamp pick_states; } | tr , '\n' | sed -n 's/=conflict$//p'); do
		! is_required "$id" || echo "$id"
	done | joined ', '
}

# outdated RELEASE: how the build in $stamps differs from what the settings now ask
# for, or nothing. $wished has the result of wishes.
outdated() {
	proof=$(stamp proof)
	if [ -z "$proof" ]; then
		echo "These modules are from an earlier $name, which did not prove their source."
	elif lacking=$(lacks_required) && [ -n "$lacking" ]; then
		echo "These modules lack $lacking, which the settings require."
	elif [ -d "$(prebuilt_dir "$1")" ]; then
		# The builder's settings are usually not on its hosts.
		[ "$wished" = none ] || [ "$wished" = "$(stamp wishes)" ] ||
			echo "The settings, picks or local patches of this host are not those that its binary package was built with."
	elif [ "$wished" != "$(stamp wishes)" ]; then
		echo "The settings, the picks or the local patches have changed since these modules were built."
	elif [ "$(stamp newer_driver):$(setting newer-driver)" = yes:no ]; then
		echo "These modules are a newer driver, and the settings say newer-driver = no."
	elif [ "${proof%:*}" = vouched ] && ! has_word "${proof#*:}" "$(setting vouch)"; then
		echo "The settings no longer vouch for the source of these modules."
	elif [ "$(stamp named_source)" != none ] && named=$(named_source "$1") && [ -r "$named" ] &&
		[ "$(source_digest "$named")" != "$(stamp named_source)" ]; then
		echo "The source $named has changed since these modules were built$([ "${proof%:*}" != vouched ] || echo ', so vouching for it has lapsed')."
	fi
}
