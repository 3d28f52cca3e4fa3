# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For machine.bash: signed repositories of the real drivers, and a host that has no compiler.

# build_sites FORMAT FOLDER: in a chroot, "early" for the old kernel, and "site" for both.
build_sites() {
	local format=$1 changes=$2/host name
	shift
	say "making a repository of $format packages for $old and $new"
	mkdir -p "$changes/share/added"
	for name in $old_kernel $new_kernel; do
		copy_tree "$name" "$1/source"
		source_package "$name" "$1/source" "$changes/share/$name.deb"
		echo "source.$(kernel_fact "$name" release) = $name.deb" >>"$changes/share/settings"
		rm -r "$1/source"
	done
	[ "$format" != deb ] || cp "$(our_packages deb "$version")"/mlx5-backport-selftest_*.deb "$changes/share/added"
	"$top/tests/lib/enter" --network "$root" "$changes" env GNUPGHOME=/share/gnupg MLX5_BACKPORT_SETTINGS=/share/settings sh -ec '
		cd /share/added
		apt-get -qq update
		apt-get -qq -y --no-install-recommends install apt-utils createrepo-c gpg gpg-agent rpm >/dev/null
		options="--out /share/site --url file:/srv/site --gpg-key site --format $2"
		if [ $2 = deb ]; then
			apt-get -qq download ethtool $(dpkg-deb -f *selftest* Depends | grep -o "librdmacm[^ ]*" | sed "s/$/*/") 2>/dev/null
			rm -f *-dev_* *-dbg_*
			options="$options $(printf -- "--add %s " *.deb)"
		fi
		mkdir -m 700 $GNUPGHOME
		trap "gpgconf --kill all" EXIT
		gpg -q --batch --passphrase "" --quick-generate-key site
		mlx5-backport repo $options --kernel $0 >/tmp/said
		sed -n "s/^    //p" /tmp/said >/share/subscribe
		cp -a /share/site /share/early
		mlx5-backport repo $options --kernel $1
		find /share/site /share/early -name "*-dbg_*" -delete -o -name "*-debuginfo-*" -delete' "$old" "$new" "$format"
	mv "$changes"/share/{site,early,subscribe} "$1"
	rm -rf --one-file-system "$changes"
}

# prepare_sites FORMAT
prepare_sites() {
	local key sites
	prepare_disk
	[ "$new_image" != /lab/image.deb ] || make_image_package
	key=$({ echo "$root" && compiled_from && contents scripts/repo scripts/formats scripts/host scripts/reload scripts/build/pack \
		packaging/modules packaging/follow packaging/boot && declare -f build_sites; } | digest)
	sites=$(cached "fleet/sites/$SUITE-$1" "$key" build_sites "$1")
	cp -R "$sites"/{site,early,subscribe} "$disks/files"
}

bare() {
	[ -f "$disks/bare.qcow2" ] || boot base bare <<-'END'
		rm -rf /usr/bin/*gcc* /usr/bin/make /usr/sbin/dkms /usr/src/* /etc/kernel/*/dkms
		echo 'APT::Get::Assume-Yes true; APT::Sandbox::User root; Dpkg::Use-Pty 0;' >/etc/apt/apt.conf.d/yes
		cp -R /lab/early /srv/site
	END
}
