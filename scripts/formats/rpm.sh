# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A dnf repository. deb.sh says what a format defines.

need_repository_tools() {
	need rpmbuild 'rpm-build (on Debian, rpm)' 'make an rpm'
	need createrepo_c 'createrepo_c (on Debian, createrepo-c)' 'index a repository'
	[ -z "$(fact request/gpg-key)" ] || need rpmsign 'rpm-sign (on Debian, rpm)' 'sign an rpm'
}

query_rpm() { rpm -qp --nosignature -D "_dbpath $work/database" --qf "$1" "$2"; }

package_name() { query_rpm '%{NAME}' "$1"; }

package_version() { query_rpm '%{VERSION}-%{RELEASE}' "$1"; }

finish_packages() {
	! has_fact signer ||
		rpmsign -D "__gpg $(command -v gpg)" --key-id "$(fact signer)" --addsign "$1"/*.rpm >"$work/sign.log" 2>&1 8<&- ||
		{ cat "$work/sign.log" >&2 && return 1; }
}

make_follow_packages() {
	revision=$1 folder=$2
	shift 2
	modules=$(for each; do modules_package "$each"; done | joined ', ')
	newest=$(printf '%s\n' "$@" | sort_releases | tail -n 1)
	# To rpm, a release with two hyphens is no version.
	case $newest in *-*-*) hold=0 ;; *) hold=1 ;; esac
	sed "s/@VERSION@/$revision/; s/@MODULES@/$modules/; s/@NEWEST@/$newest/; s/@HOLD@/$hold/" \
		"$top/packaging/follow/follow.spec" >"$work/follow.spec"
	cp "$top/packaging/follow/late" "$work"
	rpmbuild -bb -D "_topdir $work/rpm" -D "_sourcedir $work" -D "_tmppath $work" -D "_dbpath $work/database" "$work/follow.spec" &&
		mv "$work"/rpm/RPMS/*/*.rpm "$folder"
}

index_file() { echo "$out/repodata/repomd.xml"; }

# repodata is a link, so that repomd.xml and its signature change together. The lists of the
# index before stay for a host that has only just read that one.
publish_index() {
	new_index=$out/indexes/$2.$(date +%s%N)
	(cd "$out" && while read -r build; do printf '%s\n' "$build"/*.rpm; done) <"$1" >"$work/packages"
	mkdir -p "$work/index.d" "$out/indexes"
	createrepo_c --quiet --no-database --general-compress-type gz --pkglist "$work/packages" --content "$2" \
		--update --update-md-path "$out" --outputdir "$work/index.d" "$out" >"$work/index.log" 2>&1 ||
		refuse "createrepo_c cannot index $out: $(tail -n 1 "$work/index.log"). Mend that, and run this again."
	repomd=$work/index.d/repodata/repomd.xml
	! has_fact signer || run_gpg --local-user "$(fact signer)" --digest-algo SHA512 --armor --detach-sign "$repomd"
	[ ! -f "$(index_file)" ] || sed -n 's|.*<location href="repodata/\([^"/]*\)".*|\1|p' "$(index_file)" | while read -r list; do
		cp "$out/repodata/$list" "${repomd%/*}"
	done
	{ cp -R "${repomd%/*}" "$new_index" && ln -sfn "indexes/${new_index##*/}" "$out/.repodata" && sync -f "$out" &&
		mv -T "$out/.repodata" "$out/repodata"; } || refuse "cannot write the index in $out. Free some space, and run this again."
	find "$out/indexes" -mindepth 1 -maxdepth 1 ! -name "${new_index##*/}" -exec rm -rf {} +
}

host_lines() {
	# Unlike apt, dnf cannot read file:/PATH.
	case $1 in file:/[!/]*) set -- "file://${1#file:}" ;; esac
	trust='gpgcheck=0'
	! has_fact signer || trust="gpgcheck=1 repo_gpgcheck=1 $(shell_word "gpgkey=$1/$name.asc")"
	printf '%s\n' "printf '%s\\n' '[$name]' name=$name $(shell_word "baseurl=$1") $trust metadata_expire=1h skip_if_unavailable=1 >/etc/yum.repos.d/$name.repo"
	echo "dnf install $follow"
}
