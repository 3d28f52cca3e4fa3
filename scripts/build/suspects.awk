# SPDX-License-Identifier: GPL-2.0
# usage: awk -F TAB -f suspects.awk PICK-LINES FAILURE
# FAILURE is the log of a build in $TREE, or "ABI" and the exports that differ. For the latter,
# $TYPES has kbuild's symtypes: the definitions that went into a CRC. Prints, with tabs:
#   error	what is wrong with a pick that causes this failure
#   guilty	a pick that added a line with an error, or a member to such a type, and why
#   suspect	one that changes the file or a name in the message; for the ABI, the export or else a type

function source_line(path, number,    file, line) {
	file = ENVIRON["TREE"] "/" path
	while (number-- > 0 && (getline line <file) > 0)
		;
	close(file)
	gsub(/[\001-\037]/, " ", line)
	return line
}

function suspect_each(ids,    list, i) {
	for (i = split(ids, list, " "); i; i--)
		suspects[list[i]] = 1
}

function add(list, id) { return index(list " ", " " id " ") ? list : list " " id }

function read_types(    line, words) {
	while ((getline line <ENVIRON["TYPES"]) > 0) {
		split(line, words, " ")
		definition[words[2] " " words[3]] = definition[words[2] " " words[3]] " " line " "
		has_types = 1
	}
}

# Keep the members that a pick adds to a type, and those that it removes, without comments and spaces.
function note_member(    type, code, member, words) {
	split($3, words, " ")
	type = words[1] " " words[2]
	reshapers[type] = add(reshapers[type], $1)
	code = substr($4, 2)
	sub(/\/[*\/].*/, "", code)
	member = code
	gsub(/ /, "", code)
	if ($4 ~ /^-/)
		removed[$1, type, code] = 1
	else if (member ~ /^ +[A-Za-z_][^()]*[;,] *$/ && sub(/ *[:=;,[].*/, "", member) && sub(/.*[ *]/, "", member))
		added[$1, type, code] = member
}

function blame_types(    key, parts, type) {
	read_types()
	for (key in added) {
		split(key, parts, SUBSEP)
		if (!(key in removed) && index(definition[parts[2]], " " added[key] " "))
			guilt[parts[1]] = "it changes " parts[2] ", and with it the CRCs of exports"
	}
	if (has_definer)
		return
	suspect_each(shapers)
	for (type in reshapers)
		if (!has_types || definition[type] != "")
			suspect_each(reshapers[type])
}

FILENAME == ARGV[1] {
	if (!($1 in known))
		known[order[++picks] = $1] = 1
	in_file[$2] = add(in_file[$2], $1)
	if ($4 ~ /^\+/)
		adders[$2, substr($4, 2)] = add(adders[$2, substr($4, 2)], $1)
	if ($2 ~ /\.h$/ && $4 ~ /^.#/ || $4 ~ /^.# *include/)
		shapers = add(shapers, $1)
	else if ($3 ~ /^(struct|enum|union) [A-Za-z_0-9]+ [{]/)
		note_member()
	else if ($3 ~ /^(typedef|struct|enum|union)[^(]*$/)
		shapers = add(shapers, $1)
	if ($2 ~ /\.h$/ && match($3, /[A-Za-z_0-9]+\(/))
		declarers[substr($3, RSTART, RLENGTH - 1)] = add(declarers[substr($3, RSTART, RLENGTH - 1)], $1)
	# Only a change at the margin or in a header can take a name away, or change what it means.
	for (i = $4 ~ /^.[^ ]/ || $2 !~ /\.c$/ || $3 !~ /\(/ ? split($4, words, /[^A-Za-z_0-9]+/) : 0; i; i--)
		definers[words[i]] = add(definers[words[i]], $1)
	for (i = $4 ~ /^\+/ ? split($4, words, /[^A-Za-z_0-9]+/) : 0; i; i--)
		users[words[i]] = add(users[words[i]], $1)
	next
}

FNR == 1 && (abi = $0 == "ABI") { next }

abi {
	symbol = substr($0, 1, index($0, ":") - 1)
	error = error == "" ? "it changes what the modules export (" $0 ")" : error
	suspect_each(definers[symbol] declarers[symbol])
	has_definer = has_definer || definers[symbol] declarers[symbol] != ""
	has_crc = has_crc || $0 ~ /: CRC/
	next
}

/(error|ERROR|Error):|\.ko\] undefined!|No rule to make/ {
	gsub(/[\001-\037]/, " ")
	text = $0
	if (match(text, /(drivers|include)\/[^ :]*:[0-9]+:/))
		text = substr(text, RSTART)
	split(text, place, ":")
	text = "it does not compile (" substr(text, 1, 240) ")"
	error = error == "" ? text : error
	suspect_each(in_file[place[1]])
	count = split($0, quoted, /['"`]/)
	for (i = 2; i <= count; i += 2) {
		sub(/^(const )?(struct|enum) /, "", quoted[i])
		suspect_each(definers[quoted[i]] ($0 ~ /undefined/ ? users[quoted[i]] : ""))
	}
	# The first error in a file may be the cause of the others.
	if (place[1] in in_file && !failed[place[1]]++ && split(adders[place[1], source_line(place[1], place[2] + 0)], ids, " ") == 1)
		guilt[ids[1]] = text
}

END {
	if (has_crc)
		blame_types()
	print "error\t" (error == "" ? "it does not compile" : error)
	for (i = 1; i <= picks; i++)
		if (order[i] in guilt)
			print "guilty\t" order[i] "\t" guilt[order[i]]
		else if (order[i] in suspects)
			print "suspect\t" order[i]
}
