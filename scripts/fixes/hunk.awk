# SPDX-License-Identifier: GPL-2.0
# Fitting one hunk of an edit to the definition that it names. Hunk H has the lines
# sign[H, 1..hunk_lines[H]] and body[H, ...]. Only tokens decide where it goes; its
# blank lines and comments just say where among the source's own.

# Make the pattern of the hunk's lines, less those with one sign. Line K is then the
# parts from line_first[K] to line_last[K], which is lower if it has none.
function hunk_pattern(h, left_out,    k) {
	start_pattern()
	for (k = 1; k <= hunk_lines[h]; k++) {
		line_first[k] = parts + 1
		if (sign[h, k] != left_out)
			add_to_pattern(body[h, k])
		line_last[k] = parts
	}
}

# Is the code as the hunk would leave it?
function hunk_applied(h) {
	if (!open_subject(h))
		return 0
	hunk_pattern(h, "-")
	return count_matches(1)
}

function spelled(text,    out, name) {
	while (match(text, /\$[a-z_]+[0-9]?/)) {
		name = substr(text, RSTART, RLENGTH)
		out = out substr(text, 1, RSTART - 1)
		text = substr(text, RSTART + RLENGTH)
		if (!choice_of(name, chosen_spellings))
			die(site " adds " name " before anything has matched it")
		out = out spelling[site, name, choice_of(name, chosen_spellings)]
	}
	return out text
}

function trimmed(text) {
	gsub(/^[ \t]+|[ \t\n]+$/, "", text)
	return text
}

function tabs(text) {
	match(text, /^\t*/)
	return RLENGTH
}

# The added lines from K to END, moved right by some tabs, or left.
function added(h, k, end, shift,    out, text, i) {
	for (; k <= end; k++) {
		if (sign[h, k] != "+")
			continue
		text = spelled(body[h, k])
		for (i = 0; i < shift && text !~ /^(#|$)/; i++)
			text = "\t" text
		for (i = 0; i > shift; i--)
			sub(/^\t/, "", text)
		out = out text "\n"
	}
	return out
}

# Where a change that follows token I starts: at the next line, unless this one goes on.
function after_token(i,    end) {
	end = line_end(def_text, to[i])
	if (i < tokens && from[i + 1] < end || ends_in_comment(substr(def_text, to[i], end - to[i])))
		return to[i]
	return end
}

# Where a change that ends before token I ends: at its line, if that starts with it.
function before_token(i,    start) {
	start = line_start(def_text, from[i])
	return trimmed(substr(def_text, start, from[i] - start)) == "" ? start : from[i]
}

function starts_line(at) {
	return at == 1 || substr(def_text, at - 1, 1) == "\n"
}

# Move a place down past the blank lines and comments that the hunk has from line K on
# with that sign, as far as the source has the same.
function past_blanks(h, k, wanted_sign, at) {
	for (; sign[h, k] == wanted_sign && line_last[k] < line_first[k] && starts_line(at); k++)
		if (trimmed(line_at(def_text, at)) == trimmed(body[h, k]))
			at = line_end(def_text, at)
	return at
}

# The same, upwards from line K.
function above_blanks(h, k, wanted_sign, at,    above) {
	for (; sign[h, k] == wanted_sign && line_last[k] < line_first[k] && at > 1 && starts_line(at); k--)
		if (trimmed(line_at(def_text, above = line_start(def_text, at - 1))) == trimmed(body[h, k]))
			at = above
	return at
}

# The comment on top of a statement stays with it.
function above_comment(i, at,    above) {
	while (i > 1 && starts_line(at) && (above = line_start(def_text, at - 1)) >= to[i - 1] &&
	       trimmed(line_at(def_text, above)) != "")
		at = above
	return at
}

# How much deeper than the hunk's line K the source has its first token.
function depth_beyond(h, k,    at) {
	at = before_token(first[line_first[k]])
	return starts_line(at) ? tabs(line_at(def_text, at)) - tabs(body[h, k]) : 0
}

# The nearest line from K on, in one direction, that has tokens; or 0.
function code_line(h, k, step) {
	for (; k >= 1 && k <= hunk_lines[h]; k += step)
		if (line_first[k] <= line_last[k])
			return k
	return 0
}

# Does the statement that ends at token I always jump away?
function jumps(i) {
	if (token[i] != ";")
		return 0
	while (--i > 1 && token[i - 1] !~ /^[;{}:]$/)
		;
	return token[i] ~ /^(return|goto|break|continue)$/
}

# Set cut_from, cut_to and shift for the run of changed lines from K to END. Sets
# unreachable if that would put them after a jump which the hunk does not show.
function place_change(h, k, end,    top, bottom, removes) {
	top = code_line(h, k, 1)
	if (top && top <= end) {
		bottom = code_line(h, end, -1)
		cut_from = above_blanks(h, top - 1, "-", before_token(first[line_first[top]]))
		cut_to = past_blanks(h, bottom + 1, "-", after_token(last[line_last[bottom]]))
		shift = depth_beyond(h, top)
	} else if ((bottom = code_line(h, k, -1)) && !is_gap(line_last[bottom])) {
		cut_from = past_blanks(h, bottom + 1, " ", after_token(last[line_last[bottom]]))
		cut_to = past_blanks(h, k, "-", cut_from)
		shift = depth_beyond(h, bottom)
	} else {
		unreachable += jumps(first[line_first[top]] - 1)
		cut_to = before_token(first[line_first[top]])
		if (token[first[line_first[top]]] != "}")
			cut_to = above_comment(first[line_first[top]], cut_to)
		for (removes = k - 1; sign[h, removes + 1] == "-"; removes++)
			;
		cut_from = above_blanks(h, removes, "-", cut_to)
		shift = depth_beyond(h, top)
	}
}

# The current definition, with the changes of the hunk that has just matched it.
function changed(h,    out, done, k, end, indent) {
	done = 1
	for (k = 1; k <= hunk_lines[h]; k++) {
		if (sign[h, k] == " ")
			continue
		for (end = k; end < hunk_lines[h] && sign[h, end + 1] != " "; end++)
			;
		place_change(h, k, end)
		out = out substr(def_text, done, cut_from - done)
		if (out !~ /(^|\n)$/)
			sub(/[ \t]*$/, "\n", out)
		out = out added(h, k, end, shift)
		done = cut_to
		if (!starts_line(done)) {
			indent = line_at(def_text, line_start(def_text, done))
			out = out substr(indent, 1, tabs(indent))
			while (substr(def_text, done, 1) ~ /[ \t]/)
				done++
		}
		k = end
	}
	return out substr(def_text, done)
}

function unknown_form() {
	trouble = def_name " in " def_file " has a form that we do not know"
	return 0
}

# Is some of a text under an #if that starts before it?
function leaves_condition(text,    lines, n, i, open) {
	n = split(text, lines, /\n[ \t]*#[ \t]*/)
	for (i = 2; i <= n; i++)
		if ((open += (lines[i] ~ /^if/) - (lines[i] ~ /^endif/)) < 0 || !open && lines[i] ~ /^el/)
			return 1
	return 0
}

# The last of NAME|NAME that is defined needs a new definition. Open the first of them
# that is no later in the same file, and is compiled whenever that one is.
function open_neighbour(names,    list, n, i, path, start) {
	for (i = n = split(names, list, "|"); i && !open_definition("function", list[i]); i--)
		;
	path = def_file
	start = def_start
	for (i = 1; i <= n; i++)
		if (open_definition("function", list[i]) && def_file == path && def_start <= start &&
		    !leaves_condition(substr(content[path], def_start, start - def_start)))
			return 1
	return 0
}

# Open the definition that a hunk changes, or the one that it adds.
function open_subject(h) {
	if (hunk_above[h] == "")
		return open_definition(hunk_kind[h], hunk_names[h])
	return open_neighbour(hunk_above[h]) && open_definition(hunk_kind[h], hunk_names[h], def_file)
}

# Apply a hunk, or set trouble and return 0.
function apply_hunk(h,    count) {
	if (hunk_above[h] != "") {
		if (open_subject(h) || open_definition("macro", hunk_names[h])) {
			trouble = def_file " has its own " def_name
			return 0
		}
		if (!open_neighbour(hunk_above[h]))
			return 0
		add_namer(hunk_names[h], def_file)
		replace_definition(added(h, 1, hunk_lines[h], 0) "\n" def_text)
		return 1
	}
	if (!open_definition(hunk_kind[h], hunk_names[h]))
		return 0
	hunk_pattern(h, "+")
	if (!(count = count_matches(2)))
		return unknown_form()
	if (count > 1) {
		trouble = def_name " in " def_file " has the code to change more than once"
		return 0
	}
	unreachable = 0
	result_text = changed(h)
	if (unreachable)
		return unknown_form()
	replace_definition(result_text)
	return 1
}
