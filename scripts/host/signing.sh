# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Keys, certificates and the signatures of modules. trust.sh says which a kernel accepts.

. "$top/scripts/lib/distribution.sh"

# Set $key and $certificate to those that DKMS signs with.
dkms_key_files() {
	key=$(dkms_setting mok_signing_key) certificate=$(dkms_setting mok_certificate)
	# DKMS asks the distribution only if it is given no key.
	if [ -z "$key" ]; then places=$(of_host dkms_key_places); else places=$(as_distribution '' dkms_key_places); fi
	: "${key:=${places% *}}" "${certificate:=${places#* }}"
}

# x509 OPTION...: openssl on certificate.der.
x509() { openssl x509 -inform DER -in "$facts/certificate.der" "$@"; }

# read_certificate FILE: leave it as certificate.der, and in "key-id" the number that
# names it in the kernel's keyrings, less any leading zeros.
read_certificate() {
	need openssl openssl 'read the signing certificate'
	for form in DER PEM ''; do
		[ -n "$form" ] || unreadable "$1 is not an X.509 certificate, in DER or PEM form. Check the file."
		! openssl x509 -inform "$form" -in "$1" -outform DER -out "$facts/certificate.der" 2>/dev/null || break
	done
	key_id=$(extension 'Subject Key Identifier')
	: "${key_id:=$(x509 -noout -serial | cut -d = -f 2)}"
	set_fact key-id "$(echo "$key_id" | tr -cd 0-9A-F | tr A-F a-f | sed 's/^0*//')"
}

# extension NAME: the value of that extension of the certificate.
extension() { x509 -noout -text | sed -n "/^ *X509v3 $1:/{n;p;}"; }

# SUSE's kernels take a key without this extension for an unknown one.
lacks_code_signing() {
	[ "$(config CHECK_CODESIGN_EKU)" = y ] && ! extension 'Extended Key Usage' | grep -q 'Code Signing'
}

# sign_file FILE: with the key in request/key. Any messages are in sign.out.
sign_file() {
	hash=$(config MODULE_SIG_HASH | tr -d '"') sign_key=$(fact request/key)
	case $sign_key in -*) sign_key=./$sign_key ;; esac
	"$(fact headers)/scripts/sign-file" "${hash:-sha256}" "$sign_key" "$facts/certificate.der" "$1" \
		>"$work/sign.out" 2>&1 </dev/null
}

has_signature() { [ "$(tail -c 28 <"$1")" = '~Module signature appended~' ]; }

# signature_holds FILE: did the key of certificate.der sign these very bytes? The
# signature is followed by 8 bytes, its length in 4, and the mark of 28.
signature_holds() {
	length=$(tail -c 32 <"$1" | od -An -N4 -tu1 | awk '{ print (($1 * 256 + $2) * 256 + $3) * 256 + $4 }')
	head -c "-$((length + 40))" <"$1" >"$work/signed.content"
	tail -c "$((length + 40))" <"$1" | head -c "$length" >"$work/signed.signature"
	x509 -out "$work/certificate.pem" &&
		openssl cms -verify -binary -inform DER -in "$work/signed.signature" -content "$work/signed.content" \
			-certfile "$work/certificate.pem" -nointern -noverify >/dev/null 2>&1
}

# check_signature FILE ADVICE: refuse a module that the kernel would reject, once the step
# "loadable" has found that it checks. ADVICE says how to go on.
check_signature() {
	[ -n "$(fact must-be-signed)" ] || return 0
	module_bytes "$1" >"$work/signed.ko" || refuse "cannot unpack $1 to check its signature. Mend the cause above, and $2."

	# A binary package's signatures were checked when it was made, so its hosts need no openssl.
	if has_fact prebuilt; then
		has_signature "$work/signed.ko" ||
			refuse "${1##*/} has lost its signature, and $(fact must-be-signed). Make the package again with '$name package'."
	elif ! has_signature "$work/signed.ko"; then
		refuse "DKMS did not sign ${1##*/}, and $(fact must-be-signed). Set up signing in /etc/dkms/framework.conf; in a chroot, or a service with PrivateTmp, dkms 3.4 needs try_sign_modules=true there. Then $2."
	elif ! signature_holds "$work/signed.ko"; then
		refuse "${1##*/} is not signed with the key of $(fact certificate), or has changed since, and $(fact must-be-signed). Check mok_signing_key and mok_certificate in /etc/dkms/framework.conf. Then $2."
	fi
}
