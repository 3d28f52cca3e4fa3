# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# dnf 4 and 5. apt.sh says what a manager defines.

. "$top/scripts/managers/rpm.sh"

install_packages() { dnf -y --setopt=install_weak_deps=0 install "$@" >&2; }

in_transaction() { in_rpm_transaction; }

can_download() { dnf download --help >/dev/null 2>&1; }

# download_source_rpm NAME-VERSION-RELEASE: dnf turns on the source repositories for this run
# alone. A host that holds back its kernel would hide the source too.
download_source_rpm() {
	can_download || refuse "dnf has no command 'download', which fetches the source. Install the package dnf-plugins-core."
	case $(dnf --version 2>/dev/null) in
	dnf5*) set -- "$1" --srpm '--setopt=disable_excludes=*' ;;
	*) set -- "$1" --source --disableexcludes=all --disableplugin=versionlock ;;
	esac
	say "fetching $1.src.rpm"
	mkdir "$work/files"
	# -y lets dnf read a signed index with the key that the repository names. rpm's keys stay as they are.
	dnf -y --refresh '--setopt=*.skip_if_unavailable=1' download --destdir "$work/files" "$@" >"$work/dnf.log" 2>&1 || :
	[ ! -f "$work/files/$1.src.rpm" ] || { accept_rpm "$1" "$work/files/$1.src.rpm" && return; }
	trouble=$(grep -vE 'No package .* available|strict setting|No match' "$work/dnf.log" |
		grep -m 1 -E 'Curl error|Status code|^Error:|\[(MIRROR|FAILED)\]' | sed 's/^[ >-]*//')
	return 1
}
