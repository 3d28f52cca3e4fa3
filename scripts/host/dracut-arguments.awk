# SPDX-License-Identifier: GPL-2.0
# Read the build-parameter.txt of a dracut image, and print one argument a line. dracut
# puts each value in single quotes and escapes nothing, so this is not shell code: a
# value ends at the quote before the next option or value.

{ text = text (NR > 1 ? " " : "") $0 }

END {
	text = text " -"
	while (sub(/^ +/, "", text) >= 0 && text != "-") {
		if (text ~ /^-/) {
			match(text, /^[^ ]+/)
			# Its value is not recorded.
			if (substr(text, 1, RLENGTH) != "--logfile")
				print substr(text, 1, RLENGTH)
			text = substr(text, RLENGTH + 1)
		} else if (text ~ /^'/ && match(substr(text, 2), /' +['-]/)) {
			print substr(text, 2, RSTART - 1)
			text = substr(text, RSTART + 2)
		} else {
			exit 1
		}
	}
}
