# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Whether the kernel $release will check signatures when it next boots, and whether it
# will then trust certificate.der. docs/signing.md has the rules. Needs host.sh and signing.sh.

efi=/sys/firmware/efi
global_guid=8be4df61-93ca-11d2-aa0d-00e098032b8c
security_guid=d719b2cb-3d3a-4596-a3bc-dad00e67656f
shim_guid=605dab50-e046-4300-abb6-3dd810dd8b23

has_option() { [ "$(config "$1")" = y ]; }

# efi_flag NAME: is that variable 1? Its file starts with four bytes of attributes.
efi_flag() { [ "$(od -An -j4 -N1 -tu1 "$efi/efivars/$1" 2>/dev/null | tr -d ' ')" = 1 ]; }

# As the kernel sees it, which is off also while shim's validation is.
secure_boot() {
	efi_flag "SecureBoot-$global_guid" && ! efi_flag "SetupMode-$global_guid" && ! efi_flag "MokSBStateRT-$shim_guid"
}

# Mainline has neither option. They come with the patches that Debian, Ubuntu, Red Hat
# and SUSE carry for Secure Boot, which also verify modules with the keyring .platform.
has_distribution_patches() { has_option LOCK_DOWN_IN_EFI_SECURE_BOOT || has_option LOCK_DOWN_IN_SECURE_BOOT; }

# Print why it loads only signed modules, if it does.
enforcement() {
	for option in MODULE_SIG_FORCE LOCK_DOWN_KERNEL_FORCE_INTEGRITY LOCK_DOWN_KERNEL_FORCE_CONFIDENTIALITY; do
		! has_option "$option" || { echo "CONFIG_$option" && return; }
	done
	if in_container || { has_option MODULES && ! has_option MODULE_SIG; }; then
		return
	elif grep -qsE '\[(integrity|confidentiality)\]' /sys/kernel/security/lockdown; then
		echo 'lockdown, as under Secure Boot'
	elif grep -qs Y /sys/module/module/parameters/sig_enforce; then
		echo module.sig_enforce
	elif secure_boot && { has_distribution_patches || has_option IMA_ARCH_POLICY; }; then
		echo 'Secure Boot'
	fi
}

hex() { od -An -v -tx1 "$@" 2>/dev/null | tr -d '\n'; }

# listed_in FILE...: lists of certificates hold each whole, in DER.
listed_in() { hex "$@" | grep -qFf "$work/certificate.hex"; }

# shim_lists NAME: shim gives the kernel a table, and the firmware as much as fits, in parts.
shim_lists() { listed_in "$efi/mok-variables/$1" "$efi/efivars/$1"*"-$shim_guid"; }

# holds_key PERMISSIONS: is it running, with such a key? /proc/keys names no keyring, but
# keys that are built in have 1f030000, and those from the firmware 1f010000.
holds_key() {
	[ "$release" = "$(uname -r)" ] && [ -n "$(fact key-id)" ] && ! in_container &&
		grep -qsE "^[0-9a-f]+ I------ +[0-9]+ perm $1 .* asymmetri .*: 0*$(fact key-id): X509" /proc/keys
}

is_built_in() {
	holds_key 1f030000 ||
		{ [ -n "$(fact headers)" ] && listed_in "$(fact headers)/certs/signing_key.x509" "$(fact headers)/certs/x509_certificate_list"; }
}

# Until mainline had secure_boot.h, only IMA could tell it that Secure Boot is on.
sees_secure_boot() {
	has_distribution_patches || has_option IMA_SECURE_AND_OR_TRUSTED_BOOT ||
		[ -f "$(fact common-headers)/include/linux/secure_boot.h" ]
}

uses_platform_keys() { has_option LOAD_UEFI_KEYS && has_distribution_patches; }

uses_machine_keys() {
	has_option INTEGRITY_MACHINE_KEYRING && has_option SECONDARY_TRUSTED_KEYRING && { sees_secure_boot || holds_key 1f010000; }
}

wants_authority() { has_option INTEGRITY_CA_MACHINE_KEYRING && ! uses_platform_keys; }

is_authority() {
	need openssl openssl 'read the signing certificate'
	extension 'Basic Constraints' | grep -q CA:TRUE || return
	case $(extension 'Key Usage') in
	*'Digital Signature'*'Certificate Sign'*) ! has_option INTEGRITY_CA_MACHINE_KEYRING_MAX ;;
	*'Certificate Sign'*) ;;
	*) return 1 ;;
	esac
}

in_db() { listed_in "$efi/efivars/db-$security_guid"; }

# Print "trusted", or a word for what stands in the way.
trust() {
	hex "$facts/certificate.der" >"$work/certificate.hex"
	if ! in_container && { listed_in "$efi/efivars/dbx-$security_guid" || shim_lists MokListXRT || shim_lists MokDel; }; then
		echo revoked
	elif is_built_in; then
		echo trusted
	elif in_container; then
		echo container
	elif ! uses_platform_keys && ! uses_machine_keys; then
		echo no-mok
	elif ! secure_boot && ! holds_key 1f010000; then
		echo no-secure-boot
	elif uses_platform_keys && in_db && [ ! -e "$efi/efivars/MokIgnoreDB-$shim_guid" ]; then
		echo trusted
	elif ! shim_lists MokListRT; then
		if in_db; then echo only-db; else echo not-enrolled; fi
	elif uses_platform_keys; then
		echo trusted
	elif ! secure_boot; then
		echo no-secure-boot
	elif [ ! -e "$efi/mok-variables/MokListTrustedRT" ]; then
		echo mok-untrusted
	elif wants_authority && ! is_authority; then
		echo no-authority
	else
		echo trusted
	fi
}
