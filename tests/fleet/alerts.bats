#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The alert rules for Prometheus.

load ../lib/helpers

rules=$top/packaging/monitoring/alerts.yml

# Debian 12 has promtool in the server's package, which would start a server if it were installed.
unpack_promtool() {
	cd "$1" || return
	apt-get -qq -o APT::Sandbox::User=root download "$(apt-cache pkgnames promtool | grep -x promtool || echo prometheus)"
	dpkg-deb --fsys-tarfile ./*.deb | tar -x ./usr/bin/promtool
	rm ./*.deb
}

setup_file() {
	promtool=$(cached promtool "$(digest </etc/debian_version)" unpack_promtool)/usr/bin/promtool
	export promtool
}

@test "promtool accepts the rules, and each alert fires for its host alone" {
	"$promtool" check rules --lint-fatal "$rules"
	"$promtool" test rules "$BATS_TEST_DIRNAME/alerts.yml"
}

@test "the rules use only gauges that status has, and the manual lists every alert" {
	gauges=$(grep -oP 'mlx5_backport_\K\w+' "$rules")
	for gauge in $gauges; do
		grep -qF "help[\"$gauge\"]" "$top/scripts/report/prometheus.awk"
	done
	same "$(grep -oP '^\| `\KMlx5\w+' "$top/docs/fleet.md")" "$(grep -oP 'alert: \K\w+' "$rules")"
}
