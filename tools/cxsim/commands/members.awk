# SPDX-License-Identifier: GPL-2.0
# usage: awk -f members.awk mlx5_ifc.h
# List the members of each layout, so that strict.c can name any bit.

function layout_in(word) {
	sub(/^mlx5_ifc_/, "", word)
	sub(/_bits$/, "", word)
	return word
}

/^struct mlx5_ifc_[a-zA-Z0-9_]+_bits \{/ { layout = layout_in($2); depth = 1; next }
!depth { next }

{ gsub(/\/\*.*/, ""); gsub(/[[;]/, " &") }
/\{/ { depth++; first = ""; next }
/^\}/ { depth = 0; next }

# A union that is written in place goes by its name, or else by its first member's.
/\}/ {
	if ($2 != ";")
		first = $2
	if (--depth == 1 && first != "")
		print "MEMBER(" layout ", " first ")"
	next
}

{ name = $1 == "u8" ? $2 : ($1 == "struct" || $1 == "union") ? $3 : "" }
name == "" { next }
depth > 1 { if (first == "") first = name; next }
$1 == "struct" && $2 ~ /_bits$/ { print "NESTED(" layout ", " name ", " layout_in($2) ")"; next }
{ print "MEMBER(" layout ", " name ")" }
