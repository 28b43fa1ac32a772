# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Tasks that fill both CPUs of a LITMUS^RT machine.
busy='-s 1.2 1 2 0.5'
task_set overload 20 "$busy" "$busy" "$busy" "$busy"

# The kernel's counts since boot, asked of one device after the other.
keep_counts() {
	for device in /dev/litmus/sched_trace*; do
		: <"$device"
		dmesg | sed -n 's/.*Failed trace writes: //p' | tail -n 1
	done >"$1.counts"
}

setsched GSN-EDF
for name in first second; do
	record_tasks $name overload
	keep_counts $name
done

# Another program traces one CPU, so that the other's buffer fills unread.
start other ftcat -p other.pid /dev/litmus/sched_trace0 503 504 505 506
await test -s other.pid
sh /tmp/overload
stop other
keep_counts other
record_tasks third overload
keep_counts third

start_wrapper overheads ft-trace-overheads
start_wrapper schedule st-trace-schedule
sh /tmp/overload
stop overheads schedule
keep_counts schedule

mv /dev/kmsg /dev/hidden
record_tasks no-log overload
mv /dev/hidden /dev/kmsg

setsched Linux
echo 1 >/proc/litmus/release_master
setsched GSN-EDF
record_tasks master overload
