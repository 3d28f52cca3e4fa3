# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Finding this installation's boot images for $release. Others may share the EFI partition.

. "$top/scripts/host/unified.sh"
. "$top/scripts/lib/distribution.sh"

boot_roots='/efi /boot /boot/efi'

# assigned KEY FILE...: the last value that those files give it.
assigned() {
	key=$1
	shift
	cat "$@" 2>/dev/null | sed -n "s/^[[:space:]]*${key}[[:space:]]*=[[:space:]]*[\"']\{0,1\}\([^\"'[:space:]#]*\).*/\1/p" | tail -n 1
}

kernel_install_setting() {
	main=/etc/kernel/install.conf
	[ -f "$main" ] || main=/usr/lib/kernel/install.conf
	assigned "$1" "$main" /usr/lib/kernel/install.conf.d/*.conf /etc/kernel/install.conf.d/*.conf
}

machine_id() {
	{
		kernel_install_setting MACHINE_ID
		assigned KERNEL_INSTALL_MACHINE_ID /etc/machine-info
		cat /etc/machine-id
	} 2>/dev/null | grep -m 1 -xE '[0-9a-f]{32}' || :
}

# What kernel-install names this installation's entries after.
entry_token() {
	{
		head -n 1 /etc/kernel/entry-token || :
		machine_id
		assigned IMAGE_ID /etc/os-release
		assigned ID /etc/os-release
	} 2>/dev/null | grep -m 1 . || echo Default
}

kernel_file() {
	for file in "/lib/modules/$release/vmlinuz" "/boot/vmlinuz-$release" "/boot/vmlinux-$release" "/boot/Image-$release"; do
		[ ! -f "$file" ] || { echo "$file" && return; }
	done
}

# A partition that would have images of ours, and is not mounted.
unmounted_boot() {
	! in_container && have findmnt || return 0
	for folder in $boot_roots; do
		[ "$folder" = /boot ] || [ -n "$(kernel_install_setting layout)" ] || [ -f /etc/kernel/entry-token ] ||
			grep -qs "^[^#]*=[\"']*$folder/" /etc/mkinitcpio.d/*.preset || continue
		if findmnt --fstab --mountpoint "$folder" >/dev/null 2>&1 && [ -z "$(ls -A "$folder" 2>/dev/null)" ]; then
			echo "$folder"
			return
		fi
	done
}

# Presets are bash, and mkinitcpio reads them this way too.
preset_images() {
	for preset in /etc/mkinitcpio.d/*.preset; do
		[ -f "$preset" ] || continue
		# shellcheck disable=SC2016
		bash -c '. "$0" >/dev/null || exit
			for entry in "${PRESETS[@]}"; do
				kernel=${entry}_kver conf=${entry}_config
				for key in image uki efi_image; do
					place=${entry}_$key config_file=${!conf:-$ALL_config}
					[ -z "${!place}" ] ||
						printf "%s\t" "${!kernel:-${ALL_kver:--}}" "${!place}" "$entry" "$key" "${config_file:--}" && echo
				done
			done' "$preset" </dev/null | while IFS=$tab read -r kernel place entry key conf; do
			[ -n "$place" ] || continue
			[ "$kernel" = "$release" ] || cmp -s "$kernel" "$(kernel_file)" || continue
			printf 'preset\t%s\t%s\t%s\t%s\t%s\n' "$place" "$preset" "$entry" "$key" "$conf"
		done
	done
}

# whose FILE: "own", "foreign" or "unknown", for a unified image.
whose() {
	id=$({ printf '%s\n' "${1##*/}" && command_line "$1" | grep '^systemd\.machine_id='; } | grep -oE '[0-9a-f]{32}' | head -n 1)
	wanted=$(command_line "$1" | sed -n 's/^root=//p' | tail -n 1 | tr -d '"')
	case $wanted in
	UUID=* | PARTUUID=* | LABEL=* | PARTLABEL=*) actual=${wanted%%=*}=$(findmnt -no "${wanted%%=*}" / 2>/dev/null) || : ;;
	/dev/*) wanted=$(readlink -e "$wanted") && actual=$(readlink -e "$(findmnt -nvo SOURCE / 2>/dev/null)") || actual= ;;
	*) actual= ;;
	esac
	if [ -n "$id" ]; then
		if [ "$id" = "$(machine_id)" ]; then echo own; else echo foreign; fi
	elif [ -n "${actual#*=}" ]; then
		if [ "$(echo "$wanted" | tr A-F a-f)" = "$(echo "$actual" | tr A-F a-f)" ]; then echo own; else echo foreign; fi
	else
		echo unknown
	fi
}

# Could this unified image be for $release? Without a .uname, only its modules can tell.
may_be_for_release() {
	! has_section "$1" .uname || [ "$(section "$1" .uname | tr -d '\000\n')" = "$release" ]
}

candidate_images() {
	token=$(entry_token)
	preset_images
	printf 'plain\t%s\n' "/boot/initrd.img-$release" "/boot/initramfs-$release.img"
	every_distribution boot_images | sed "s/^/plain$tab/"
	for folder in $boot_roots; do
		printf 'entry\t%s\n' "$folder/$token/$release"/initr*
		printf 'installed\t%s\n' "$folder/EFI/Linux/$token-$release.efi" "$folder/EFI/Linux/$token-$release"+[0-9]*.efi
	done
	# shellcheck disable=SC2086
	find -H $boot_roots -maxdepth 4 -type f -iname '*.efi' 2>/dev/null | sort -u | while IFS= read -r file; do
		! is_unified "$file" || ! may_be_for_release "$file" || printf '%s\t%s\n' "$(whose "$file")" "$file"
	done
}

# A line for each image, with tabs between its origin, its path and any details:
#   preset	one of mkinitcpio's: the preset, its entry, the key and the entry's configuration
#   plain	an initramfs in /boot
#   entry	one in the folder of kernel-install's entry
#   installed	kernel-install's unified image
#   own, unknown	another unified image, which is this installation's or may be
# An image comes after those that it may be made from.
find_images() {
	candidate_images | while IFS=$tab read -r origin place details; do
		[ "$origin" = foreign ] || [ ! -f "$place" ] ||
			printf '%s\t%s\t%s\t%s\n' "$(stat -Lc %d:%i "$place"):${place##*/}" "$origin" "$(readlink -f "$place")" "$details"
	done | awk -F "$tab" '{ again = seen[$1]++ + seen[$3]++ } !again' | cut -f 2-
}
