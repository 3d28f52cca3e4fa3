# SPDX-License-Identifier: GPL-2.0
# Finding one definition in a kernel's C files, and cutting it into tokens.
#
# content[FILE] is the text of each file that has been read, with our changes so far.
# open_definition() makes one definition the current one, and sets:
#   def_file, def_start, def_text	where it is, and its whole lines, with the comment above it
#   tokens, token[I]		its tokens, less comments and white space
#   from[I], to[I]		where in def_text each starts, and where the next character is
#   mate[I]			the bracket that closes an opening one
#   guarded[I]			it starts the body of an if, else or loop that has no braces
#   optional[I]			it is under an #if
#   directive[I]		it is in a line of the preprocessor

BEGIN {
	WORD = "[A-Za-z0-9_]"
	TOKEN = "^([A-Za-z0-9_$]+|\"([^\"\\\\]|\\\\.)*\"|'([^'\\\\]|\\\\.)*'|\\.\\.\\.|->|\\+\\+|--|&&|\\|\\||(<<|>>)=?|[-+*/%&|^!=<>]=|.)"
}

function file_text(path,    separator) {
	if (!(path in content)) {
		separator = RS
		RS = "\001"
		content[path] = ""
		if ((getline content[path] <path) < 0)
			die("cannot read " path)
		close(path)
		RS = separator
	}
	return content[path]
}

# Note which files name each word of wanted[], in namers[WORD].
function index_words(folders,    list, command, word, line, at) {
	list = ENVIRON["WORK"] "/words"
	for (word in wanted)
		print word >list
	close(list)
	command = "grep -rowFf \"$WORK/words\" --include='*.[ch]' --" folders " | sort -u"
	while (folders != "" && (command | getline line) > 0) {
		at = match(line, /:[^:]*$/)
		add_namer(substr(line, at + 1), substr(line, 1, at - 1))
	}
	close(command)
}

function add_namer(word, path) {
	if (!((word, path) in has_word))
		namers[word] = namers[word] "\n" path
	has_word[word, path] = 1
}

# Put the files in the folders of scope[] that name a word in paths[], and count them.
function files_naming(word, paths,    all, n, i, folder, count) {
	n = split(substr(namers[word], 2), all, "\n")
	for (i = 1; i <= n; i++)
		for (folder in scope)
			if (index(all[i], folder "/") == 1)
				paths[++count] = all[i]
	return count
}

function line_start(text, at) {
	while (at > 1 && substr(text, at - 1, 1) != "\n")
		at--
	return at
}

# Where the next line starts.
function line_end(text, at) {
	while (at <= length(text) && substr(text, at++, 1) != "\n")
		;
	return at
}

function line_at(text, at) {
	return substr(text, at, line_end(text, at) - at)
}

function ends_in_comment(text,    parts, n) {
	for (n = split(text, parts, /\/\*/); n > 1 && !index(parts[n], "*/"); n--)
		# A path with a wildcard, in a string or after two slashes, opens none.
		if (parts[n - 1] !~ /(\/\/|")[^\n]*$/)
			return 1
	return 0
}

# A definition begins above its name's line if its type, or a comment, stands there.
function first_line(text, at,    above, line, comment) {
	for (; at > 1; at = above) {
		line = line_at(text, above = line_start(text, at - 1))
		if (line ~ /\*\/[ \t]*\n$/ && line !~ /^[^\/]*[^ \t\/][ \t]*\/\*/)
			comment = 1
		if (!comment && (line ~ /^[ \t]*\n$|^#|[;},][ \t]*(\/\*.*)?\n$/ || line ~ /\)[ \t]*\n$/ && line !~ /^(static|__)/ ||
				 above > 2 && substr(text, above - 2, 1) == "\\"))
			break
		if (index(line, "/*"))
			comment = 0
	}
	return at
}

# Skip white space and comments at the start of a line's rest. A comment may go on in
# the next line, which in_comment says.
function skip_blanks(rest,    at) {
	for (;;) {
		if (in_comment) {
			if (!(at = index(rest, "*/")))
				return ""
			rest = substr(rest, at + 2)
			in_comment = 0
		}
		sub(/^[ \t\f\\]+/, "", rest)
		if (substr(rest, 1, 2) == "//")
			return ""
		if (substr(rest, 1, 2) != "/*")
			return rest
		rest = substr(rest, 3)
		in_comment = 1
	}
}

function add_token(text, at, in_directive, conditions,    before) {
	token[++tokens] = text
	from[tokens] = at
	to[tokens] = at + length(text)
	optional[tokens] = conditions > 0
	directive[tokens] = in_directive
	mate[tokens] = guarded[tokens] = 0
	if (in_directive)
		return
	guarded[tokens] = body_follows && text != "{"
	body_follows = text == "else" || text == "do"
	if (text ~ /^[({[]$/) {
		opened[++depth] = tokens
	} else if (text ~ /^[])}]$/ && depth) {
		before = opened[depth--]
		mate[before] = tokens
		body_follows = depth && token[before - 1] ~ /^(if|for|while)$|for_?each/
	}
}

# Read from a place in a file to the end of what starts there, and return its last token.
function read_tokens(text, start, kind,    lines, n, i, at, rest, conditions, in_directive, ended) {
	n = split(substr(text, start), lines, "\n")
	tokens = depth = in_comment = body_follows = 0
	at = 1
	for (i = 1; i <= n && !ended; i++) {
		if (!in_comment && lines[i] ~ /^[ \t]*#/) {
			in_directive = 1
			conditions += (lines[i] ~ /^[ \t]*#[ \t]*if/) - (lines[i] ~ /^[ \t]*#[ \t]*endif/)
		}
		for (rest = skip_blanks(lines[i]); rest != ""; rest = skip_blanks(substr(rest, RLENGTH + 1))) {
			match(rest, TOKEN)
			add_token(substr(rest, 1, RLENGTH), at + length(lines[i]) - length(rest), in_directive, conditions)
			if (!in_directive && !depth && (token[tokens] == ";" || token[tokens] == "}" && kind !~ /^(struct|enum)$/)) {
				ended = 1
				break
			}
		}
		at += length(lines[i]) + 1
		if (in_directive && lines[i] !~ /\\$/) {
			in_directive = 0
			ended = kind == "macro"
		}
	}
	def_text = substr(text, start, at - 1)
	return ended ? token[tokens] : ""
}

# Does a line start a definition of that kind, with the name between these two parts?
function starts(kind, before, after) {
	if (before ~ (WORD "$") || after ~ ("^" WORD))
		return 0
	if (kind == "macro")
		return before ~ /^#[ \t]*define[ \t]+$/
	if (kind ~ /^(struct|enum)$/)
		return before ~ ("^" kind "[ \t]+$") && after ~ /^[ \t]*([{]|\n)/
	if (kind == "event")
		return before ~ /^TRACE_EVENT\([ \t]*$/
	return before ~ /^([A-Za-z_][A-Za-z0-9_ \t*]*)?$/ && after ~ /^[ \t]*\(/
}

# Add the places where a file defines a name to place_file[] and place_start[].
function find_in(path, kind, name,    text, at, step, start, last) {
	text = file_text(path)
	for (at = 0; (step = index(substr(text, at + 1), name)); ) {
		start = line_start(text, at += step)
		if (!starts(kind, substr(text, start, at - start), substr(text, at + length(name), 80)) ||
		    ends_in_comment(substr(text, 1, at)))
			continue
		start = first_line(text, start)
		last = read_tokens(text, start, kind)
		last_read = path SUBSEP start
		if (last == "" || kind == "function" && last != "}" || kind == "prototype" && last != ";")
			continue
		place_file[++places] = path
		place_start[places] = start
	}
}

# Open the first of NAME|NAME that is defined, and set def_name. Returns 0, and sets
# trouble, if none is or that one is defined twice. A header's stub for a function that
# a C file defines does not count. If a C file is given, the other C files do not either.
function open_definition(kind, names, only,    list, n, i, paths, count, pass, j) {
	if (current == kind " " names only)
		return 1
	current = ""
	n = split(names, list, "|")
	for (i = 1; i <= n; i++) {
		def_name = list[i]
		count = files_naming(def_name, paths)
		places = 0
		for (pass = 1; pass <= 2 && !(places && kind == "function"); pass++)
			for (j = 1; j <= count; j++)
				if (pass == 1 ? paths[j] ~ /\.c$/ && (only == "" || paths[j] == only) : paths[j] !~ /\.c$/)
					find_in(paths[j], kind, def_name)
		if (places > 1) {
			trouble = def_name " is defined more than once, in " place_file[1] " and " place_file[2]
			return 0
		}
		if (places) {
			def_file = place_file[1]
			def_start = place_start[1]
			if (last_read != def_file SUBSEP def_start)
				read_tokens(content[def_file], def_start, kind)
			current = kind " " names only
			return 1
		}
	}
	trouble = "there is no " kind " " list[1] " in " home
	return 0
}

# Put a text in the place of the current definition.
function replace_definition(text) {
	if (!(def_file in before_site))
		before_site[def_file] = content[def_file]
	content[def_file] = substr(content[def_file], 1, def_start - 1) text \
		substr(content[def_file], def_start + length(def_text))
	current = ""
}
