# SPDX-License-Identifier: GPL-2.0
# Print a line for each cycle that lockdep reports in a kernel log: the names of its
# locks from #0 upwards, without the numbers that tell classes of one name apart.

/possible circular locking dependency detected/ {
	cycles[++count] = ""
}

count && match($0, /-> #[0-9]+ \(.*\)\{/) {
	lock = substr($0, RSTART, RLENGTH - 2)
	sub(/^[^(]*\(/, "", lock)
	sub(/#[0-9]+/, "", lock)
	cycles[count] = lock (cycles[count] == "" ? "" : " -> ") cycles[count]
}

END {
	for (n = 1; n <= count; n++)
		print cycles[n] == "" ? "unreadable" : cycles[n]
}
