# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# Prints "LOAD RECORDER SWITCHES" for each way to record the stand-in's 8 devices to ext4: the
# context switches of the whole machine in ten seconds of recording and a sync, less those of the
# same with no recorder.
cpu_events='101 100 103 102 105 104 107 106 208 209'
msg_events='191 190'

count_window() {
	sleep 1
	sync
	before=$(switches)
	sleep 10
	sync
	echo $(($(switches) - before))
}

has_lines() {
	[ "$(wc -l <"$2")" -eq "$1" ]
}

start_reference() {
	: >pids
	for cpu in 0 1 2 3; do
		# shellcheck disable=SC2086 # a word each
		/reference/ftcat -p pids /dev/litmus/ft_cpu_trace$cpu $cpu_events >cpu$cpu.bin 2>log &
		# shellcheck disable=SC2086
		/reference/ftcat -p pids /dev/litmus/ft_msg_trace$cpu $msg_events >msg$cpu.bin 2>log &
	done
	await has_lines 8 pids
	pid=$(cat pids)
}

start_record() {
	start_recording capture
}

start_overheads() {
	start wrapper ft-trace-overheads -s x
	await grep -q Waiting /out/wrapper.out
}

# measure LOAD RECORDER
measure() {
	"start_$2"
	echo "$1 $2 $(($(count_window) - quiet))"
	# shellcheck disable=SC2086 # a word each
	kill -USR1 $pid
	wait
	awk '$4 { print $1 " dropped records"; exit 1 }' /proc/litmus/tally
	rm -r ./*
}

mount_disk
mkdir /disk/run
cd /disk/run || exit
# The first window holds what is left of booting and mounting.
count_window >/dev/null
quiet=$(count_window)
for load in idle busy; do
	case $load in
	idle) load_standin cpu_rate=100 msg_rate=0 ;;
	busy) load_standin cpu_rate=50000 msg_rate=5000 ;;
	esac
	[ ! -x /reference/ftcat ] || measure "$load" reference
	measure "$load" record
	measure "$load" overheads
done
