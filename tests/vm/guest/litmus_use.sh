# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# What users do on LITMUS^RT, on four CPUs.
task_set global 20 '1 8 0.3' '2 20 0.3' '3 30 0.3' '2 10 0.3'
task_set partitioned 20 '-p 0 -q 1 1 8 0.3' '-p 0 -q 2 3 20 0.3' '-p 1 -q 1 2 10 0.3'
task_set reserved 20 '-p 0 -R -s 0.5 2 10 0.3' '-p 1 -R -s 0.5 2 20 0.3'

for run in GSN-EDF:global PFAIR:global C-EDF:partitioned PSN-EDF:partitioned P-FP:partitioned \
	P-RES:reserved; do
	[ "$run" != C-EDF:partitioned ] || echo L1 >/proc/litmus/plugins/C-EDF/cluster
	setsched "${run%:*}"
	record_tasks "${run%:*}" "${run#*:}"
done

for run in PSN-EDF:FMLP P-FP:MPCP; do
	protocol=${run#*:}
	setsched "${run%:*}"
	task_set locking 20 "-p 0 -q 1 -X $protocol -L 2.7 -Q 1 3 10 1" \
		"-p 1 -q 2 -X $protocol -L 2.7 -Q 1 3 10 1"
	record_tasks "$protocol" locking
done
record_tasks syscalls locking -e all

setsched GSN-EDF
task_set overrunning 20 '-e -s 1.5 2 10 0.3'
record_tasks budget overrunning
record_tasks caught global --keep-last 100ms --stop-on 'CXS>1ns'
step tick preen record -o tick -e TICK,QUANTUM_BOUNDARY -d 100ms --priority 50
start calibrate ftcat -c -p calibrate.pid /dev/litmus/ft_msg_trace1 SEND_RESCHED_END SEND_RESCHED_START
await test -s calibrate.pid
sh /tmp/global
stop calibrate
step static /data/preen record -o static --sched --fail-on-loss -- sh /tmp/global

# The tasks run at 20,000 records a second from their release on. The second time, they are
# admitted before the recording begins.
setsched PSN-EDF
fast='-p 3 -s 0.01 0.1 1 0.5'
task_set fast 0 "$fast" "$fast" "$fast" "$fast" "$fast"
record_tasks fast fast -e RELEASE
for _ in 1 2 3 4 5; do
	rtspin -w -p 3 -s 0.01 0.1 1 2 &
done
await grep -q 'release = 5' /proc/litmus/stats
step late preen record -o late --sched --fail-on-loss -e RELEASE -- \
	sh -c 'usleep 300000; release_ts -d 0; usleep 400000; killall rtspin'
wait
