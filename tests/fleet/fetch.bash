# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A throwaway root with a real package manager, its own repositories and stand-in drivers.
# No systemd runs there, so systemctl is a script that logs its arguments and starts the job.

debian=$release
linux=$(kernel_fact "$KERNEL" version | cut -d - -f 1)
scripts=/usr/lib/mlx5-backport/current/scripts

inside() { "$top/tests/lib/enter" "$root" "$host" "$@"; }

# publish SCRIPT: with the functions of repository.sh.
publish() { inside env "K=$debian" sh -ec ". /checkout/tests/fleet/repository.sh; $1"; }

# prepare_host ID PACKAGE...: call from setup_file.
prepare_host() {
	root=$(kernel_fact "$KERNEL" root)
	prepare_stand_in
	root=$("$top/ci/layer" "$root" "${@:2}")
	export root
	cp -a "$host" "$BATS_FILE_TMPDIR/ready"
	host=$BATS_FILE_TMPDIR/ready
	inside_sh "rm /etc/os-release; echo ID=$1 >/etc/os-release; mkdir -p /run/systemd/system"
	publish make_keys
	program systemctl 'echo "$*" >>/share/systemctl
		case $* in start*fetch.service) start-job fetch ;; esac'
	program start-job '[ -f /share/run-jobs ] && mkdir -p /share/running && mkdir "/share/running/$1" 2>/dev/null || exit 0
		line=$(sed -n "s/^ExecStart=//p" "/etc/systemd/system/mlx5-backport-$1.service")
		env -i PATH=/usr/local/sbin:/usr/sbin:/usr/bin HOME=/root setsid -f sh -c "$line; rmdir /share/running/$1" \
			</dev/null >>/share/job.log 2>&1 9>&-'
	# The package managers give their scripts a PATH of their own.
	inside cp /usr/local/sbin/{systemctl,start-job} /usr/bin
	program systemd-inhibit 'echo "$*" >>/share/inhibit; while [ "${1#--}" != "$1" ]; do shift; done; exec "$@"'
}

setup() {
	host=$BATS_TEST_TMPDIR/host
	cp -a "$BATS_FILE_TMPDIR/ready" "$host"
}

# program NAME SCRIPT
program() {
	mkdir -p "$host/upper/usr/local/sbin"
	printf '#!/bin/sh\n%s\n' "$2" >"$host/upper/usr/local/sbin/$1"
	chmod +x "$host/upper/usr/local/sbin/$1"
}

# runs RELEASE: that is the running kernel, and the one that the helpers look at.
runs() {
	release=$1
	program uname "[ \"\$1\" = -r ] && echo $1 || exec /bin/uname \"\$@\""
}

# with_job COMMAND: run it, and wait for the jobs that it starts.
with_job() {
	inside_sh ": >/share/run-jobs; $1
		timeout 600 sh -c 'while ls /share/running | grep -q .; do sleep 0.5; done'; rm /share/run-jobs"
}

fetch_job() { inside "$scripts/unit-job" fetch; }

job_said() {
	run cat "$host/share/job.log"
	expect 0 "$@"
}

repository_settings() { inside_sh 'find /etc/apt/sources.list* /etc/yum.repos.d /etc/dnf /etc/zypp -type f -exec cksum {} + 2>/dev/null | sort'; }
kept() { inside_sh 'ls /var/lib/mlx5-backport/source 2>/dev/null | xargs'; }
queue() { inside_sh 'ls /var/lib/mlx5-backport/fetch 2>/dev/null | xargs'; }
make_install() { run inside make -s -C /checkout install "$@"; }
