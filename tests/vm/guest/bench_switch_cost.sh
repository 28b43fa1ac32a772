# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# Prints "NAME INSTRUCTIONS" for each tracer: what it adds to a switch between two ordinary tasks,
# with its wake-up. Nobody reads meanwhile. Needs boot -i, where a nanosecond is an instruction.
rounds=2000

now() {
	awk '/^now at/ { print $3; exit }' /proc/timer_list
}

# Under SCHED_BATCH a wake-up preempts nobody, so each round is the same two switches. The least of
# three runs leaves out the kernel's periodic work.
time_switch() {
	# A task that has just gone to sleep can stay in the run queue, and make each choice dearer.
	usleep 300000
	for _ in 1 2 3; do
		began=$(now)
		chrt -b 0 pingpong $rounds >/dev/null
		echo $((($(now) - began) / (2 * rounds)))
	done | sort -n | head -n 1
}

# measure NAME: for the tracer that has been started under that name.
measure() {
	kill -STOP "$pid"
	echo "$1 $(($(time_switch) - untraced))"
	kill -CONT "$pid"
	kill -TERM "$pid"
	finish "$1"
	rm -r "$1"
}

# preen_cost NAME OPTION...
preen_cost() {
	start_recording "$@"
	measure "$1"
}

untraced=$(time_switch)
insmod /modules/preen.ko cpu_records=65536 sched_records=65536
for source in bpf device; do
	preen_cost $source-default --source $source
	preen_cost $source-sched --source $source --sched
	preen_cost $source-jobs --source $source --sched -e TICK
done

start perf perf sched record -q -m 16M -o perf -- sh -c 'touch /tmp/recording; exec sleep 600'
await test -e /tmp/recording
measure perf

echo 1 >/sys/kernel/tracing/events/sched/sched_switch/enable
echo "ftrace $(($(time_switch) - untraced))"
