# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Recordings by trace-cmd, two of them beside one by preen.

# traced NAME OPTION... COMMAND...: records into NAME.dat with the events that the manual gives.
traced() {
	name=$1
	shift
	step "$name" trace-cmd record -o "$name.dat" -i --no-filter -e sched_switch -e 'sched_wak*' \
		-e sched_pi_setprio -e 'hrtimer_*' -e irq -e irq_vectors -e 'sys_*_sched_yield' "$@"
}

# Copying all of the kernel's symbols would take an emulated CPU many seconds for each file.
/usr/bin/grep -A 1 --no-group-separator -F -e _text -e hrtimer_wakeup -e timerfd_tmrproc -e posix_timer_fn \
	-e dl_task_timer -e tick_sched_timer -e tick_nohz_h /proc/kallsyms >/tmp/symbols
mount --bind /tmp/symbols /proc/kallsyms

# overfill NAME OPTION...: into buffers that are too small. NAME.stats has the kernel's counts.
overfill() {
	name=$1
	shift
	trace-cmd start -b 8 -e sched_switch "$@"
	pingpong 1000 >/dev/null
	trace-cmd stop
	cat /sys/kernel/tracing/per_cpu/cpu*/stats >"$name.stats"
	trace-cmd extract -o "$name.dat"
}

traced mono -C mono preen record --sched -o mono -- rt_workload 20000 20
traced local -C local preen record --sched -o local -- rt_workload 20000 20
traced small -C mono rt_workload 20000 20 absolute
step instance trace-cmd record -o instance.dat -B other -e sched_switch pingpong 20
step counter trace-cmd record -o counter.dat -C counter -e sched_switch pingpong 20
step filtered trace-cmd record -o filtered.dat -C local -e sched_switch -f 'prev_pid != 0' pingpong 20
overfill overwritten
overfill refused -O nooverwrite
