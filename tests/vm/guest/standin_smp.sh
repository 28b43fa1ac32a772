# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# The stand-in driver on four CPUs, in real time.

mount_disk
for io in uring read; do
	load_standin overhead_records=1048576
	step $io preen record -o /disk/$io --io $io -d 1s
	keep_report $io
	cp -r /disk/$io .
done

load_standin release_master=2
step master preen record -o master -d 100ms --priority 10
step not-master preen record -o not-master -d 100ms --housekeeping 1

load_standin
step calibrate ftcat -c -v -s 1600 /dev/litmus/ft_msg_trace1 SEND_RESCHED_END SEND_RESCHED_START
keep_report calibrate

load_standin
mkdir wrapper
cd wrapper || exit
start wrapper ft-trace-overheads -s 'my run/1'
await grep -q 'Waiting for SIGUSR1' ../wrapper.out
keep_report wrapper-ready
cat "/proc/$pid/task/"*/children >../wrapper.children
await sh -c 'test -s ./*_msg=3.bin'
killall -s SIGUSR1 ft-trace-overheads
finish wrapper
keep_report wrapper
