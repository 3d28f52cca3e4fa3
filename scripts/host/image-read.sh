# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Unpacking a boot image into $root, and comparing it with the modules of $release.

root=$work/image

has_init() { [ -e "$root/init" ] || [ -L "$root/init" ]; }

clear_root() { rm -rf "$root" "$root.parts" && mkdir "$root"; }

# An image may be several archives, with compressed modules in an early one, which
# lsinitrd skips.
unpack_archives() {
	if clear_root && have unmkinitramfs && unmkinitramfs "$1" "$root.parts"; then
		for part in "$root.parts/main" "$root.parts"/early* "$root.parts"/cpio*; do
			[ ! -d "$part" ] || cp -alf "$part/." "$root" || return
		done
		has_init || cp -alf "$root.parts/." "$root"
		! has_init || return 0
	fi
	clear_root && have lsinitcpio && (cd "$root" && lsinitcpio -x "$1") && has_init && return
	clear_root && have lsinitrd && (cd "$root" && lsinitrd --unpack "$1") && has_init && [ "$(maker)" = dracut ]
}

unpack() {
	archives=$1
	if is_unified "$1"; then
		has_section "$1" .initrd || { clear_root; return; }
		archives=$root.initrd
		section "$1" .initrd >"$archives" || return
	fi
	unpack_archives "$archives" || return
	# dracut can put nearly everything into a file system inside the image.
	for inner in "$root"/squash*-root.img "$root"/erofs-root.img; do
		[ -f "$inner" ] || continue
		case $inner in
		*/erofs-root.img) fsck.erofs --overwrite --extract="$root" "$inner" ;;
		*) unsquashfs -f -d "$root" "$inner" ;;
		esac || return
	done
} >"$work/unpack.log" 2>&1 </dev/null

forget_image() { rm -rf "$root" "$root.parts" "$root.initrd" "$root.wanted"; }

# The program that made the unpacked image.
maker() {
	if [ -f "$root/conf/initramfs.conf" ]; then
		echo mkinitramfs
	elif [ -f "$root/buildconfig" ]; then
		echo mkinitcpio
	elif [ -d "$root/usr/lib/dracut" ] || [ -d "$root/lib/dracut" ]; then
		echo dracut
	fi
}

# The names of our modules that the unpacked image has for this kernel, whoever built them.
held_modules() {
	find "$root" -path "*/lib/modules/$release/*" -name '*.ko*' ! -type d | sed 's|.*/||; s/\.ko.*//' | sort -u |
		grep -xF "$(all_modules)" || :
}

# The file that the image's modprobe would load.
in_image() {
	found=$(modinfo -b "$root" -k "$release" -n "$1" 2>/dev/null) && [ -f "$found" ] && echo "$found"
}

holds_ours() {
	for module in $(held_modules); do
		! find "$root" -path "*/lib/modules/$release/*" -name "$module.ko*" -exec modinfo -F version {} + 2>/dev/null |
			grep -q "^$name-" || return 0
	done
	return 1
}

# Not the bytes: an image's modules may be stripped or compressed otherwise.
describe() { modinfo "$1" 2>/dev/null | grep -v '^filename:'; }

starts_our_script() {
	case $(maker) in
	mkinitramfs) grep -qs "/$name " "$root/scripts/init-top/ORDER" ;;
	mkinitcpio) grep -qs "^EARLYHOOKS=.*$name" "$root/config" ;;
	dracut) find "$root" -name "00-$name.sh" -o -path "*/sysinit.target.wants/$name-image.service" | grep -q . ;;
	*) return 1 ;;
	esac
}

# Print the first way in which the unpacked image differs from the disk.
difference() {
	held=$(held_modules)
	for module in $held; do
		if ! file=$(in_image "$module") ||
			[ "$(describe "$file")" != "$(describe "$(resolved_module "$release" "$module")")" ]; then
			echo "its $module is not the one on the disk"
			return
		fi
	done

	rm -rf "$root.wanted"
	[ ! -x "$lib_dir/image-files" ] || "$lib_dir/image-files" "$release" "$root.wanted" ||
		{ echo "the files that it needs cannot be listed" && return; }
	if [ ! -d "$root.wanted" ]; then
		[ ! -d "$root$lib_dir/kernels/$release" ] || echo "it still has our files"
	elif [ -n "$held" ] || [ -d "$root$lib_dir/kernels/$release" ]; then
		starts_our_script || { echo "it cannot fall back to the stock modules" && return; }
		(cd "$root.wanted" && find ".$lib_dir" -type f && cd "$root" && find ".$lib_dir" -type f) | sort -u | while read -r file; do
			case $file in
			*.ko*) [ "$(describe "$root.wanted/$file")" = "$(describe "$root/$file")" ] ;;
			*) cmp -s "$root.wanted/$file" "$root/$file" ;;
			esac || { echo "its ${file#.} is out of date" && break; }
		done
	fi
}
