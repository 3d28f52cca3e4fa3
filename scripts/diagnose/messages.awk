# SPDX-License-Identifier: GPL-2.0
# Take the lines that grep kept of lines.awk's, and hand each message to reports.awk and
# events.awk. A line starts with ":" if it has one of the keys, and with "-" if it only follows one.
#
# What a text means is worked out once, and kept as its class: a number that indexes the arrays
# named class_*. That is what makes a storm quick to read.

BEGIN {
	FS = "\t"
	# How often syslog says that the message came.
	times = 1
	# Some patterns take quadratic time, so a text is matched in pieces, and a long word is dropped.
	PIECE = 4000
	OVERLAP = 300
	for (i = 0; i < 200; i++)
		LONG_WORD = LONG_WORD "[A-Za-z0-9_.]"
	LONG_WORD = LONG_WORD "+"
	MOST_CACHED = 2 * 1024 * 1024
	PCI = "[0-9a-f]+:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f]\\.[0-9a-f]"
	IPOIB = "(mlx5_)?ib[0-9]+[.0-9a-z]*|ib[Ppso][0-9][.0-9a-zA-Z_]*"
	# Wherever one of these stands, a message starts. Each begins with plain text, which is quick to find.
	starts = split("mlx5_core ?" PCI ";mlx5_core: ?probe;infiniband ?mlx5_;------------\\[ ?cut;BUG: ;WARNING: ;UBSAN: ;INFO: ?task;" \
		"Call ?[Tt]race:;RIP: ;Oops: ;\\[<0>\\];</TASK>;---\\[ ?end;Modules ?linked;Linux ?version;==========+;000000[0-3]0: ", start, ";")
}

function shortened(text) {
	if (length(text) > 300)
		gsub(LONG_WORD, "...", text)
	return text
}

function squeezed(text) {
	gsub(/[ \\\200-\377]+/, "", text)
	return shortened(text)
}

function forget_classes() {
	cached = 0
	split("", class_of); split("", class_text); split("", class_kind); split("", class_shows); split("", class_release)
	forget_report_classes()
	forget_event_classes()
}

# class_kind has a letter for each thing that needs more than adding the line to a report.
function classify(text,    c, tight) {
	c = ++classes
	cached += length(text) + 200
	class_text[c] = text
	tight = squeezed(text)
	class_kind[c] = classify_for_reports(c, text, tight) classify_for_events(c, text, tight)
	if ((class_shows[c] = shown_by(tight)) != "" || tight ~ /Linuxversion|ainted|#[0-9]+[-~A-Za-z0-9.]*SMP|mlx_compat|mlnx|ofa_kernel|firmwareversion|mlx5-backport|^Moduleslinked/)
		class_kind[c] = class_kind[c] "b"
	if (is_about_resources(tight))
		class_kind[c] = class_kind[c] "p"
	return c
}

function take_new(text,    parts, count, i, at, whole) {
	if (cached > MOST_CACHED)
		forget_classes()
	if (match(text, /^message repeated [0-9]+ times: \[/)) {
		times = substr(text, 18) + 0
		text = substr(text, RLENGTH + 1)
		sub(/\] *$/, "", text)
		take_new(take_brackets(cleaned(text)))
		return times = 1
	}
	whole = text
	text = shortened(cleaned(text))
	for (i = 1; i <= starts; i++)
		gsub(start[i], "\n&", text)
	# These have one of those inside.
	if (index(text, "\n") && gsub(/((watchdog|cqe_dump|DMA-API|Oops|Internal error|syncing): |ODE|_)\n/, "&\001", text))
		gsub(/\n\001/, "", text)
	sub(/^\n/, "", text)
	if ((count = split(text, parts, "\n")) == 1 && length(text) <= PIECE) {
		if (length(whole) < 1000)
			class_of[whole] = classes + 1
		return take(classify(text))
	}
	for (i = 1; i <= count; i++) {
		for (at = 1; at == 1 || at + OVERLAP <= length(parts[i]); at += PIECE - OVERLAP) {
			text = substr(parts[i], at, PIECE)
			if (cached > MOST_CACHED)
				forget_classes()
			take(text in class_of ? class_of[text] : class_of[text] = classify(cleaned(text)))
		}
	}
}

function take(c,    kind) {
	kind = class_kind[c]
	if (index(kind, "b"))
		note_boot(c)
	if (index(kind, "p"))
		take_resource(c)
	if (index(kind, "f"))
		take_frame(c)
	else if (index(kind, "r"))
		take_report(c)
	else if (slot)
		add_to_report(c)
	# No error is harmless, however it starts.
	if (index(kind, "e") || level != "" && level < 4 && index(kind, "h"))
		take_event(c)
}

# Set who, the host or else the file, and stream, in which the lines of a report follow each other.
function find_stream() {
	who = host != "" ? host : "\001" files
	if (stream != who SUBSEP program SUBSEP caller)
		enter_stream(who SUBSEP program SUBSEP caller)
	is_plain = host program caller level wall == "" && from_kernel
}

function take_mark(kind) {
	if (kind == "argument") {
		argument_name[arguments = $2] = $3
	} else if (kind == "file" || kind == "part") {
		if (kind == "file") {
			close_reports()
			close_events()
			close_resources()
			files++
		}
		# It is a text's first sight that shows an argument to be a kernel's log.
		if (argument != $2)
			forget_classes()
		argument = $2
		has_text[argument] = 1
		start_file($4)
		change_file()
		is_plain = 0
		last_prefix = ""
	} else if (kind == "kernel") {
		is_log[argument] = 1
	} else if (kind == "packed") {
		note_unread(argument, file_name[file], "it is packed, which needs python3. Install that, or unpack it first.")
	} else if (kind == "unread") {
		note_unread($2, $3, $4)
	} else if (kind == "end") {
		is_whole = 1
	}
}

FILENAME != "-" { next }
/^-/ && !open_reports { next }

/^:\001/ {
	take_mark(substr($1, 3))
	next
}

{
	# Only a finding needs the line's number, so it keeps its first byte until then.
	number = $1
	text = NF == 2 ? $2 : substr($0, length($1) + 2)
	if (is_plain && text ~ /^\[ *[0-9]+\.[0-9]+\] / && !index(text, " kernel: ")) {
		at = index(text, "]")
		uptime = substr(text, 2, at - 2)
		text = substr(text, at + 2)
	} else if (last_prefix != "" && index(text, last_prefix) == 1 && text !~ /\]\[ *[TC]/) {
		text = substr(text, length(last_prefix) + 1)
		uptime = ""
		if (text ~ /^\[ *[0-9]+\.[0-9]+\] /) {
			at = index(text, "]")
			uptime = substr(text, 2, at - 2)
			text = substr(text, at + 2)
		}
	} else {
		at = index(text, " kernel: ")
		last_prefix = at ? substr(text, 1, at + 8) : ""
		text = take_prefix(text)
		if (wall == "" || caller program != "" || !from_kernel)
			last_prefix = ""
		find_stream()
	}

	if (!(text in class_of)) {
		if (is_noise(text))
			report_noise(text)
		else
			take_new(text)
	} else if ((kind = class_kind[c = class_of[text]]) == "f" && slot && !ended && lines < MOST_LINES) {
		stray = 0
		keep_line(c)
	} else if (kind != "" && (kind != "h" || level != "")) {
		take(c)
	} else if (slot) {
		add_to_report(c)
	}
}

END {
	close_reports()
	close_events()
	close_resources()
	print_findings()
}
