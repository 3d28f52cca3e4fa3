# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Making a boot image again, the way the host made it, without touching the old one.
# The caller has read a line of find_images with read_image, and unpacked that image.

. "$top/scripts/host/image-find.sh"
. "$top/scripts/host/image-read.sh"

read_image() { IFS=$tab read -r origin image preset entry key conf; }

dracut_arguments() {
	for record in "$root/usr/lib/dracut/build-parameter.txt" "$root/lib/dracut/build-parameter.txt"; do
		[ ! -f "$record" ] || { awk -f "$top/scripts/host/dracut-arguments.awk" "$record"; return; }
	done
	return 1
}

# The program that can make the image again, if there is one.
tool() {
	case $origin:$(maker) in
	preset:*) echo mkinitcpio ;;
	installed:*)
		if [ "$(kernel_install_setting layout)" = uki ]; then echo kernel-install; else origin=own tool; fi
		;;
	entry:mkinitcpio) echo kernel-install ;;
	own:dracut | plain:dracut | entry:dracut) echo dracut ;;
	plain:mkinitramfs | entry:mkinitramfs) echo mkinitramfs ;;
	esac
}

# dracut leaves out a file that it cannot find, and goes on.
missing_include() {
	dracut_arguments | awk 'wanted { print } { wanted = $0 == "--include" }' | while IFS= read -r included; do
		case $included in /*) [ ! -e "$included" ] || continue ;; esac
		printf '%s\n' "$included"
		break
	done
}

# Print why the image cannot be made again, and what would mend that.
obstacle() {
	program=$(tool)
	if [ "$origin" = unknown ]; then
		echo "nothing shows whether it is this installation's. Put the machine ID of its installation in its name"
	elif [ -z "$program" ]; then
		echo "how it was made is not recorded. Have kernel-install, dracut or a preset of mkinitcpio make it"
	elif ! have "$program"; then
		echo "$program, which made it, is not installed. Install that"
	elif [ "$(maker)" = mkinitramfs ] && [ "$(assigned update_initramfs /etc/initramfs-tools/update-initramfs.conf)" = no ]; then
		echo "/etc/initramfs-tools/update-initramfs.conf has update_initramfs=no. Set it to yes"
	elif [ "$program" = dracut ] && ! dracut_arguments >/dev/null; then
		echo "dracut's arguments cannot be read from it. Make it again with dracut"
	elif [ "$program" = dracut ] && [ -n "$(missing_include)" ]; then
		printf '%s\n' "it was made with --include '$(missing_include)', which is missing or not a full path. Make it again with dracut"
	elif [ "$program" = kernel-install ] && [ -z "$(kernel_file)" ]; then
		echo "the kernel itself is not in /boot or /lib/modules/$release. Reinstall the kernel's package"
	elif [ "$origin" = preset ] && [ "$conf" != - ] && [ -n "$installing" ] && ! grep -qs "^[^#]*$name" "$conf"; then
		echo "$preset names a configuration file, so mkinitcpio would not read /etc/mkinitcpio.conf.d, which adds our hook. Remove that line"
	elif [ ! -w "${image%/*}" ]; then
		echo "${image%/*} is read-only. Mount it for writing"
	elif [ "$(free_kib "${image%/*}")" -lt "$(du -k --apparent-size "$image" | cut -f 1)" ]; then
		echo "${image%/*} has no room for a second image. Free some space"
	fi
}

make_with_dracut() {
	new=$1
	dracut_arguments >"$work/arguments"
	set --
	while IFS= read -r argument; do set -- "$@" "$argument"; done <"$work/arguments"
	# Debian's dracut would hand the unchecked file to the boot loader.
	NO_POST_UPDATE_HOOKS=1 dracut "$@" "$new" "$release"
}

# The host's preset, for one entry and with other places to write to.
make_with_mkinitcpio() {
	# shellcheck disable=SC2016
	printf '%s\n' '. "$MLX5_BACKPORT_PRESET"' 'PRESETS=("$MLX5_BACKPORT_ENTRY")' \
		'for key in image uki efi_image; do' \
		'	place=${MLX5_BACKPORT_ENTRY}_$key' \
		'	[ -z "${!place}" ] || printf -v "$place" %s "$MLX5_BACKPORT_FOLDER/$key/${!place##*/}"' \
		'done' >"${1%/*}/${preset##*/}"
	mkdir "${1%/*}/image" "${1%/*}/uki" "${1%/*}/efi_image"
	MLX5_BACKPORT_PRESET=$preset MLX5_BACKPORT_ENTRY=$entry MLX5_BACKPORT_FOLDER=${1%/*} \
		mkinitcpio -p "${1%/*}/${preset##*/}" && mv "${1%/*}/$key"/* "$1"
}

# The plug-ins that make and sign an image. The rest build modules or tell the boot
# loader, for which nothing changes.
image_plugins() {
	for plugin in /etc/kernel/install.d/*.install /usr/lib/kernel/install.d/*.install; do
		[ ! -e "$plugin" ] || echo "${plugin##*/} $plugin"
	done | sort -s -u -k 1,1 | while read -r short plugin; do
		case $short in
		*"$name"* | *dkms* | *akmods* | *depmod* | *rescue* | *grub*) ;;
		[0-8]* | 90-loaderentry.install | 90-uki-copy.install | *sign* | *sbctl*) [ ! -x "$plugin" ] || echo "$plugin" ;;
		esac
	done | joined ' '
}

# Debian gives kernel-install the initramfs in /boot, of which $made may have a new one.
make_with_kernel_install() {
	new=$1 boot=${1%/*}/boot token=$(entry_token)
	set -- "$release" "$(kernel_file)"
	case $origin:$(kernel_install_setting uki_generator) in installed: | installed:ukify)
		for initramfs in "$made"/*/"initrd.img-$release" "/boot/initrd.img-$release"; do
			[ ! -f "$initramfs" ] || { set -- "$@" "$initramfs" && break; }
		done
		;;
	esac
	mkdir -p "$boot/$token" "$boot/loader/entries" "$boot/EFI/Linux"
	BOOT_ROOT=$boot KERNEL_INSTALL_PLUGINS=$(image_plugins) NO_POST_UPDATE_HOOKS=1 kernel-install add "$@" || return
	if [ "$origin" = entry ]; then mv "$boot/$token/$release/${image##*/}" "$new"; else mv "$boot"/EFI/Linux/*.efi "$new"; fi
}

# make_image NEW: or set $wrong. It leaves the new image unpacked.
make_image() {
	program=$(tool) arguments=$(dracut_arguments) || :
	mkdir -p "${1%/*}"
	if ! (
		cd /
		case $program in
		mkinitramfs) mkinitramfs -o "$1" "$release" ;;
		dracut) make_with_dracut "$1" ;;
		mkinitcpio) make_with_mkinitcpio "$1" ;;
		kernel-install) make_with_kernel_install "$1" ;;
		esac
	) >"$work/maker.log" 2>&1 </dev/null; then
		tail -n 10 "$work/maker.log" >&2
		wrong="$program failed. Its messages are above. Mend that"
		return 1
	fi
	if ! unpack "$1"; then
		wrong='it cannot be read'
	elif is_unified "$image"; then
		wrong=$(unified_loss "$image" "$1")
	elif is_unified "$1"; then
		wrong='it is a unified kernel image'
	else
		wrong=
	fi
	if [ -z "$wrong" ] && [ "$program" = dracut ] && [ "$(dracut_arguments)" != "$arguments" ]; then
		wrong="it does not record the old one's arguments"
	fi
	[ -z "$wrong" ] || { reject_image "$wrong" && return 1; }
}

reject_image() {
	wrong="the new image from $program is wrong: $1. Check that the settings of $program make the image that you boot"
}
