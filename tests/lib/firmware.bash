# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Give a throwaway root the files in /sys that a kernel, shim and the firmware would.

# lock_down: as under Secure Boot, with no key enrolled.
lock_down() {
	mkdir -p "$host"/upper/sys/{kernel/security,firmware/efi/{efivars,mok-variables}}
	echo 'none [integrity] confidentiality' >"$host/upper/sys/kernel/security/lockdown"
	efi_flag SecureBoot 1
	efi_flag SetupMode 0
}

# efi_variable NAME: set it to standard input.
efi_variable() {
	local guid=605dab50-e046-4300-abb6-3dd810dd8b23
	case $1 in
	SecureBoot | SetupMode) guid=8be4df61-93ca-11d2-aa0d-00e098032b8c ;;
	db | dbx) guid=d719b2cb-3d3a-4596-a3bc-dad00e67656f ;;
	esac
	{ printf '\6\0\0\0' && cat; } >"$host/upper/sys/firmware/efi/efivars/$1-$guid"
}

efi_flag() { printf %b "\\0$2" | efi_variable "$1"; }

# signature_list CERTIFICATE...: an EFI_SIGNATURE_LIST for each, which may be DER or PEM.
signature_list() {
	local file der
	for file; do
		der=$(openssl x509 -in "$file" -outform DER | xxd -p | tr -d '\n')
		{
			echo a159c0a5e494a74a87b5ab155c2bf072
			printf '%08x\n' $((${#der} / 2 + 44)) 0 $((${#der} / 2 + 16)) | sed -E 's/(..)(..)(..)(..)/\4\3\2\1/'
			printf '%032x%s\n' 0 "$der"
		} | xxd -r -p
	done
}

# enrol LIST CERTIFICATE...: such as MokListRT or db.
enrol() { signature_list "${@:2}" | efi_variable "$1"; }
