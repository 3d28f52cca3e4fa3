# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Where each distribution has the source of $release, or how to get it.

# The kernel's own name tells more than the host's: hosts run other people's kernels.
distribution() {
	case $release in
	*-pve) echo proxmox && return ;;
	*.el[0-9]*) echo rhel && return ;;
	*.fc[0-9]*) echo fedora && return ;;
	esac
	[ -z "$(fact vendor)" ] || { fact vendor && return; }
	case " $(sed -n 's/^ID\(_LIKE\)\{0,1\}=//p' /etc/os-release 2>/dev/null | tr -d "\"'" | joined ' ') " in
	*' suse '* | *' sles '*) echo suse ;;
	*' arch '*) echo arch ;;
	*' void '*) echo void ;;
	esac
}

# NAME-VERSION-RELEASE of the source rpm: the release, less its architecture.
rpm_source() {
	case $release in *uek*) printf kernel-uek- ;; *) printf kernel- ;; esac
	echo "${release%.*}"
}

# The package version that a Debian or Ubuntu tree names, if that says what is in it: it
# is released, its patches are applied, and it is not that of another cloud's kernel.
tree_version() {
	[ ! -s "$1/debian/patches/series" ] || [ -s "$1/.pc/applied-patches" ] || return 0
	changelog=$1/debian/changelog
	[ -f "$changelog" ] || changelog=$1/$(sed -n 's/^DEBIAN=//p' "$1/debian/debian.env" 2>/dev/null || :)/changelog
	[ -f "$changelog" ] || return 0
	head -n 1 "$changelog" | awk -v flavour="$(fact ubuntu-flavour)" '
		$3 != "UNRELEASED;" && (flavour ~ /^(generic|lowlatency|)$/ || index($1, "-" flavour)) && gsub(/^\(|\)$/, "", $2) == 2 { print $2 }'
}

# Print the places that may hold the source, beyond a linux-source package.
distribution_sources() {
	case $(distribution) in
	rhel | fedora)
		for folder in /usr/src /root/rpmbuild/SRPMS; do
			[ ! -f "$folder/$(rpm_source).src.rpm" ] || echo "$folder/$(rpm_source).src.rpm"
		done
		;;
	debian | ubuntu)
		# What "apt-get source" unpacks.
		for folder in /usr/src/linux-*; do
			[ "$(tree_version "$folder")" != "$(fact package-version)" ] || echo "$folder"
		done
		;;
	esac
}

# SUSE and self-built kernels have a whole tree where the headers are.
own_trees() {
	for folder in "$(fact common-headers)" "/usr/src/linux-$release" "/usr/src/linux-$(fact kernel-version)"; do
		[ ! -f "$folder/$(module_folder mlx5_core)/main.c" ] || echo "$folder"
	done
}

proxmox_advice() {
	commit=$(sed -n 's/^git checkout \([0-9a-f]*\)$/\1/p' "/usr/share/doc/"*"-kernel-$release"*/SOURCE 2>/dev/null | head -n 1)
	[ -n "$commit" ] || commit="\$(git log -1 --format=%h --grep='ABI file for $release')"
	echo "Get it with: git clone git://git.proxmox.com/git/pve-kernel.git && cd pve-kernel && git checkout $commit && make submodule ubuntu-kernel.prepared && $install p*-kernel-*/ubuntu-kernel"
}

arch_advice() {
	base=$(cat "/lib/modules/$release/pkgbase" 2>/dev/null) || base=linux
	tag=$(echo "${release%"-${base#linux-}"}" | sed 's/-\([a-z]\)/.\1/')
	echo "As an ordinary user, get it with: pkgctl repo clone --protocol=https --switch=$tag $base && cd $base && makepkg --nobuild --syncdeps && sudo $install src/linux-*/"
}

void_advice() {
	series=$(fact kernel-version)
	base=linux${series%.*}
	echo "As an ordinary user, get it with: git clone https://github.com/void-linux/void-packages && cd void-packages && git checkout \$(xbps-query -p source-revisions $base | cut -d : -f 2) && ./xbps-src binary-bootstrap && ./xbps-src patch $base && sudo $install masterdir*/builddir/$base-${release%_*}"
}

# The sentence that tells the user how to get the source.
source_advice() {
	release=$(fact release)
	install="$name install --kernel $release --source"
	if [ -n "$(fact source-package)" ]; then
		package=$(fact source-package)=$(fact package-version)
		echo "Install $(fact source-package) version $(fact package-version) (apt-get install $package), or fetch it with 'apt-get download $package' and give the file to --source."
		return
	fi
	case $(distribution) in
	ubuntu) echo "With deb-src lines in apt's sources, get it with: cd /usr/src && apt-get source linux-modules-$release=$(fact package-version)" ;;
	rhel) echo "Get it with: dnf download --source --destdir /usr/src $(rpm_source)" ;;
	fedora) echo "Get it with: cd /usr/src && koji download-build --arch=src $(rpm_source)" ;;
	suse) echo "Get it with: zypper install --oldpackage kernel-source=\$(rpm -qf --qf '%{VERSION}-%{RELEASE}' $(readlink -f "$(fact common-headers)")/Makefile)" ;;
	proxmox) proxmox_advice ;;
	arch) arch_advice ;;
	void) void_advice ;;
	*) echo "Give --source, or 'source' in $(fact settings-file), the source package or tree that $release was built from." ;;
	esac
}

headers_package() {
	case $(distribution) in
	proxmox) echo "proxmox-headers-$release" ;;
	rhel | fedora) echo "kernel-devel-uname-r = $release" ;;
	suse) echo "kernel-${release##*-}-devel of version ${release%-*}" ;;
	arch) echo "$(cat "/lib/modules/$release/pkgbase" 2>/dev/null || echo linux)-headers" ;;
	void) echo "linux${release%.*}-headers" ;;
	*) if have dpkg-query; then echo "linux-headers-$release"; else echo "kernel-devel for $release"; fi ;;
	esac
}
