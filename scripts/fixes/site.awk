# SPDX-License-Identifier: GPL-2.0
# Reading the .edit file of a site, and judging the code there. docs/writing-fixes.md has
# the format. The variable "site" is the path of the file that is being read or judged.

# Take "[KIND] NAME|NAME" off the start of the global "text", into subject_kind and subject.
function take_subject(    names, i) {
	subject_kind = "function"
	if (match(text, /^(struct|enum|prototype|macro|event) /)) {
		subject_kind = substr(text, 1, RLENGTH - 1)
		text = substr(text, RLENGTH + 1)
	}
	if (!match(text, /^[A-Za-z_][A-Za-z0-9_|]*( |$)/))
		die(site ", line " FNR ": the name of a definition is missing")
	subject = trimmed(substr(text, 1, RLENGTH))
	text = substr(text, RLENGTH + 1)
	for (i = split(subject, names, "|"); i; i--)
		if (names[i] != "nothing")
			wanted[names[i]] = 1
}

function read_clause(key, starts_claim) {
	if (starts_claim)
		claim_first[site, key, ++claims[site, key]] = clauses + 1
	claim_last[site, key, claims[site, key]] = ++clauses
	take_subject()
	if (!match(text, /^(has one caller|has|is|calls only)( |$)/))
		die(site ", line " FNR ": expected 'has', 'is' or 'calls only' after " subject)
	clause_kind[clauses] = subject_kind
	clause_names[clauses] = subject
	clause_text[clauses] = substr(text, RLENGTH + 1)
	clause_verb[clauses] = trimmed(substr(text, 1, RLENGTH))
	if (subject != "nothing")
		return
	if (starts_claim)
		die(site ", line " FNR ": what is not found proves nothing, so start with code that must be there")
	match(clause_text[clauses], /^[A-Za-z0-9_]*/)
	wanted[substr(clause_text[clauses], 1, RLENGTH)] = 1
}

function read_spelling(    name, forms, k, p) {
	name = substr(text, 1, index(text, " = ") - 1)
	spellings[site, name] = split(substr(text, length(name) + 4), forms, / \| /)
	for (k = 1; k <= spellings[site, name]; k++) {
		spelling[site, name, k] = forms[k]
		start_pattern()
		add_to_pattern(forms[k])
		for (p = 1; p <= parts; p++)
			spelling_tokens[site, name, k] = spelling_tokens[site, name, k] " " part[p]
	}
}

function read_hunk_head(    is_new) {
	if (!first_hunk[site])
		first_hunk[site] = hunks + 1
	last_hunk[site] = ++hunks
	is_alternative[hunks] = sub(/^or /, "", text)
	is_new = sub(/^new /, "", text)
	take_subject()
	hunk_kind[hunks] = subject_kind
	hunk_names[hunks] = subject
	if (is_new && sub(/^above /, "", text)) {
		take_subject()
		hunk_above[hunks] = subject
	}
	if (text != "" || is_new && hunk_above[hunks] == "")
		die(site ", line " FNR ": expected '@@ [or] NAME' or '@@ new NAME above NAME'")
}

# Read one of the lines that follow the message.
function read_edit_line(line) {
	text = line
	if (sub(/^@@ /, "", text)) {
		read_hunk_head()
	} else if (first_hunk[site] && line ~ /^([-+ ]|$)/) {
		sign[hunks, ++hunk_lines[hunks]] = line == "" ? " " : substr(line, 1, 1)
		body[hunks, hunk_lines[hunks]] = substr(line, 2)
	} else if (sub(/^Module: /, "", text)) {
		site_module[site] = text
	} else if (sub(/^Reads: /, "", text)) {
		site_reads[site] = text
	} else if (sub(/^Spelling: /, "", text)) {
		read_spelling()
	} else if (sub(/^(Requires|Fixed|Absent): /, "", text)) {
		read_clause(claim_key = substr(line, 1, index(line, ":") - 1), 1)
	} else if (sub(/^ and /, "", text)) {
		read_clause(claim_key, 0)
	} else if (line ~ /^\t/ && !first_hunk[site]) {
		clause_text[clauses] = clause_text[clauses] " " line
	} else if (line !~ /^(#|$)/) {
		die(site ", line " FNR ": this is neither a key nor a line of a hunk")
	}
}

function clause_holds(c) {
	if (clause_names[c] != "nothing" && !open_definition(clause_kind[c], clause_names[c]))
		return 0
	if (clause_verb[c] == "calls only")
		return calls_only(clause_text[c]) || unknown_form()
	if (clause_verb[c] == "has one caller")
		return has_one_caller()
	start_pattern()
	add_to_pattern(clause_text[c])
	if (clause_names[c] == "nothing")
		return nowhere()
	return count_matches(1, clause_verb[c] == "is") || unknown_form()
}

# Do all the clauses of one of the site's claims with that key hold?
function shown(key,    n, c) {
	for (n = 1; n <= claims[site, key]; n++) {
		chosen_spellings = ""
		for (c = claim_first[site, key, n]; c <= claim_last[site, key, n] && clause_holds(c); c++)
			;
		if (c > claim_last[site, key, n])
			return 1
	}
	return 0
}

# Try each hunk, or else its alternatives: to apply it, or to see it applied. A failure
# is put down to the first of them whose definition is there.
function each_hunk(applying,    h, fits, why) {
	for (h = first_hunk[site]; h <= last_hunk[site]; h++) {
		if (!is_alternative[h]) {
			fits = 0
			why = ""
		}
		if (!fits && !(fits = applying ? apply_hunk(h) : hunk_applied(h)) &&
		    (why == "" || why ~ /^there is no / && trouble !~ /^there is no /))
			why = trouble
		if (!fits && (h == last_hunk[site] || !is_alternative[h + 1])) {
			trouble = why
			return 0
		}
	}
	return 1
}

function edit_is_there() {
	chosen_spellings = ""
	return each_hunk(0)
}

# The state of the site, with the reason in trouble if that is a conflict. Where it is
# needed the code has been changed, and before_site[] has the files as they were.
function judge_site() {
	current = ""
	if (edit_is_there() || shown("Fixed"))
		return "present"
	if (shown("Absent"))
		return "not-applicable"
	chosen_spellings = ""
	if (claims[site, "Requires"] && !shown("Requires") || !each_hunk(1))
		return "conflict"
	if (edit_is_there())
		return "needed"
	unknown_form()
	return "conflict"
}
