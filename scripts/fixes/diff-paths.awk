# SPDX-License-Identifier: GPL-2.0
# Which file of the kernel a diff's header means, whatever its leading folders.

BEGIN { npaths = split(ENVIRON["DIFF_PATHS"], paths, " ") }

# The path in a header line, if it is at or under one of DIFF_PATHS.
function our_path(text,    dated, i, at, path) {
	dated = sub(/\t.*/, "", text)
	for (i = 1; i <= npaths; i++) {
		at = index(text, paths[i])
		if (!at || substr(text, at - 1, 1) !~ /[\/ "]/)
			continue
		path = substr(text, at)
		sub(dated ? "\".*" : "[ \"].*", "", path)
		if (path != paths[i] && index(path, paths[i] "/") != 1)
			continue
		if (path ~ /^[A-Za-z0-9_.\/+~-]+$/ && path !~ /\/\.?\.?(\/|$)/)
			return path
	}
	return ""
}

function in_tree(path,    ignored, status) {
	path = ENVIRON["DIFF_TREE"] "/" path
	status = getline ignored <path
	close(path)
	return status >= 0
}

# One of the two may be a copy, such as FILE.orig or FILE.new.
function changed_path(old_header, new_header,    old, new) {
	old = our_path(old_header)
	new = our_path(new_header)
	if (old == "" || new == "" || old == new)
		return new == "" ? old : new
	return !in_tree(new) && (in_tree(old) || index(new, old) == 1) ? old : new
}

function header_name(header) {
	header = substr(header, 5)
	sub(/\t.*/, "", header)
	return header
}

# diff -N dates a missing file at the epoch, in local time.
function names_nothing(header) {
	return header ~ /^... \/dev\/null([ \t]|$)/ ||
		header ~ /[ \t](1970-01-01|1969-12-31|(Jan +0?1|Dec 31) [0-9:]+ 19(70|69)|\(nonexistent\))( |$)/
}

function is_never_built(path) {
	return path ~ /(^|\/)(MAINTAINERS|CREDITS|\.[^.\/][^\/]*)$/ || path ~ /(^|\/)tools\/testing\// ||
		path ~ /(^|\/)Documentation\// && path !~ /\.[ch]$/
}

function is_leftover(path) {
	return path ~ /^(\.|modules\.|Module\.symvers$)|(\.(o|ko|a|mod|mod\.c|orig|rej)|~)$/
}
