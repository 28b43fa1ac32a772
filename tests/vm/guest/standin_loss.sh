# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# Loss and pace on the stand-in driver, in time counted by instructions.

# starved NAME OPTION...: leaves the driver's tally from before it as NAME-before.tally.
starved() {
	keep_report "$1-before"
	start_recording "$@" --sched --fail-on-loss
	starve "$1"
	stop "$1"
	keep_report "$1"
}

# Another program reads one device, while the others' buffers overflow.
trace_one_cpu() {
	step other ftcat -s 24000 /dev/litmus/sched_trace0 503 504 505 506
}

load_standin overhead_records=2048
starved first
starved second
trace_one_cpu
starved after-other

trace_one_cpu
cat /dev/litmus/sched_trace* >/dev/null
echo on >/proc/sys/kernel/printk_devkmsg
# Enough to push every older message out of the log.
awk 'BEGIN { for (i = 0; i < 6000; i++) { printf "<7>%800s\n", "-"; fflush() } }' >/dev/kmsg
starved overwritten

keep_report schedule-before
start_wrapper overheads ft-trace-overheads
start_wrapper schedule st-trace-schedule
starve overheads schedule
stop overheads schedule
keep_report schedule

exec 3</dev/litmus/sched_trace1
starved shared
exec 3<&-

# Another program's close ends among the recorder's.
start_recording crossed --sched --cpus 0-1
starve crossed
cat /dev/litmus/ft_msg_trace3 &
usleep 300000
stop crossed
wait

load_standin
start_recording flight --sched --keep-last 500ms
starve flight
sleep 2
stop flight

mv /dev/kmsg /dev/hidden
starved no-log
step no-log-healthy preen record -o no-log-healthy --sched --fail-on-loss -d 1s
mv /dev/hidden /dev/kmsg

# released NAME PERIOD-US DELAY-MS: after a silence, one task is admitted and released.
released() {
	start_recording "$1" --sched -e TICK
	sleep 1
	set_parameter standin admit "$2"
	set_parameter standin release "$3"
	sleep 1
	stop "$1"
	keep_report "$1"
}

for records in 256 512; do
	load_standin sched_rate=0 sched_records=$records
	released sudden-$records 200 0
done
load_standin sched_rate=0
released announced 50 50

load_standin sched_rate=0
set_parameter standin admit 50
start_recording late --sched -e TICK
sleep 1
set_parameter standin release 50
sleep 1
stop late
keep_report late

load_standin cpu_rate=1000 msg_rate=100 sched_rate=0
start_recording light --sched
for period in 8000 20000 45000 90000; do
	set_parameter standin admit $period
done
set_parameter standin release 100
sleep 3
awk '/^voluntary_ctxt_switches/ { print $2 }' "/proc/$(cat /tmp/light.pid)/status" >light.sleeps
stop light
keep_report light
