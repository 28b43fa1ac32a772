# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# The module, on two CPUs.
tracing=/sys/kernel/tracing
cpu0=/dev/litmus/ft_cpu_trace0

# What is patched into the kernel now: kprobes, and functions that ftrace has hooked.
list_hooks() {
	grep -v DISABLED /sys/kernel/debug/kprobes/list | cat - $tracing/enabled_functions
}

# Whether a switch calls into the module.
list_calls() {
	echo >$tracing/trace
	echo 'p:probe preen:on_sched_switch' >$tracing/kprobe_events
	echo 1 >$tracing/events/kprobes/enable
	usleep 10000
	echo 0 >$tracing/events/kprobes/enable
	sed /^#/d $tracing/trace
	echo >$tracing/kprobe_events
}

echo 4194304 >/proc/sys/kernel/pid_max
echo 4000000 >/proc/sys/kernel/ns_last_pid
mount -t debugfs debugfs /sys/kernel/debug
insmod /modules/standin.ko
step beside insmod /modules/preen.ko
rmmod standin
step too-small insmod /modules/preen.ko cpu_records=63
dmesg -c >refusals.log

insmod /modules/preen.ko cpu_records=64 msg_records=200000 sched_records=262144
stat -c '%a %U %n' /dev/litmus/* >modes
for check in reads blocking writes overflow status poll epoll; do
	step protocol-$check device_protocol $check
done
start_recording overflow -e CXS
kill -STOP "$pid"
taskset 1 pingpong 200 >overflow.tasks
kill -CONT "$pid"
kill "$pid"
finish overflow
set_parameter preen cpu_records 262144

list_both list
step list-user su user -c 'preen list --json'
step user su user -c 'preen record --source device -o /tmp/mine -d 1s'
chmod 666 $cpu0
step user-chmod su user -c "ftcat $cpu0"

echo 'p:device_read preen:ft_read_iter' >$tracing/kprobe_events
echo 1 >$tracing/events/kprobes/enable
step switches preen record -o switches --sched --io uring -- pingpong 500
echo 0 >$tracing/events/kprobes/enable
grep device_read $tracing/trace >readers
echo >$tracing/kprobe_events
step real-time preen record -o real-time --sched --io read -- \
	cyclictest -q -p 80 -l 50 -i 5000
step overrun preen record -o overrun -- overrun
step jobs preen record -o jobs --sched -- rt_workload 20000 20
step twins preen record -o twins --sched -- sh -c 'for twin in 1 2; do
	echo 4100000 >/proc/sys/kernel/ns_last_pid; /bin/usleep 1; done'
start poller taskset 2 sh -c 'touch polling; while [ ! -e enough ]; do :; done'
await test -e polling
step polled taskset 1 preen record -o polled --sched -e CXS -d 20ms
touch enough
finish poller
cp /tmp/poller.pid .

if [ -x /reference/ftcat ]; then
	start reference /reference/ftcat -p reference.pid $cpu0 CXS_END CXS_START
	await test -s reference.pid
	taskset 1 pingpong 200 >reference.tasks
	kill -USR1 "$pid"
	finish reference
fi

start one ftcat -p one.pid $cpu0 CXS_END CXS_START
start other ftcat -p other.pid $cpu0 CXS_END CXS_START
await test -s one.pid -a -s other.pid
step list-busy preen list --json
list_hooks >hooks-enabled
list_calls >calls-enabled
taskset 1 pingpong 500 >shared.tasks
kill -USR1 "$(cat one.pid)" "$(cat other.pid)"
finish one
finish other
list_hooks >hooks-idle
list_calls >calls-idle

start_recording hotplug --sched
echo 0 >/sys/devices/system/cpu/cpu1/online
echo 1 >/sys/devices/system/cpu/cpu1/online
taskset 2 pingpong 200 >hotplug.tasks
echo 0 >/sys/devices/system/cpu/cpu1/online
step in-use rmmod preen
kill "$(cat /tmp/hotplug.pid)"
finish hotplug
step offline preen record -o offline --sched -d 100ms
echo 1 >/sys/devices/system/cpu/cpu1/online

step no-ipis preen record -o no-ipis -e SEND_RESCHED -d 10ms

rmmod preen
ls /dev >after-unloading
