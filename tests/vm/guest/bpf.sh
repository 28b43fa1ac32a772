# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# The eBPF source, with pids that do not fit in 16 bits.
echo 4194304 >/proc/sys/kernel/pid_max
echo 4000000 >/proc/sys/kernel/ns_last_pid
step all preen record --source bpf --sched -e all -o all -- \
	sh -c 'pingpong 1000 >counts && cyclictest -q -p 80 -l 50 -i 5000'
step posix preen record --source bpf -o posix -- cyclictest -x -q -p 80 -l 50 -i 5000
step overrun preen record --source bpf -o overrun -- overrun
step jobs preen record --source bpf --sched -o jobs -- rt_workload 20000 20
step default preen record --source bpf -o default -- yield_storm 100ms
