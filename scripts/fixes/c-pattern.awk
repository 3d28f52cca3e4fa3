# SPDX-License-Identifier: GPL-2.0
# Matching a pattern against the current definition of c-code.awk. A pattern is C, with
#   ...			any statements or, within a statement, any tokens; brackets pair up in it
#   ... when != ERE	the same, with no token that the ERE matches whole
#   $name		one of the name's spellings, and the same one each time
#
# part[1..parts] is the pattern. After a match, first[P] and last[P] are the tokens that
# its part P began and ended on.

function start_pattern() {
	parts = in_comment = 0
}

function add_to_pattern(line,    rest) {
	for (rest = skip_blanks(line); rest != ""; rest = skip_blanks(substr(rest, RLENGTH + 1))) {
		if (!match(rest, /^\.\.\. when != [^ \t]+/))
			match(rest, TOKEN)
		part[++parts] = substr(rest, 1, RLENGTH)
	}
}

function is_gap(p) {
	return substr(part[p], 1, 3) == "..."
}

# Names that differ only in a last digit are spelled in step with each other.
function group_of(name) {
	sub(/[0-9]$/, "", name)
	return name
}

# The choices of spelling are one string, so that they can be passed and taken back.
function choice_of(name, choices,    at) {
	at = index(choices, " " group_of(name) "=")
	return at ? substr(choices, at + length(group_of(name)) + 2) + 0 : 0
}

function match_spelling(p, i, choices,    name, chosen, k, words, n, j) {
	name = part[p]
	if (!((site, name) in spellings))
		die(site " has no Spelling for " name)
	chosen = choice_of(name, choices)
	for (k = 1; k <= spellings[site, name]; k++) {
		if (chosen && k != chosen)
			continue
		n = split(spelling_tokens[site, name, k], words, " ")
		for (j = 1; j <= n && i + j - 1 <= tokens && token[i + j - 1] == words[j] "" && !optional[i + j - 1]; j++)
			;
		if (j > n) {
			ended_on[p] = i + n - 1
			match_from(p + 1, i + n, chosen ? choices : choices " " group_of(name) "=" k)
		}
	}
}

function match_gap(p, i, choices,    banned, before, statements, start, end) {
	banned = part[p] == "..." ? "" : "^(" substr(part[p], 13) ")$"
	for (before = p - 1; before && is_gap(before); before--)
		;
	statements = part[before] ~ /^[;{}:]$/
	for (start = i; matches < enough; ) {
		if (!statements || i == start || token[i - 1] ~ /^[;{}:]$/ || token[i] ~ /^[])}]$/ || directive[i - 1]) {
			ended_on[p] = i - 1
			match_from(p + 1, i, choices)
		}
		if (i > tokens || !directive[i] && token[i] ~ /^[])}]$/ || !statements && token[i] == ";")
			return
		for (end = mate[i] ? mate[i] : i; i <= end; i++)
			if (banned != "" && token[i] ~ banned)
				return
	}
}

function match_from(p, i, choices) {
	for (; p <= parts; p++) {
		began_on[p] = ended_on[p] = i
		if (is_gap(p))
			return match_gap(p, i, choices)
		if (part[p] ~ /^\$/)
			return match_spelling(p, i, choices)
		if (i > tokens || token[i] != part[p] "" || optional[i])
			return
		i++
	}
	if (whole_body && i <= tokens || matches++)
		return
	for (p = 1; p <= parts; p++) {
		first[p] = began_on[p]
		last[p] = ended_on[p]
	}
	found_choices = choices
}

# How many ways the pattern matches, counting up to a limit. One way keeps its choices
# in chosen_spellings. With body set, only the definition's whole body will do.
function count_matches(limit, body,    i) {
	enough = limit
	whole_body = body
	matches = 0
	for (i = 1; i <= tokens && matches < enough; i++) {
		# A statement under an if does not stand for itself, nor a member for a variable.
		if ((token[i] == part[1] "" || part[1] ~ /^\$/) && !guarded[i] && token[i - 1] !~ /^(\.|->)$/ &&
		    (!body || mate[i] == tokens))
			match_from(1, i, chosen_spellings)
	}
	if (matches == 1)
		chosen_spellings = found_choices
	return matches
}

# Does the definition call nothing but these, the language's own words, and the log?
function calls_only(allowed,    i) {
	allowed = " " allowed " if for while switch return sizeof typeof likely unlikely ARRAY_SIZE "
	gsub(/[ \t\n]+/, " ", allowed)
	for (i = 1; i < tokens && mate[i] != tokens; i++)
		;
	for (; i < tokens; i++) {
		# A macro needs no brackets to stand for a statement.
		if ((token[i + 1] == "(" && token[i] ~ /^[A-Za-z_]/ || token[i] ~ /^[A-Z][A-Z0-9_]*$/ && token[i - 1] ~ /^[;{}]$/) &&
		    !index(allowed, " " token[i] " ") &&
		    token[i] !~ /^(printk|pr_[a-z]+|(dev|netdev|ipoib|mlx5_core|mlx5_ib)_(dbg|info|warn|err))$/)
			return 0
	}
	return 1
}

# Is the pattern, which has only plain tokens, in no file of the scope? Comments count too.
function nowhere(    paths, n, p, expression, text) {
	for (p = 1; p <= parts; p++) {
		text = part[p]
		gsub(/[^A-Za-z0-9_]/, "[&]", text)
		expression = expression (p > 1 ? "[ \t\n]*" : "") text
	}
	for (n = files_naming(part[1], paths); n > 0; n--)
		if (file_text(paths[n]) ~ expression)
			return unknown_use(part[1], paths[n])
	return 1
}

function unknown_use(name, path) {
	trouble = path " has a use of " name " that we do not know"
	return 0
}

# Is the current function named in just one indented line? Comments count too.
function has_one_caller(    paths, n, pieces, uses) {
	for (n = files_naming(def_name, paths); n > 0; n--)
		if ((uses += split(file_text(paths[n]), pieces, "\n\t([^\n]*[^A-Za-z0-9_\n])?" def_name "[^A-Za-z0-9_]") - 1) > 1)
			return unknown_use(def_name, paths[n])
	return 1
}
