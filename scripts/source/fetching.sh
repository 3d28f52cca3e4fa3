# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Fetching source, for the command, "make install" and the unit. The pipeline
# fetch.kernel comes first.

# Is there no source that the operator named, or that needs no build to prove?
lacks_source() {
	staged=0
	try_pipeline fetch.present 2>/dev/null || staged=$?
	case $staged in
	0) [ "$(fact proof)" = none ] && [ "$(fact source-origin)" != settings ] ;;
	1) ;;
	# The install will report a slip in the settings.
	*) ! grep -qs ^settings "$facts/candidates" ;;
	esac
}

# Fetch the source and keep it, where every later build finds it.
fetch_and_keep() {
	try_pipeline fetch.download || return
	request source "$(fact fetched)"
	try_pipeline fetch.keep
}
