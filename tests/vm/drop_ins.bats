#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# ftcat and the wrappers on the stand-in for LITMUS^RT's driver.
load ../cli/helpers
load vm
load standin

setup_file() {
	boot_guest counted standin_drop_ins.sh -i -M tests/vm/driver
}

setup() {
	enter_scratch
	enter_guest counted
}

@test "the stand-in passes the protocol checks that the module passes" {
	for check in reads blocking writes overflow; do
		step_exited protocol-$check 0
	done
	kernel_log_is_clean
}

@test "ftcat disables, drains and exits 0 on INT, TERM, USR1 and HUP" {
	for signal in INT TERM USR1 HUP; do
		step_exited $signal 0
		assert_is_stream $signal.out $signal ft_cpu_trace0
		assert_equal "$(phases $signal)" 'open enable disable end close closed'
		assert_equal "$(cat $signal.err)" "Disabling 2 events.
/dev/litmus/ft_cpu_trace0: $(stat -c %s $signal.out) bytes read."
	done
}

@test "ftcat -p gives its pid once every event is enabled, and never if that fails" {
	cmp TERM.pid TERM.real-pid
	assert_equal "$(grep -c ' enable ' TERM-ready.calls)" 2
	[[ ! -s failed.pid ]]
	step_exited bad-pid-file 1
	assert_contains "$(cat bad-pid-file.err)" /nowhere
}

@test "further signals do ftcat no harm" {
	step_exited twice 0
	assert_is_stream twice.out twice ft_cpu_trace0
	assert_equal "$(wc -l <twice.err)" 2
}

@test "a killed ftcat has written all that is a second old" {
	step_exited killed 137
	assert_is_stream killed.out killed ft_cpu_trace0
	[[ -s killed.out ]]
}

@test "ftcat works on a device that ignores O_NONBLOCK" {
	step_exited sleepy 0
	assert_is_stream sleepy.out sleepy ft_cpu_trace0
	assert_left_idle sleepy
	[[ -s sleepy.out ]]
}

@test "ftcat enables 201 events, unknown ones too, and copies 24-byte records" {
	step_exited many 0
	assert_equal "$(awk '$2 == "enable" { print $4 }' many.calls)" "$(seq 400 600)"
	assert_is_stream many.out many sched_trace0
	assert_left_idle many
	[[ -s many.out ]]
}

@test "ftcat with no events ends at once" {
	step_exited no-events 0
	[[ ! -s no-events.out ]]
}

@test "ftcat --clean writes what ftsort makes of its output" {
	step_exited cleaning 0
	cp cleaning.out "$BATS_TEST_TMPDIR/sorted"
	ftsort -c 1 "$BATS_TEST_TMPDIR/sorted"
	cmp cleaning.clean "$BATS_TEST_TMPDIR/sorted"
	run -1 cmp cleaning.clean cleaning.out
}

@test "ftcat exits 1 on a read error, a full disk or a closed pipe, and disables its events" {
	step_exited read-error 1
	assert_contains "$(cat read-error.err)" 'Input/output error'
	[[ -s read-error.out ]]
	step_exited full 1
	assert_contains "$(cat full.err)" 'No space left'
	assert_equal "$(cat pipe.ftcat)" 1
	assert_left_idle errors
}

@test "ftcat exits 1, 2 and 3 where it cannot open, enable and calibrate" {
	step_exited no-open 1
	step_exited no-enable 2
	step_exited no-calibration 3
}

@test "a wrapper ends, with nothing enabled and no files, if one device fails to start" {
	for fault in fail_open fail_enable; do
		step_exited $fault 1
		assert_contains "$(cat $fault.err)" ft_msg_trace2
		[[ -f $fault.out && ! -s $fault.out ]]
		rmdir $fault
		assert_left_idle $fault
	done
}

@test "SIGTERM ends a wrapper like SIGUSR1, and leaves no reader" {
	step_exited terminated 0
	assert_wrapped terminated overheads GSN-EDF x
	assert_left_idle terminated
}

@test "st-trace-schedule and st_trace record every sched_trace device" {
	for name in st-trace-schedule st_trace; do
		step_exited $name 0
		assert_nothing_dropped $name
		assert_equal "$(awk '$2 == "enable" && $3 == "sched_trace0" { print $4 }' $name.calls)" \
			"$(seq 501 511)"
	done
	assert_wrapped st-trace-schedule schedule GSN-EDF x
	assert_equal "$(cd st_trace && echo *)" "$(echo st-x-{0..3}.bin st-x.json)"
	for cpu in 0 1 2 3; do
		assert_is_stream "st_trace/st-x-$cpu.bin" st_trace "sched_trace$cpu"
	done
}

@test "Enter ends a wrapper, and SHOWSCHED names the scheduler" {
	step_exited enter 0
	assert_equal "$(tail -n +5 enter.out)" $'Press Enter to end tracing...\nEnding Trace...'
	assert_wrapped enter schedule MY-OWN-PLUGIN x
	ms=$(awk 'NR == 1 { first = $1 } $2 == "disable" { print $1 - first; exit }' enter.calls)
	((ms > 1500 && ms < 2500))
}
