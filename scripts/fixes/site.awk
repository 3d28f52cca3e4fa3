# SPDX-License-Identifier: GPL-2.0
# usage: awk -v site=NAME -f site.awk SITES C-FILE
# Print what the code at one site of a fix looks like:
#   fixed	a Fixed pattern matches and no Faulty one does
#   faulty	a Faulty pattern matches, or the site has none
#   unknown	neither
#   missing	the file has no such function
# Comments and white space count neither in the code nor in the patterns.

function squeeze(text) {
	gsub(/[ \t\r]/, "", text)
	return text
}

function uncomment(text,    out, at) {
	out = ""
	while (text != "") {
		if (in_comment) {
			if (!(at = index(text, "*/")))
				break
			text = substr(text, at + 2)
			in_comment = 0
		} else if (!match(text, /\/\*|\/\/|"([^"\\]|\\.)*"|'([^'\\]|\\.)'/)) {
			return out text
		} else {
			out = out substr(text, 1, RSTART - 1)
			if (substr(text, RSTART, 2) == "//")
				break
			in_comment = substr(text, RSTART, 2) == "/*"
			text = substr(text, RSTART + RLENGTH)
		}
	}
	return out
}

function any(key,    i) {
	for (i = 1; i <= count[key]; i++)
		if (code ~ pattern[key, i])
			return 1
	return 0
}

FNR == NR {
	key = value = $0
	sub(/:.*/, "", key)
	sub(/^[^:]*: */, "", value)
	if (key == "Site")
		ours = value == site
	else if (ours)
		pattern[key, ++count[key]] = squeeze(value)
	next
}

# Most lines are indented code of other functions.
!inside && !in_comment && /^[ \t]/ && !index($0, "/*") { next }

{ line = uncomment($0) }

!inside && line ~ /^[A-Za-z_]/ && squeeze(line) ~ pattern["Within", 1] {
	inside = 1
	depth = 0
}

inside {
	line = squeeze(line)
	code = code line
	depth += gsub(/[({]/, "&", line) - gsub(/[)}]/, "&", line)
	if (depth <= 0 && line ~ /[};]$/)
		inside = 0
}

END {
	if (code == "")
		print "missing"
	else if (any("Faulty"))
		print "faulty"
	else if (any("Fixed"))
		print "fixed"
	else
		print count["Faulty"] ? "unknown" : "faulty"
}
