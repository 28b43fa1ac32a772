# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# Loads, records, kills the readers and unloads, $1 times, while other tasks switch all the time.

count_large_allocations() {
	awk '/ pages=/ && $2 > 4194304 { count++ } END { print count + 0 }' /proc/vmallocinfo
}

has_no_buffers() {
	[ "$(count_large_allocations)" -eq "$before" ]
}

before=$(count_large_allocations)
# Unlike a yield, a wait for a pipe leaves the others their share.
pingpong 1000000000000 &
pingpong 1000000000000 &
for round in $(seq "$1"); do
	insmod /modules/preen.ko cpu_records=262144 msg_records=65536 sched_records=65536
	start rival ftcat -p /tmp/ready /dev/litmus/ft_cpu_trace0 CXS_END CXS_START
	start_recording run --sched
	await test -s /tmp/ready -a -s run/sched0.raw
	if [ $((round % 4)) -eq 1 ]; then
		echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/devices/system/cpu/cpu1/online
	fi
	if [ "$round" -eq 1 ] && has_no_buffers; then
		echo "cannot see the buffers in /proc/vmallocinfo"
		exit 1
	fi
	kill -KILL "$pid" "$(cat /tmp/ready)"
	finish run
	finish rival
	[ "$(cat run.status rival.status | xargs)" = '137 137' ]
	rmmod preen
	rm -r run run.* rival.* /tmp/ready
	echo "$round" | tee rounds >/dev/console
done
await has_no_buffers
