# SPDX-License-Identifier: GPL-2.0
# Find the place of each hunk in a part from find-diffs.awk. git apply and patch take
# the nearest match, even in another function, so they get each file as one hunk.
# Prints "no" or "twice" and the reason, or "exact" or "moved" and the lines gained.
#   direction		forward, or backward to undo the part
#   DIFF_TREE, DIFF_OUT	the tree to read, and the diff to write

BEGIN {
	GOES = direction == "forward" ? "-" : "+"
	COMES = direction == "forward" ? "+" : "-"
	NO_NEWLINE = "\n\\ No newline at end of file"
	out = ENVIRON["DIFF_OUT"]
	fit = "exact"
}

function misfit(why) {
	print "no " why
	failed = 1
	exit
}

function unsure(why) {
	if (doubt == "")
		doubt = why
	return -1
}

# Only a read in one piece shows whether the last line has its line break.
function read_source(    file, piece, whole, status, pieces) {
	file = ENVIRON["DIFF_TREE"] "/" path
	RS = "\001"
	while ((status = (getline piece <file)) > 0)
		whole = whole (pieces++ ? RS : "") piece
	RS = "\n"
	close(file)
	lines = split(whole, source, "\n")
	if (lines && source[lines] == "")
		lines--
	else if (lines)
		source[lines] = source[lines] NO_NEWLINE
	return status == 0
}

# Rule 1 is git's default and that of diff -p. Rule 2 is git's for C, which the kernel's
# .gitattributes selects, and passes over labels.
function is_heading(rule, candidate) {
	if (rule == 1)
		return candidate ~ /^[A-Za-z_$]/
	return candidate ~ /^[A-Za-z_]/ && candidate !~ /^[A-Za-z_][A-Za-z_0-9]*:[ \t]*($|\/[\/*])/
}

function index_source(    i, key, last_1, last_2) {
	split("", count)
	split("", latest)
	for (i = 1; i <= lines; i++) {
		key = source[i] ""
		count[key]++
		earlier[i] = latest[key]
		latest[key] = i
		above_1[i] = last_1
		above_2[i] = last_2
		if (is_heading(1, key)) {
			last_1 = i
			if (is_heading(2, key))
				last_2 = i
		}
	}
}

# A heading comes from the file before the patch. Going backward, earlier hunks may
# have replaced that line, so "carried" has what they had.
function heading_at(rule, at,    above) {
	above = rule == 1 ? above_1[at] : above_2[at]
	if (at >= free && above < free)
		return carried[rule]
	return above ? source[above] : ""
}

function trimmed(string) {
	sub(/[ \t]+$/, "", string)
	return string
}

# git cuts a heading at 80 bytes, and diff -p at 40.
function gives_heading(full, wanted) {
	full = substr(full, 1, 200)
	gsub(/\t/, " ", full)
	return trimmed(substr(full, 1, 40)) == wanted || length(wanted) >= 40 && index(full, wanted) == 1
}

function matches(h, at,    i) {
	if (at < 1 || at + size[h] - 1 > lines)
		return 0
	for (i = first[h]; i < first[h + 1]; i++) {
		effort++
		if (kind[i] != COMES && source[at++] != text[i])
			return 0
	}
	return 1
}

function belongs(h, at) {
	if (!matches(h, at))
		return 0
	elsewhere = 1
	return heading[h] == "" || gives_heading(heading_at(1, at), heading[h]) || gives_heading(heading_at(2, at), heading[h])
}

# The line at which the hunk belongs, 0 for none or -1 for more. Its rarest line gives the candidates.
function search(h, hunk,    i, offset, rarest, rarest_offset, found) {
	for (i = first[h]; i < first[h + 1]; i++) {
		if (kind[i] == COMES)
			continue
		if (!(text[i] in count))
			return 0
		if (!rarest || count[text[i]] < count[text[rarest]]) {
			rarest = i
			rarest_offset = offset
		}
		offset++
	}
	for (i = latest[text[rarest]]; i; i = earlier[i]) {
		if (++effort > 100 * (lines + total))
			return unsure(hunk " is among lines that repeat too often to tell where it belongs")
		if (!belongs(h, i - rarest_offset))
			continue
		if (found)
			return unsure(hunk " fits at both line " (i - rarest_offset) " and line " found "; give it more context" \
				(heading[h] == "" ? ", or a heading with 'diff -p'" : ""))
		found = i - rarest_offset
	}
	return found
}

function locate(h, expected,    hunk, i, leading, trailing, at) {
	hunk = "the hunk for line " stated[h] " of " path
	for (i = first[h]; i < first[h + 1] && kind[i] == " "; i++)
		leading++
	for (i = first[h + 1] - 1; i >= first[h] && kind[i] == " "; i--)
		trailing++
	elsewhere = 0
	if (!size[h])
		return lines ? misfit(path " is there already, with other contents") : 1
	# Context is short only at an end of the file, and a bare removal has only its line number.
	if (leading && !trailing)
		at = lines - size[h] + 1
	else if (stated[h] == 1 && leading < trailing || !leading && !trailing && !adds[h])
		at = expected
	else if (heading[h] != "" && belongs(h, expected))
		return expected
	else if ((at = search(h, hunk)) < 0)
		return at
	if (!belongs(h, at))
		misfit(hunk (elsewhere ? " fits only outside '" heading[h] "'" : " does not apply without fuzz"))
	if (at < free)
		misfit(hunk " fits only before the end of the hunk above it")
	return at
}

function place_hunks(    h, i, rule, shift) {
	free = 1
	carried[1] = carried[2] = ""
	for (h = 1; h <= hunks; h++) {
		place[h] = locate(h, stated[h] + shift)
		if (place[h] < 0)
			continue
		shift = place[h] - stated[h]
		if (shift && size[h])
			fit = "moved"
		for (rule = 1; rule <= 2; rule++) {
			carried[rule] = heading_at(rule, place[h])
			for (i = first[h]; i < first[h + 1]; i++)
				if (kind[i] != "+" && is_heading(rule, text[i]))
					carried[rule] = text[i]
		}
		free = place[h] + size[h]
	}
}

function write_file(existed, remains,    h, i, at) {
	print "diff --git a/" path " b/" path >out
	if (!existed)
		print "new file mode 100644" (hunks ? "" : "\nindex 0000000..e69de29") >out
	if (!remains)
		print "deleted file mode 100644" (hunks ? "" : "\nindex e69de29..0000000") >out
	if (!hunks)
		return
	print "--- " (existed ? "a/" path : "/dev/null") >out
	print "+++ " (remains ? "b/" path : "/dev/null") >out
	print "@@ -" (lines > 0) "," lines " +" (lines + gain > 0) "," (lines + gain) " @@" >out
	at = 1
	for (h = 1; h <= hunks; h++) {
		while (at < place[h])
			print " " source[at++] >out
		for (i = first[h]; i < first[h + 1]; i++)
			print (kind[i] == " " ? " " : kind[i] == GOES ? "-" : "+") text[i] >out
		at += size[h]
	}
	while (at <= lines)
		print " " source[at++] >out
}

function finish_file(    exists) {
	first[hunks + 1] = total + 1
	exists = read_source()
	if (!exists && !creates && (size[1] || !hunks))
		misfit("this source has no " path)
	if (exists && creates)
		misfit(path " is there already, with other contents")
	index_source()
	place_hunks()
	if (deletes && lines + gain)
		misfit(path " has more in it than the patch deletes")
	if (doubt == "")
		write_file(exists, !deletes)
	total_gain += gain
}

/^file / {
	split($0, word, " ")
	if (path != "")
		finish_file()
	path = word[2]
	creates = word[direction == "forward" ? 3 : 4] + 0
	deletes = word[direction == "forward" ? 4 : 3] + 0
	hunks = total = gain = effort = 0
	next
}

/^@@/ {
	first[++hunks] = total + 1
	stated[hunks] = substr(direction == "forward" ? $2 : $3, 2) + 0
	size[hunks] = adds[hunks] = 0
	sub(/^@@[^@]*@@ ?/, "")
	gsub(/\t/, " ")
	heading[hunks] = trimmed($0)
	next
}

/^\\/ {
	text[total] = text[total] NO_NEWLINE
	next
}

{
	kind[++total] = substr($0, 1, 1)
	text[total] = substr($0, 2)
	size[hunks] += kind[total] != COMES
	adds[hunks] += kind[total] == COMES
	gain += (kind[total] == COMES) - (kind[total] == GOES)
}

END {
	if (failed)
		exit
	finish_file()
	print (doubt == "" ? fit " " total_gain : "twice " doubt)
}
