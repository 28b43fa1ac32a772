# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# The settings by which a distribution restricts tracing and io_uring.

# capable NAME OPTION...: records as a user who has only CAP_BPF and CAP_PERFMON.
capable() {
	name=$1
	shift
	step "$name" /usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups \
		--inh-caps +bpf,+perfmon --ambient-caps +bpf,+perfmon \
		preen record -o "$name" "$@" -- yield_storm 20ms
}

chmod 777 / /out
echo 3 >/proc/sys/kernel/perf_event_paranoid
capable default --sched
capable named -e CXS
step root preen record -o root -e CXS -- yield_storm 20ms
echo 2 >/proc/sys/kernel/perf_event_paranoid
capable lowered -e CXS

echo 2 >/proc/sys/kernel/io_uring_disabled
step uring preen record -o uring --io uring -- true
step any-io preen record -o any-io -- true
