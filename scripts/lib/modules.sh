# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The modules that we can rebuild: one folder with a module.conf for each.

# One line a module: name, config symbol, when to build, kernel folder, our folder.
module_table=$(cd "$top" && awk -F ': *' '
	{ value[$1] = $2 }
	$1 == "Folder" {
		dir = FILENAME
		sub(/\/module.conf$/, "", dir)
		print value["Module"], value["Config"], value["Build"], $2, dir
	}' ./mlx5_*/module.conf ./ipoib/module.conf ./ulp/*/module.conf ./importers/*/module.conf)

module_column() {
	while read -r column_1 column_2 column_3 column_4 column_5; do
		[ "$column_1" = "$1" ] || continue
		case $2 in 2) echo "$column_2" ;; 3) echo "$column_3" ;; 4) echo "$column_4" ;; 5) echo "$column_5" ;; esac
	done <<END
$module_table
END
}
module_config() { module_column "$1" 2; }
module_build() { module_column "$1" 3; }
module_folder() { module_column "$1" 4; }
module_glue() { echo "$top/$(module_column "$1" 5)"; }
module_glues() { echo "$module_table" | cut -d ' ' -f 5; }
# The files of those folders that go into a build. A README.md does not.
# shellcheck disable=SC2046
module_glue_files() (cd "$top" && find -L $(module_glues) -type f ! -name README.md)
module_field() { field "$2" "$(module_glue "$1")/module.conf"; }
all_modules() { echo "$module_table" | cut -d ' ' -f 1; }

# kernel_has MODULE CONFIG-FILE VALUE: does its option match that, with the feature that we mend?
kernel_has() {
	grep -qsx "CONFIG_$(module_config "$1")=$3" "$2" || return
	feature=$(module_field "$1" Feature)
	[ -z "$feature" ] || grep -qx "CONFIG_$feature=y" "$2"
}

has_module() { kernel_has "$1" "$2" m; }

# modules_listing KEY FILE: the modules in whose KEY line a pattern matches FILE.
modules_listing() (
	set -f
	echo "$module_table" | while read -r listed _ _ _ glue_dir; do
		while read -r key patterns; do
			[ "$key" = "$1:" ] || continue
			for pattern in $patterns; do
				# shellcheck disable=SC2254
				case $2 in $pattern) echo "$listed" && break 2 ;; esac
			done
		done <"$top/$glue_dir/module.conf"
	done
)

# The modules that our fixes and local patches may change, and their folders.
patchable_modules() { echo "$module_table" | awk '$3 != "with-newer" { print $1 }'; }
module_folders() { echo "$module_table" | awk '$3 != "with-newer" { print $4 }' | sort -u; }

# Everything that we take from the kernel's source.
source_paths() {
	echo Makefile
	echo Makefile.rhelver
	echo "$module_table" | cut -d ' ' -f 4 | sort -u
	sed -n 's/=[^ ]*//g; s/^\(Reads\|Moved\): *//p' "$top"/*/module.conf "$top"/ulp/*/module.conf |
		tr ' ' '\n' | sort -u
}

all_fixes() {
	for described in "$top"/patches/*/description; do
		described=${described%/description}
		[ ! -d "$described" ] || echo "${described##*/}"
	done
}
