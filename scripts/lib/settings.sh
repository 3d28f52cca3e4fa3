# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Reading the settings file. It writes nothing, so that status works on a full disk.

settings_file=${MLX5_BACKPORT_SETTINGS:-/etc/$name/settings.conf}

# Print the settings as lines of key, tab and value.
read_settings() {
	[ -n "${MLX5_BACKPORT_SETTINGS-}" ] || ! is_absent "$settings_file" || return 0
	{ [ -f "$settings_file" ] && [ -r "$settings_file" ]; } ||
		unreadable "cannot read the settings file $settings_file. Check its name, and the permissions of it and its folder."
	[ "$(wc -c <"$settings_file")" -le 65536 ] ||
		unreadable "$settings_file is over 64 KiB, the limit for settings. Check that it is the right file."

	text=$(plain_text "$settings_file") ||
		unreadable "$settings_file is damaged, or cannot be read to its end. Save it again as UTF-8."
	parsed=$(printf '%s\n' "$text" | awk -v fixes="$(all_fixes | joined ' ')" -f "$top/scripts/lib/settings.awk") ||
		unreadable "$settings_file, $parsed."
	[ -n "$parsed" ] || return 0

	# DKMS runs us from another folder, so paths start at the file's own.
	folder=$(cd "$(dirname -- "$settings_file")" && pwd)
	printf '%s\n' "$parsed" | while IFS=$tab read -r key value; do
		case $key:$value in *:/* | cache:yes | cache:no) ;; source* | patches:* | cache:*) value=$folder/$value ;; esac
		printf '%s\t%s\n' "$key" "$value"
	done
}
