#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `preen record` on the stand-in for LITMUS^RT's driver.
load ../cli/helpers
load vm
load standin

setup_file() {
	boot_guest smp standin_smp.sh -k 6.12 -c 4 -M tests/vm/driver
	boot_guest counted standin_record.sh -i -M tests/vm/driver
}

# assert_cleans_alike CAPTURE: its clean files are those that `preen clean` makes of its raw ones.
assert_cleans_alike() {
	local copy=$BATS_TEST_TMPDIR/$1 file

	cp -r "$1" "$copy"
	rm "$copy"/*.clean
	preen clean "$copy"
	for file in "$1"/*.clean; do
		cmp "$file" "$copy/${file##*/}"
	done
}

@test "on 4 CPUs, the raw files of 8 devices are what the driver produced, with both engines" {
	enter_guest smp
	for io in uring read; do
		step_exited $io 0
		assert_is_capture $io 8
		assert_nothing_dropped $io
		assert_manifest $io ".io == \"$io\" and .plugin == \"GSN-EDF\""
		assert_manifest $io 'all(.streams[]; .records > 0 and .lost == 0)'
		assert_cleans_alike $io
	done
	kernel_log_is_clean
}

@test "record opens all, enables all, disables all, reads each to its end, and closes" {
	enter_guest counted
	for io in uring read; do
		assert_equal "$(phases overflow-$io)" 'open enable disable end close closed'
		assert_equal "$(awk '$2 == "end" { print $3 }' overflow-$io.calls | sort -u | wc -l)" 8
		assert_left_idle overflow-$io
	done
}

@test "an END is enabled before its START and disabled after it, and IPIs on msg devices only" {
	enter_guest smp
	assert_equal "$(awk '$3 == "ft_cpu_trace3" && $4 ~ /^10[45]$/ { print $2, $4 }' uring.calls |
		xargs)" 'enable 105 enable 104 disable 104 disable 105'
	assert_equal "$(awk '$2 == "enable" && $3 == "ft_msg_trace0" { print $4 }' uring.calls |
		xargs)" '193 192 191 190'
	run -1 grep -E 'enable ft_cpu_trace. 19[0-3]' uring.calls
}

@test "lost is what the driver dropped between the first and last delivered records" {
	enter_guest counted
	for io in uring read; do
		step_exited overflow-$io 3
		assert_is_capture overflow-$io 8
		assert_manifest overflow-$io 'all(.streams[]; .lost > 0)'
		assert_equal "$(jq '.streams[].lost' overflow-$io/manifest.json)" \
			"$(awk '/^ft_/ { print $5 }' overflow-$io.tally)"
	done
}

@test "closing takes one second, for 8 devices and for 768" {
	enter_guest counted
	for name in overflow-uring overflow-read cpus-256; do
		ms=$(awk '$2 == "close" && !first { first = $1 } END { print $1 - first }' $name.calls)
		((ms >= 1000 && ms < 1500)) || fail "$name: $ms ms"
	done
}

@test "if one device cannot be opened or enabled, none records" {
	enter_guest counted
	for name in no-open no-enable; do
		step_exited $name 1
		assert_contains "$(cat $name.err)" /dev/litmus/ft_msg_trace2
		assert_left_idle $name
		[[ ! -e $name ]]
	done
	assert_equal "$(phases no-open)" 'open close closed'
	assert_equal "$(phases no-enable)" 'open enable disable close closed'
}

@test "--sched loses nothing from 512-record buffers at 40,000 records a second" {
	enter_guest counted
	for io in uring read; do
		step_exited sched-$io 0
		assert_is_capture sched-$io 12
		assert_nothing_dropped sched-$io
		(($(tallied sched-$io sched_trace3 stored) > 35000))
	done
}

@test "--sched leaves out an offline CPU, and records from before it began" {
	enter_guest counted
	step_exited offline 0
	assert_contains "$(cat offline.err)" 'sched_trace2: left out'
	assert_is_capture offline 11
	step_exited stale 0
	assert_contains "$(cat stale.err)" 'sched_trace1: left out 1024 records'
	assert_equal "$(stat -c %s stale/sched1.raw)" \
		$((24 * ($(tallied stale sched_trace1 stored) - 1024)))
}

@test "overheads and the schedule lie on one timeline" {
	enter_guest counted
	# Once a millisecond the driver makes a CXS and ten jobs, from two clocks.
	assert_query sched-read '.samples > 900 and .beside_a_job >= .samples - 20' "
		select count(*) as samples, sum(exists (select 1 from sched where sched.cpu = 0 and
			sched.ts between samples.ts and samples.ts + 200000)) as beside_a_job
		from samples where overhead = 'CXS' and cpu = 0"
}

@test "a device that ignores O_NONBLOCK is named, and recorded" {
	enter_guest counted
	for io in uring read; do
		step_exited sleepy-$io 0
		assert_contains "$(cat sleepy-$io.err)" 'ignores O_NONBLOCK'
		assert_is_capture sleepy-$io 8
		assert_manifest sleepy-$io '.duration_s < 2.1'
	done
}

@test "a device that gives EIO or vanishes stops the recording, which keeps what it has" {
	local -A cause=([fail_read]='Input/output error' [vanish]='No such device')

	enter_guest counted
	for name in {fail_read,vanish}-{uring,read}; do
		step_exited "$name" 1
		assert_contains "$(cat "$name.err")" "ft_cpu_trace2: ${cause[${name%-*}]}"
		assert_manifest "$name" '.stop_reason == "error" and all(.streams[]; .records > 1000)'
		assert_equal "$(stat -c %s "$name"/cpu[0-3].raw)" \
			"$(awk '/^ft_cpu/ { print 16 * $3 }' "$name.tally")"
		assert_cleans_alike "$name"
	done
	assert_is_stream fail_read-read/cpu3.raw fail_read-read ft_cpu_trace3
}

@test "a second recording is refused, and takes nothing from the first" {
	enter_guest counted
	step_exited second 1
	assert_contains "$(cat second.err)" 'another recording'
	step_exited first 0
	assert_is_capture first 8
}

@test "devices are found as /dev/litmus!NAME, and as one ft_trace0" {
	enter_guest counted
	assert_is_capture flat-names 8
	step_exited one-device 0
	assert_is_stream one-device/cpu0.raw one-device ft_cpu_trace0
	assert_contains "$(cat one-device.calls)" 'enable ft_cpu_trace0 190'
}

@test "256 CPUs with three streams each fit the default descriptor limit, and more is refused" {
	enter_guest counted
	step_exited cpus-256 0
	assert_is_capture cpus-256 768
	assert_nothing_dropped cpus-256
	assert_manifest cpus-256 'all(.streams[]; .records > 0)'
	step_exited few-descriptors 1
	assert_contains "$(cat few-descriptors.err)" 'ulimit -Hn'
	step_exited cpus-257 1
	assert_contains "$(cat cpus-257.err)" 'CPUs 0-255'
	[[ ! -e few-descriptors && ! -e cpus-257 ]]
}

@test "--stop-on with --keep-last catches one delay, among spikes that the sanitizer rejects" {
	enter_guest counted
	step_exited flight 3
	assert_equal "$(cat flight.bytes)" 0
	assert_manifest flight '.duration_s > 8 and all(.streams[:4][]; .non_monotonic > 0)'
	assert_manifest flight '.trigger | .cpu == 0 and (.duration_ns / 1000 | floor) == 200'
	assert_cleans_alike flight
	assert_query flight '.delays == 1 and .before >= 3 and .before < 4' "
		select count(*) as delays, (max(ts) - (select min(ts) from samples)) / 1e9 as before
		from samples where overhead = 'CXS' and dur > 50000"
}

@test "record drains on the release master, and says that --priority is no help" {
	enter_guest smp
	step_exited master 0
	assert_manifest master '.release_master == 2 and .housekeeping == [2]'
	assert_contains "$(cat master.err)" '--priority does not help'
	assert_manifest not-master '.release_master == 2 and .housekeeping == [1]'
	assert_manifest read '.release_master == null'
}

@test "system calls are recorded only on request, and their STARTs are counted as unstamped" {
	enter_guest counted
	run -1 grep -E ' enable .* (10|11|20|21)$' unasked.calls
	step_exited syscalls 0
	# Of the rejected records, the driver's spikes are all that may be called so.
	unstamped=$(preen dump syscalls/cpu0.raw | grep -c SYSCALL_IN_START)
	((unstamped > 50))
	assert_manifest syscalls ".streams[0].unstamped == $unstamped"
	assert_contains "$(cat syscalls.err)" "$((4 * unstamped)) SYSCALL_IN_STARTs were never stamped"
	(($(awk '$1 == "cpu0" { print $5 }' syscalls.err) <= 2))
}

@test "record names what was asked for and never came, and calls an empty capture that" {
	enter_guest counted
	step_exited never 0
	assert_equal "$(grep -o 'no record of [^ ]*' never.err | xargs)" \
		'no record of TICK no record of locks'
	step_exited empty 0
	assert_contains "$(cat empty.err)" 'nothing was recorded'
	step_exited unasked 0
	run -1 grep -E 'no record of|nothing was|cannot give' unasked.err
}

@test "the kernel logs no complaint" {
	enter_guest counted
	kernel_log_is_clean
}

@test "ftcat -c calibrates from each CPU before it enables, and -v keeps out of the data" {
	enter_guest smp
	step_exited calibrate 0
	assert_equal "$(awk '$2 == "calibrate" { print $4 }' calibrate.calls | xargs)" '0 1 2 3'
	assert_equal "$(phases calibrate)" 'open calibrate enable disable end close closed'
	assert_is_stream calibrate.out calibrate ft_msg_trace1
	(($(stat -c %s calibrate.out) >= 1600))
}

@test "a script starts ft-trace-overheads, waits for its line, and stops it by name" {
	enter_guest smp
	step_exited wrapper 0
	assert_equal "$(cat wrapper.out)" "$(for device in {cpu,msg}={0..3}; do
		echo "[II] Recording /dev/litmus/ft_${device/=/_trace} ->" \
			"overheads_host=guest_scheduler=GSN-EDF_trace=my-run-1_$device.bin"
	done)"$'\nWaiting for SIGUSR1 to end tracing...\nEnding Trace...'
	assert_equal "$(grep -c ' enable ' wrapper-ready.calls)" $((4 * (18 + 4)))
	[[ -f wrapper.children && ! -s wrapper.children ]]
	assert_wrapped wrapper overheads GSN-EDF my-run-1
}

@test "list names the devices, enables nothing, and does not claim to know the events" {
	enter_guest counted
	assert_table_lists_alike list
	assert_equal "$(listed list-json '.devices[].path')" \
		"$(echo /dev/litmus/{ft_{cpu,msg}_trace{0..3},sched_trace{0,1,3}})"
	assert_contains "$(cat list.err)" 'sched_trace2: left out'
	assert_equal "$(listed list-json '[counters.available] | unique[]')" null
	assert_equal "$(listed list-json '[counters | .last_uid - .uid] | unique[]')" 3
	assert_equal "$(phases list)" 'open close closed open close closed'
	assert_equal "$(listed list-cpus '.devices[].name')" 'cpu1 cpu3 msg1 msg3 sched1 sched3'
}

@test "list gives no cores for the one device of an old kernel" {
	enter_guest counted
	assert_table_lists_alike list-one
	assert_equal "$(listed list-one-json '.devices[0] | .path, .cores')" '/dev/litmus/ft_trace0 null'
}
