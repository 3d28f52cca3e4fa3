# SPDX-License-Identifier: GPL-2.0
# The report of selftest, as text or with $JSON as that. The rows have tabs:
#   subject	"host", which comes first, or a card's PCI address
#   about	a key and its value: of the card, or a stamp of a loaded module
#   check	its name, "pass", "fail" or "skip", and the reason

$1 == "subject" { subject[++subjects] = $2 }
$1 == "about" { about[subjects, $2] = about[subjects, $2] (about[subjects, $2] == "" ? "" : ",") $3 }
$1 == "check" {
	check[subjects, ++checks[subjects]] = $0
	count[$3]++
	# A card that carries nothing has quiet counters too.
	cards_checked += $2 ~ /^(ports|loopback)$/ && $3 == "pass"
}

# udev can name an interface after its MAC address, and an RDMA device after its GUID.
function quoted(text,    six) {
	six = "[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
	gsub(six six "[0-9a-f]*", "...", text)
	return text == "" ? "null" : json_string(text)
}

# The different names in a stamp of all loaded modules. Sets "listed" to their number.
function stamped(key,    names, total, i, seen, out) {
	listed = 0
	for (total = split(about[1, key], names, ","); i++ < total;)
		if (names[i] != "none" && !seen[names[i]]++)
			out = out (listed++ ? ", " : "") json_string(names[i])
	return "[" out "]"
}

function json_checks(s, indent,    i, row, out) {
	for (i = 1; i <= checks[s]; i++) {
		split(check[s, i], row, "\t")
		out = out sprintf("%s\n%s  {\"name\": \"%s\", \"result\": \"%s\", \"reason\": %s}",
			i > 1 ? "," : "", indent, row[2], row[3], quoted(row[4]))
	}
	return "[" out "\n" indent "]"
}

function print_json(result,    known, s, keys, k) {
	known = check[1, 1] ~ /^check\tmodules\tpass/
	printf "{\n  \"version\": \"%s\",\n  \"result\": \"%s\",\n", ENVIRON["VERSION"], result
	printf "  \"kernel\": %s,\n  \"machine\": %s,\n", json_string(ENVIRON["KERNEL"]), json_string(ENVIRON["MACHINE"])
	printf "  \"fixes\": %s,\n  \"picks\": %s,\n", known ? stamped("fixes") : "null", known ? stamped("picks") : "null"
	stamped("patches")
	printf "  \"local_patches\": %s,\n  \"checks\": %s,\n  \"cards\": [", known ? listed : "null", json_checks(1, "  ")
	split("model pci_id board firmware link device", keys, " ")
	for (s = 2; s <= subjects; s++) {
		printf "%s\n    {\n", (s > 2 ? "," : "")
		for (k = 1; k in keys; k++)
			printf "      \"%s\": %s,\n", keys[k], quoted(about[s, keys[k]])
		printf "      \"checks\": %s\n    }", json_checks(s, "      ")
	}
	print (subjects > 1 ? "\n  " : "") "]\n}"
}

function detail(label, value) { return value == "" ? "" : ", " label value }

function print_text(result,    s, i, row, word) {
	word["pass"] = "passed"
	word["fail"] = "FAILED"
	word["skip"] = "not run"
	for (s = 1; s <= subjects; s++) {
		if (s == 1)
			print "Host, with Linux " ENVIRON["KERNEL"]
		else
			print "Card " subject[s] detail("", about[s, "device"]) detail("", about[s, "model"]) \
				detail("", about[s, "link"]) detail("firmware ", about[s, "firmware"])
		for (i = 1; i <= checks[s]; i++) {
			split(check[s, i], row, "\t")
			printf "  %-10s %-8s %s\n", row[2], word[row[3]], row[4]
		}
	}
	if (result == "unchecked")
		print subjects == 1 ? "Not a pass: this host has no card for mlx5_core." : "Not a pass: no port is configured, and no loopback could run."
	else
		printf "%s: %d checks passed, %d failed and %d could not run.\n", result == "pass" ? "Passed" : "FAILED",
			count["pass"], count["fail"], count["skip"]
}

END {
	verdict = count["fail"] ? "fail" : cards_checked ? "pass" : "unchecked"
	if (ENVIRON["JSON"] != "")
		print_json(verdict)
	else
		print_text(verdict)
	exit verdict != "pass"
}
