# SPDX-License-Identifier: GPL-2.0
# usage: awk -v part=index|sections|module -f fix-table.awk [MODULE.CONF] DESCRIPTION... EDIT...
# Print one part of the manual that ci/fix-table writes.

FNR == 1 {
	steps = split(FILENAME, step, "/")
	id = step[steps - 1]
	kind = step[steps] ~ /\.edit$/ ? "edit" : step[steps]
	in_message = 1
	if (kind == "description")
		fixes[++count] = id
}

kind == "module.conf" { conf[$1] = substr($0, length($1) + 2) }

kind == "description" {
	if (/^[^ ]/) {
		key = $1
		sub(/^[^ ]* /, "")
	}
	value[id, key] = value[id, key] $0
}

kind == "edit" && !in_message && $1 == "Module:" && !changes[id, $2]++ {
	modules[id] = modules[id] " " $2
}

$0 == "---" { in_message = 0 }

# Print text in lines of 100 columns. None may start with a word that Markdown takes for a
# list, a quotation or a heading.
function wrap(text,    indent, words, word, i, line) {
	indent = text ~ /^- / ? "  " : ""
	words = split(text, word, " ")
	line = word[1]
	for (i = 2; i <= words; i++) {
		if (length(line word[i]) < 100 || word[i] ~ /^([-+*]|[>#].*|[0-9]+[.)])$/) {
			line = line " " word[i]
		} else {
			print line
			line = indent word[i]
		}
	}
	print line
}

function paragraph(text) {
	print ""
	wrap(text)
}

function item(label, text) {
	if (text != "")
		wrap("- **" label ":** " text (text ~ /\.$/ ? "" : "."))
}

# "a b c" as "`a`, `b` and `c`".
function listed(names,    total, name, i, text) {
	total = split(names, name, " ")
	for (i = 1; i <= total; i++)
		text = text (i == 1 ? "" : i == total ? " and " : ", ") "`" name[i] "`"
	return text
}

function concerns(id, module) { return module == "" || (id, module) in changes }

# The rows name their links, which link_targets gives, so that they stay narrow as plain text.
function fix_table(module,    i, summary) {
	print "| Fix | Severity | Fault |\n|---|---|---|"
	for (i = 1; i <= count; i++) {
		if (!concerns(fixes[i], module))
			continue
		summary = value[fixes[i], "Summary:"]
		gsub(/\|/, "\\|", summary)
		print "| [" fixes[i] "] | " value[fixes[i], "Severity:"] " | " summary " |"
	}
}

function link_targets(module, page,    i) {
	print ""
	for (i = 1; i <= count; i++)
		if (concerns(fixes[i], module))
			print "[" fixes[i] "]: " page "#" fixes[i]
}

function section(id,    needs) {
	needs = value[id, "Needs:"]
	gsub(/,/, " ", needs)
	print "\n### " id
	paragraph(value[id, "Symptom:"])
	print ""
	item("Set off by", value[id, "Trigger:"])
	item("Affected", value[id, "Affected:"])
	item("Changes", listed(modules[id]) (needs == "" ? "" : ", and needs the fix " listed(needs)))
	item("Upstream", value[id, "Upstream-status:"])
	item("On the model", value[id, "Shown:"])
}

function module_page(module) {
	print "# " module
	paragraph("This folder says how `" module ".ko` is rebuilt. It holds no copy of the driver: " \
		"each build takes that from the source of the kernel that it is for. `ci/fix-table` " \
		"writes this page from `module.conf` and `patches/`, so edit those instead.")
	print "\n## What is rebuilt"
	paragraph("The whole module is rebuilt from `" conf["Folder:"] "`, with the kernel's own " \
		"Makefile and configuration. That happens " \
		(conf["Build:"] == "always" ? "in every build" : "when a change reaches it") \
		", if the kernel has `CONFIG_" conf["Config:"] "=m`.")
	print ""
	item("A change reaches it through", listed(conf["Files:"]))
	item("Other modules share its headers", listed(conf["Shared:"]))
	item("It also reads from the source", listed(conf["Reads:"]))
	item("It uses the exports of", listed(conf["Imports:"]))
	paragraph("[The architecture](../docs/architecture.md) follows a source to a loaded module, and " \
		"[Development](../docs/development.md#modules) explains the keys of `module.conf`.")
	print "\n## The fixes that reach it"
	paragraph("A build has only those that its source needs, which `mlx5-backport check` lists. " \
		"`modinfo -F mlx5_backport_fixes " module "` names those in the installed module.")
	print ""
	fix_table(module)
	link_targets(module, "../docs/fixes.md")
}

END {
	if (part == "index") {
		fix_table("")
	} else if (part == "sections") {
		for (n = 1; n <= count; n++)
			section(fixes[n])
		link_targets("", "")
	} else {
		module_page(conf["Module:"])
	}
}
