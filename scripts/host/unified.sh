# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Reading a unified kernel image, which is a PE file with the kernel, its command line
# and its initramfs as sections.

# sections FILE: name, offset and size of each, and of "signature". Nothing for another kind of file.
sections() {
	od -An -v -tu1 -N 8192 "$1" 2>/dev/null | awk '
		function number(at, size,    value) {
			while (size--)
				value = value * 256 + byte[at + size]
			return value
		}
		{ for (i = 1; i <= NF; i++) byte[count++] = $i }
		END {
			header = number(60, 4)
			if (number(0, 2) != 23117 || number(header, 4) != 17744)
				exit
			folders = header + 24 + (number(header + 24, 2) == 523 ? 112 : 96)
			if (number(folders - 4, 4) > 4 && number(folders + 36, 4) > 8)
				printf "signature %.0f %.0f\n", number(folders + 32, 4) + 8, number(folders + 36, 4) - 8
			at = header + 24 + number(header + 20, 2)
			for (left = number(header + 6, 2); left && at + 40 <= count; left--) {
				name = ""
				for (i = 0; i < 8 && byte[at + i] > 32; i++)
					name = name sprintf("%c", byte[at + i] + 0)
				size = number(at + 8, 4) < number(at + 16, 4) ? number(at + 8, 4) : number(at + 16, 4)
				printf "%s %.0f %.0f\n", name, number(at + 20, 4), size
				at += 40
			}
		}'
}

has_section() { sections "$1" | cut -d ' ' -f 1 | grep -qxF -e "$2"; }

is_unified() { has_section "$1" .linux; }

# section FILE NAME
section() {
	sections "$1" | awk -v name="$2" '$1 == name { print $2, $3 }' | while read -r offset size; do
		dd if="$1" bs=1M iflag=skip_bytes,count_bytes skip="$offset" count="$size" status=none
	done
}

command_line() { section "$1" .cmdline | tr -s '\000[:space:]' '\n' | grep . || :; }

signers() { section "$1" signature | openssl pkcs7 -inform DER -print_certs 2>/dev/null; }

# unified_loss OLD NEW: print what the new image has lost of the old one.
unified_loss() {
	is_unified "$2" || { echo "it is not a unified kernel image" && return; }
	if has_section "$1" signature; then
		has_section "$2" signature || { echo "it is not signed, and the old one is" && return; }
		have openssl || { echo "its signature cannot be checked without openssl" && return; }
		[ "$(signers "$1")" = "$(signers "$2")" ] || { echo "it is signed with another key" && return; }
	fi
	for part in .cmdline .dtb .dtbauto .initrd .pcrpkey .pcrsig .profile .splash .ucode; do
		! has_section "$1" "$part" || has_section "$2" "$part" || { echo "it has no section $part" && return; }
	done
	[ "$(command_line "$1" | sort -u)" = "$(command_line "$2" | sort -u)" ] ||
		printf '%s\n' "its command line is '$(command_line "$2" | joined ' ')', not '$(command_line "$1" | joined ' ')'"
}
