# SPDX-License-Identifier: GPL-2.0
# Decide what git apply does not: which diffs in a text are the patch, whether all of
# it is there, and which files it means. Needs diff-paths.awk.
#
# The input is mails: each has the headers that git mailinfo prints, an empty line, the
# body and "\001end". The output is numbered parts, in which no file comes twice:
#   N		for each file, "file PATH CREATES DELETES" and then its hunks
#   N.files	the paths
#   N.cut	there if the last line of context may be cut short
# Prints "note TEXT" for what is left out and "next N", or else "error TEXT" and exits 2.
#   DIFF_OUT, DIFF_FIRST	the folder of the parts, and the first number
#   DIFF_PATHS, DIFF_TREE	what may be changed, and in which tree
#   DIFF_OTHERS			"skip" to drop changes to other paths in silence
#   DIFF_COVER			set if the first mail is a cover letter

BEGIN {
	part = ENVIRON["DIFF_FIRST"] - 1
	strict = ENVIRON["DIFF_OTHERS"] != "skip"
	in_headers = 1
	TRUNCATED = "it is truncated. Save it again"
	UNCLEAR = "it has text between two diffs, so one may only be quoted. Remove that one, or the text"
}

function shown(text) {
	text = substr(text, 1, 200)
	gsub(/[\001-\037\177]/, " ", text)
	return text
}

function stop(why) {
	print "error " (subject == "" ? "" : "in the mail '" shown(subject) "', ") why
	failed = 1
	exit 2
}

# A fault counts only once we know that it is not in a quotation.
function fault(why) {
	if (first_fault == "")
		first_fault = why
	if (separated && later_fault == "")
		later_fault = why
}

function begin_message(is_mail) {
	mail = is_mail
	cover = diffs = before_text = separated = headed = prose = has_stat = settled = 0
	stated = counted = ours = 0
	first_fault = later_fault = ""
}

# The diffs so far were quoted if "---", a trailer or a diffstat comes between them and
# the next. Without a mail around them, they may as well be patches joined by cat.
function begin_diff() {
	if (mail && separated && !settled) {
		if (diffs)
			print "note a diff in the commit message is left out"
		diffs = counted = 0
		first_fault = later_fault
	} else if (diffs && strict && (mail ? prose : separated && before_text && !headed)) {
		fault(UNCLEAR)
	}
	if (!diffs) {
		before_text = prose
		settled = has_stat
	}
	separated = prose = 0
	later_fault = ""
}

function add_diff(path, name, creates, deletes, from, to) {
	diffs++
	ours += path != ""
	diff_path[diffs] = path
	diff_name[diffs] = name
	diff_kind[diffs] = creates " " deletes
	diff_from[diffs] = from
	diff_to[diffs] = to
}

function range_length(range) {
	return sub(/^[^,]*,/, "", range) ? range + 0 : 1
}

# Check the hunk at line n, and return the line after it.
function take_hunk(n, name, matters,    hunk, word, old, new, kind, changes) {
	if (line[n] !~ /^@@ -[0-9]+(,[0-9]+)? \+[0-9]+(,[0-9]+)? @@/) {
		fault(n == last ? "it ends in a hunk header of " name ", so " TRUNCATED : \
			"the hunk header '" shown(line[n]) "' is damaged. Make the patch again")
		return n + 1
	}
	split(line[n], word, " ")
	hunk = "the hunk '@@ " word[2] " " word[3] " @@' of " name
	old = range_length(word[2])
	new = range_length(word[3])
	if (matters && !old && word[2] != "-0,0")
		fault(hunk " has no context, so nothing shows where it belongs. Make the patch with -U3")
	for (n++; old > 0 || new > 0 || (n <= last && line[n] ~ /^\\/); n++) {
		if (n > last || (n == last && unended && line[n] ~ /^[-+]/)) {
			fault("it ends inside " hunk ", so " TRUNCATED (n > last ? "" : ", with a line break at its end"))
			return last + 1
		}
		# Editors strip the space from a blank line of context.
		if (line[n] == "")
			line[n] = " "
		kind = substr(line[n], 1, 1)
		old -= kind == " " || kind == "-"
		new -= kind == " " || kind == "+"
		if (!index("-+ \\", kind) || old < 0 || new < 0) {
			fault("the line '" shown(line[n]) "' does not fit " hunk ", which may be rewrapped or truncated. Save the patch again, unchanged")
			return n
		}
		changes += kind == "-" || kind == "+"
	}
	if (!changes)
		fault(hunk " changes nothing. Make the patch again")
	counted += changes
	return n
}

# A footer or a list may follow the last hunk, but no further change.
function check_after_hunks(n, name,    gap) {
	for (; n <= last && line[n] ~ /^( |$)/; n++)
		gap = gap || line[n] == ""
	if (n <= last && line[n] ~ /^[-+]/ && line[n] !~ /^(--|[-+=][-+=][-+=]+ *$)/ && !(gap && line[n] ~ /^. [^ ]/))
		fault("the change '" shown(line[n]) "' to " name " is outside any hunk, so the counts in a hunk header are wrong. Make the patch again")
}

function take_file(n,    path, name, from) {
	begin_diff()
	path = changed_path(line[n], line[n + 1])
	name = shown(header_name(line[n + !names_nothing(line[n + 1])]))
	from = n + 2
	for (n = from; n <= last && line[n] ~ /^@@/; )
		n = take_hunk(n, name, path != "")
	if (n == from)
		fault("no hunk follows the header of " name ", so " TRUNCATED)
	check_after_hunks(n, name)
	add_diff(path, name, line[from] ~ /^@@ -0,0 / && names_nothing(line[from - 2]),
		line[from] ~ /^@@ [^ ]* \+0,0 / && names_nothing(line[from - 1]), from, n - 1)
	return n
}

# A "diff" line and git's headers after it. Only an empty file or a change of mode has no more.
function take_command(n,    command, matters, made, gone, empty, modes, indexed, name) {
	command = line[n]
	matters = strict || our_path(command) != ""
	for (n++; n <= last && line[n] ~ /^(index|(old|new|new file|deleted file) mode|(dis)?similarity index|(rename|copy) (from|to)) /; n++) {
		made = made || line[n] ~ /^new file/
		gone = gone || line[n] ~ /^deleted file/
		modes += line[n] ~ /^(old|new) mode/
		indexed = indexed || line[n] ~ /^index/
		empty = empty || line[n] ~ /^index (0+\.\.(e69de29|473a0f4)|(e69de29|473a0f4)[0-9a-f]*\.\.0+$)/
		if (line[n] ~ /^(rename|copy) / && (matters || our_path(line[n]) != ""))
			fault("renames are not supported. Make the patch with --no-renames")
		if (line[n] ~ / 1[26]0000$/ && matters)
			fault("'" shown(command) "' is about a link, which is not supported. Use a plain file")
	}
	if (command ~ /^diff --(cc|combined) / && matters)
		fault("it is the diff of a merge. Make the patch against one parent")
	if (n < last && line[n] ~ /^--- / && line[n + 1] ~ /^\+\+\+ /)
		return n
	if (empty && (made || gone)) {
		begin_diff()
		name = command
		sub(/.* /, "", name)
		add_diff(our_path(" " name), shown(name), made + 0, gone + 0, 1, 0)
	} else if (n <= last && line[n] ~ /^(GIT binary patch|Binary files )/) {
		if (matters)
			fault("binary changes are not supported. Leave them out of the patch")
	} else if (modes != 2 || indexed) {
		if (n >= last)
			fault("it ends after '" shown(command) "', so " TRUNCATED)
		else if (matters)
			fault("no unified diff follows '" shown(command) "'. Make the patch with 'git format-patch' or 'diff -u', and no other options")
	}
	return n
}

# diff -r names a file that only one side has, in the user's language.
function check_only_in(text,    folder, file) {
	folder = file = text
	sub(/ ?: [^:]*$/, "", folder)
	sub(/.*: /, "", file)
	if (text ~ /^Only in / ? (strict || our_path(folder) != "") && !is_leftover(file) : \
	    folder ~ /^[^ ]+ [^ ]+ [^ ]+$/ && file ~ /^[^ ]+\.[ch]\.?$/ && our_path(folder) != "" && !is_leftover(file))
		fault("'" shown(text) "' stands for a file that the patch lacks. Make it with 'diff -N', as in 'diff -ruN'")
}

function take_text(text,    word) {
	if (text ~ /^@@ -[0-9]/)
		fault("the hunk '" shown(text) "' does not follow a file header or another hunk. Make the patch again")
	else if (text ~ /^\*\*\* [0-9]+(,[0-9]+)? \*\*\*\*$/ && (strict || our_path(line[n - 2]) != ""))
		fault("it has a context diff, which is no unified diff. Make the patch with 'diff -u'")
	else if (text ~ /^(Binary files|Files) .* and .* differ$/ && (strict || our_path(text) != ""))
		fault("'" shown(text) "' does not say how, and binary changes are not supported. Make the patch with 'diff -u', of text only")
	else if (text ~ /^Content-[Tt]ransfer-[Ee]ncoding: *([Qq]uoted|[Bb]ase64|QUOTED|BASE64)/)
		stop("an encoded mail is inside other text. Save that mail to a file of its own")
	else if (text ~ /^Interdiff.*:$/ && line[n + 1] ~ /^diff / && !diffs)
		cover = 1
	else if (index(text, ": "))
		check_only_in(text)

	if (text ~ /^ [0-9]+ files? changed/) {
		split(text, word, ",")
		stated = word[2] + word[3]
		has_stat = 1
	}
	if (text ~ /^(---[ \t]*$|Signed-off-by: | [0-9]+ files? changed)/) {
		separated = 1
		headed = headed || !diffs
	}
	if (text !~ /^([ \t]*$|Index: |=====|Only in |Common subdirectories: )/)
		prose = 1
}

function close_part() {
	close(part_file)
	close(part_file ".files")
	part_file = ""
}

function write_diff(d,    path, i) {
	path = diff_path[d]
	if (path == "" || is_never_built(path)) {
		if (strict && !is_never_built(diff_name[d]))
			stop("it changes " diff_name[d] ". A patch must name files from the top of the kernel tree, under: " ENVIRON["DIFF_PATHS"])
		path = diff_name[d]
		sub(/^[ab]\//, "", path)
		if (strict)
			print "note " path " is left out, because no module is built from it"
		return
	}
	if (part_file == "" || part_of[path] == part) {
		close_part()
		part_file = ENVIRON["DIFF_OUT"] "/" (++part)
	}
	part_of[path] = part
	print path >(part_file ".files")
	print "file", path, diff_kind[d] >part_file
	for (i = diff_from[d]; i <= diff_to[d]; i++)
		print line[i] >part_file
	if (unended && diff_to[d] == last && line[last] ~ /^ /)
		printf "" >(part_file ".cut")
}

# A signature shows that the end is there, so then a diffstat is merely out of date.
function end_message(signed,    d) {
	if (cover) {
		if (diffs)
			print "note the diff in the cover letter is left out"
	} else if (diffs || !(mail && is_reply)) {
		if (first_fault != "")
			stop(first_fault)
		if (counted < stated && !signed && (strict || ours))
			stop("the diffstat has " stated " changed lines and the diff only " counted ", so " TRUNCATED ", or remove the diffstat if you shortened the patch")
		if (mail && !diffs && subject ~ /^\[[^]]*[0-9]\/[0-9]+\]/)
			stop("there is no unified diff, so " TRUNCATED)
		for (d = 1; d <= diffs; d++)
			write_diff(d)
		close_part()
		found += diffs
		if (diffs && is_reply)
			reply = subject
		mails_with_diffs += diffs && mail
	}
	if (diffs || mail)
		ends_well = diffs || cover || is_reply
	begin_message(0)
}

# Is the last line the start of something that should have gone on?
function check_last_line(text,    starts, i, cut) {
	split("diff -|--- |@@ -|Index: |Only in |From |commit ", starts, "|")
	for (i in starts)
		cut = cut || unended && (index(starts[i], text) == 1 || index(text, starts[i]) == 1)
	if (cut || text ~ /^(--- [^ ]*\/|Index: )/ || line[last - 1] ~ /^Index: /)
		fault("it ends at '" shown(text) "', so " TRUNCATED)
}

function take_mail(    text) {
	begin_message(subject != "")
	is_reply = tolower(subject) ~ /^(re|aw):/
	cover = !is_reply && subject ~ /^[^]]*(\] *\[[^]]*)*[[ ]0+\/[0-9]+\]/ || mail && !mails++ && ENVIRON["DIFF_COVER"] != ""
	ends_well = 0
	for (n = 1; n <= last; ) {
		text = line[n]
		if (text ~ /^--- / && n < last && line[n + 1] ~ /^\+\+\+ /) {
			n = take_file(n)
		} else if (text ~ /^diff (--(git|cc|combined) |-.*\/)/) {
			n = take_command(n)
		} else {
			if ((diffs || cover) && text ~ /^(-- ?$|base-commit: )/ && !(n == last && unended && text == "--"))
				end_message(1)
			else if (diffs && text ~ /^(Subject: |commit [0-9a-f]+( \(.*\))?$)/) {
				end_message(0)
				mail = text ~ /^Subject/
				ends_well = 0
			}
			take_text(text)
			if (n == last)
				check_last_line(text)
			n++
		}
	}
	end_message(0)
}

in_headers {
	if (sub(/^Subject: /, ""))
		subject = $0
	else if ($0 == "")
		in_headers = 0
	next
}

{
	ended = sub(/\001end$/, "")
	sub(/\r+$/, "")
	sub(/^\357\273\277/, "")
	unended = ended && $0 != ""
	if (!ended || unended)
		line[++last] = $0
}

ended {
	take_mail()
	subject = ""
	last = 0
	in_headers = 1
}

END {
	if (failed)
		exit 2
	if (strict && !found && ENVIRON["DIFF_COVER"] == "")
		stop("it holds no unified diff. Make one with 'git format-patch' or 'diff -u'")
	if (strict && found && !ends_well)
		stop("its last commit has no diff, so " TRUNCATED)
	if (reply != "" && mails_with_diffs > 1)
		stop("the reply '" shown(reply) "' has a diff too, which may be only a suggestion. Save the mails that you want to files of their own")
	print "next", part + 1
}
