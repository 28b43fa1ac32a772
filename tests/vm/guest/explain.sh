# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Records each of the robot's troubles.
for trouble in hog low-hog low-hog-timerfd overrun budget inversion inheritance; do
	step $trouble preen record --source bpf --sched -e timer_latency -o $trouble -- \
		robot $trouble 10000 20
done

# The servo stalls in a job while the recorder loses records, and then catches up.
start_recording loss --source bpf --sched -e timer_latency --buffer-size 64K
kill -STOP "$(cat /tmp/loss.pid)"
await test -e /tmp/go | robot stall 10000 6 >stalls &
await test -s stalls
pingpong 3000 >/dev/null
usleep 100000
kill -CONT "$(cat /tmp/loss.pid)"
usleep 500000
touch /tmp/go
wait $!
kill -TERM "$(cat /tmp/loss.pid)"
finish loss

# Real-time tasks get 12 ms of every 50, and a troubled job needs 19.
echo 12000 >/proc/sys/kernel/sched_rt_runtime_us
echo 50000 >/proc/sys/kernel/sched_rt_period_us
step throttling preen record --source bpf --sched -e timer_latency -o throttling -- \
	robot overrun 10000 20
