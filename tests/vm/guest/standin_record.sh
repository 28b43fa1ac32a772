# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# `preen record` on the stand-in driver. Time is counted in instructions, so it is the same on
# any host.

# try NAME OPTION...
try() {
	step "$1" preen record -o "$@"
	keep_report "$1"
}

for io in uring read; do
	load_standin overhead_records=256
	start_recording overflow-$io --io $io -d 2s --fail-on-loss
	starve overflow-$io
	finish overflow-$io
	keep_report overflow-$io

	load_standin sched_rate=40000
	try sched-$io --io $io --sched -d 1s

	load_standin ignore_nonblock=1 msg_rate=0
	try sleepy-$io --io $io -d 2s

	for fault in fail_read vanish; do
		load_standin
		start_recording $fault-$io --io $io
		sleep 1
		set_parameter standin $fault ft_cpu_trace2
		finish $fault-$io
		keep_report $fault-$io
	done
done

load_standin fail_open=ft_msg_trace2
try no-open -d 1s
load_standin fail_enable=ft_msg_trace2
try no-enable -d 1s
load_standin offline=sched_trace2
try offline --sched -d 100ms

load_standin offline=sched_trace2
list_both list
keep_report list
step list-cpus preen list --json --cpus 1,3

# Reading one sched_trace device fills the others, whose records outlive it.
load_standin sched_records=1024
step filler ftcat -s 48000 /dev/litmus/sched_trace0 503 504 505 506
try stale --sched -d 100ms

load_standin
try unasked -d 100ms
try never -d 100ms -e TICK,CXS,locks
try empty -d 100ms -e TICK
try syscalls -d 100ms -e syscalls,scheduler

load_standin
start_recording first
step second preen record -o second -d 1s
kill "$(cat /tmp/first.pid)"
finish first
keep_report first

load_standin cpu_rate=2000 msg_rate=200 sched_rate=200
start_recording flight --sched --keep-last 3s --stop-on 'CXS>50us' -d 1m
sleep 8
cat flight/*.raw flight/*.clean | wc -c >flight.bytes
set_parameter standin delay_us 200
finish flight

load_standin
for device in /dev/litmus/*; do
	mv "$device" "/dev/litmus!${device##*/}"
done
try flat-names -d 100ms
rm /dev/litmus!*

load_standin
mv /dev/litmus/ft_cpu_trace0 /dev/litmus/ft_trace0
rm /dev/litmus/ft_???_trace*
try one-device -d 100ms
list_both list-one
rm /dev/litmus/ft_trace0

load_standin cpus=256 overhead_records=1024 cpu_rate=100 msg_rate=100 sched_rate=100
ulimit -Sn 1024
ulimit -Hn 4096
try cpus-256 --sched -d 1s
step few-descriptors sh -c 'ulimit -n 1024; preen record -o few-descriptors --sched -d 1s'
load_standin cpus=257 overhead_records=1024
try cpus-257 --sched -d 1s
