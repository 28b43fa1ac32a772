# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# For guest scripts. The guest does the steps and keeps what happened; the host judges it.

milliseconds() {
	read -r uptime _ </proc/uptime
	echo "${uptime%.*}${uptime#*.}0" | sed 's/^0*\(.\)/\1/'
}

# start NAME COMMAND...: runs it in the background, into NAME.out and NAME.err. Sets $pid.
start() {
	echo "$1" >/dev/console
	: >"/out/$1.out"
	: >"/out/$1.err"
	milliseconds >"/tmp/$1.began"
	(
		name=$1
		shift
		exec "$@" >"/out/$name.out" 2>"/out/$name.err"
	) &
	pid=$!
	echo $pid >"/tmp/$1.pid"
}

# finish NAME: waits for it, and leaves NAME.status and NAME.ms, how long it ran.
finish() {
	status=0
	wait "$(cat "/tmp/$1.pid")" || status=$?
	echo $status >"/out/$1.status"
	echo $(($(milliseconds) - $(cat "/tmp/$1.began"))) >"/out/$1.ms"
}

# step NAME COMMAND...: both. The script goes on whatever the command's status.
step() {
	start "$@"
	finish "$1"
}

# await COMMAND...: retries it until it succeeds, and fails after a minute.
await() {
	tries=0
	until "$@"; do
		tries=$((tries + 1))
		if [ $tries -gt 1200 ]; then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		usleep 50000
	done
}

# Mounts an empty disk on /disk, with the ext4 driver.
mount_disk() {
	mke2fs -q -b 4096 -i 262144 /dev/vdb 1048576 >/dev/null
	modprobe -qa crc32c_generic ext4 || true
	mkdir /disk
	mount -t ext4 /dev/vdb /disk
}

# start_recording NAME OPTION...: records into the capture NAME, and returns once that has begun.
start_recording() {
	start "$1" preen record -o "$@"
	await grep -q ': recording' "/out/$1.err"
}

# list_both NAME OPTION...: `preen list` as the steps NAME and NAME-json.
list_both() {
	listing=$1
	shift
	step "$listing" preen list "$@"
	step "$listing-json" preen list --json "$@"
}

# load_standin PARAMETER...: afresh, with devices for four CPUs unless told otherwise.
load_standin() {
	[ ! -d /sys/module/standin ] || rmmod standin
	insmod /modules/standin.ko cpus=4 "$@"
}

# set_parameter MODULE NAME VALUE
set_parameter() {
	echo "$3" >"/sys/module/$1/parameters/$2"
}

# Leaves what the stand-in saw as NAME.tally and NAME.calls.
keep_report() {
	cat /proc/litmus/tally >"/out/$1.tally"
	cat /proc/litmus/calls >"/out/$1.calls"
}

# The context switches of the whole machine so far.
switches() {
	awk '/^ctxt/ { print $2 }' /proc/stat
}

# start_wrapper NAME COMMAND...: in the directory NAME. Returns once it is recording.
start_wrapper() {
	mkdir "/out/$1"
	cd "/out/$1" || exit
	start "$@" -s x
	cd /out || exit
	await grep -q 'Waiting for SIGUSR1' "$1.out"
}

# stop NAME...: all at the same moment.
stop() {
	for stopped; do
		kill -USR1 "$(cat "/tmp/$stopped.pid")"
	done
	for stopped; do
		finish "$stopped"
	done
}

# starve NAME...: suspends them for 0.4 s, as real-time tasks on every CPU would.
starve() {
	for signal in STOP CONT; do
		for name; do
			kill -$signal "$(cat "/tmp/$name.pid")"
		done
		usleep 400000
	done
}
