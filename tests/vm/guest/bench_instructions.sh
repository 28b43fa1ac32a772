# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# Prints "NAME INSTRUCTIONS" for each tracer: what it adds to a pipe ping-pong, for each record
# that it makes. Nobody reads meanwhile. Needs boot -i, where a nanosecond is an instruction.
tracing=/sys/kernel/tracing

now() {
	awk '/^now at/ { print $3; exit }' /proc/timer_list
}

time_workload() {
	began=$(now)
	pingpong 5000 >/dev/null
	echo $(($(now) - began))
}

# module NAME DEVICE RECORD-SIZE EVENT...
module() {
	name=$1 device=/dev/litmus/$2 size=$3
	shift 3
	start "$name" ftcat -p "$name.pid" "$device" "$@"
	await test -s "$name.pid"
	kill -STOP "$pid"
	cost=$(($(time_workload) - untraced))
	kill -USR1 "$pid"
	kill -CONT "$pid"
	finish "$name"
	echo "$name $((cost * size / $(wc -c <"$name.out")))"
	rm "$name.out"
}

insmod /modules/preen.ko
time_workload >/dev/null
untraced=$(time_workload)

module overheads ft_cpu_trace0 16 SCHED_END SCHED_START CXS_END CXS_START
module cxs ft_cpu_trace0 16 CXS_END CXS_START
module schedule sched_trace0 24 501 504 505 507 508

echo 8192 >$tracing/buffer_size_kb
echo 1 >$tracing/events/sched/sched_switch/enable
cost=$(($(time_workload) - untraced))
echo 0 >$tracing/events/sched/sched_switch/enable
echo "ftrace $((cost / $(awk '/^(entries|overrun)/ { n += $2 } END { print n }' \
	$tracing/per_cpu/cpu0/stats)))"
