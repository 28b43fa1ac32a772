#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# ftcat on files and pipes. What takes a device is in tests/vm.
# shellcheck disable=SC2030,SC2031 # each test has its own $recorder
load helpers
load record_helpers

start_ftcat() {
	rm -f pipe pids
	mkfifo pipe
	ftcat -p pids pipe "$@" >out 2>log 3>&- &
	recorder=$!
	wait_until test -s pids
	exec {feed}>pipe
}

@test "stdout gets the bytes and nothing else, and stderr the two lines" {
	gen_trace 5M >t.bin
	ftcat -v t.bin CXS_START cxs_end 501 >out 2>log
	cmp t.bin out
	assert_equal "$(tail -n 2 log)" $'Disabling 3 events.\nt.bin: 5242880 bytes read.'
	ftcat <(cat "$CASES/sanitizer/partial-tail.raw") 2>log | cmp - "$CASES/sanitizer/partial-tail.raw"
	ftcat t.bin >>out 2>log
	cmp <(cat t.bin t.bin) out
	{ ftcat t.bin && ftcat t.bin; } >out 2>log
	cmp <(cat t.bin t.bin) out
}

@test "--clean writes what preen clean would" {
	gen_trace --cpus 16 5M >t.bin
	ftcat --clean mine --clock-rate 2.6GHz <(cat t.bin) >out 2>log
	preen clean --clock-rate 2.6GHz t.bin >/dev/null
	cmp t.bin out
	cmp t.clean mine
	model_clean 2.6 t.bin expected
	cmp expected mine
	run -1 ftcat --clean t.bin t.bin
	cmp t.bin out
}

@test "-s 1M is a mebibyte" {
	gen_trace 5M >t.bin
	ftcat -s 1M t.bin 2>log | cmp - <(head -c 1M t.bin)
	ftcat -s 4800 t.bin 2>log | cmp - <(head -c 4800 t.bin)
	run -1 ftcat -s 1X t.bin
}

@test "exit 1 for usage or open, 2 for an event and 3 for calibration" {
	: >empty
	run -1 ftcat
	run -1 ftcat missing CXS_START
	run -2 ftcat empty 12abc
	run -2 ftcat empty CXS
	run -2 ftcat /dev/null CXS_START
	run -3 --separate-stderr ftcat -c -v /dev/null
	assert_equal "$output" ""
}

@test "any number of events can be named" {
	: >empty
	mapfile -t events < <(seq 300)
	run -0 ftcat empty "${events[@]}"
	assert_contains "$output" "Disabling 300 events."
}

@test "-p appends the pid, and a file that cannot be written is an error" {
	: >empty
	echo 1 >pids
	ftcat -p pids empty 2>log &
	wait $!
	assert_equal "$(cat pids)" $'1\n'$!
	run -1 ftcat -p no/such/file empty
	run -1 ftcat -p /dev/full empty
}

@test "a full disk, a closed pipe and a read error are failures" {
	gen_trace 5M >t.bin
	run -1 sh -c 'ftcat t.bin >/dev/full'
	assert_contains "$output" "standard output: No space left on device"
	run -1 bash -o pipefail -c 'ftcat t.bin | true'
	run -1 sh -c 'ftcat /proc/self/mem >out'
	assert_contains "$output" "Input/output error"
}

@test "each signal, and a second one, drains to the end" {
	gen_trace 100000 >t.bin
	for signal in INT TERM USR1 HUP; do
		start_ftcat CXS_START
		cat t.bin >&"$feed"
		kill -$signal "$recorder" "$recorder"
		finish_recording 0
		cmp t.bin out
		assert_equal "$(cat log)" $'Disabling 1 events.\npipe: 100000 bytes read.'
	done
}

@test "no tail is held back for SIGKILL to lose" {
	gen_trace 160 >t.bin
	start_ftcat
	cat t.bin >&"$feed"
	wait_until cmp -s t.bin out
}

@test "a stopped reader holds nothing up while the buffer lasts, and short writes lose nothing" {
	gen_trace 2500K >t.bin
	mkfifo in stalled go
	# With O_NONBLOCK, each write to the pipe is a short one.
	perl -MFcntl -e 'fcntl(STDOUT, F_SETFL, O_NONBLOCK); exec @ARGV' ftcat in >stalled 2>log 3>&- &
	recorder=$!
	{ read -r <go && cat; } <stalled >out 3>&- &
	timeout 60 cat t.bin >in
	echo >go
	wait $!
	finish_recording 0
	cmp t.bin out
}

@test "the wrappers fail without devices or a name, and leave nothing" {
	for wrapper in ft-trace-overheads st-trace-schedule st_trace; do
		run -1 $wrapper -s name
		assert_contains "$output" "no Feather-Trace devices"
		run -1 $wrapper
		[[ $wrapper == st_trace ]] || assert_contains "$output" "needs a name"
	done
	assert_equal "$(ls)" ""
}

@test "a wrapper says if FTCAT names another program" {
	FTCAT=/bin/cat run -1 ft-trace-overheads -s name
	assert_contains "$output" "FTCAT names /bin/cat, which is not started"
	for ftcat in ftcat "$BUILD_DIR/ftcat" ''; do
		FTCAT=$ftcat run -1 ft-trace-overheads -s name
		refute_contains "$output" FTCAT
	done
}

@test "a killed run leaves no half-written clean file, hidden or not" {
	start_ftcat --clean mine
	kill -9 "$recorder"
	finish_recording 137
	assert_equal "$(find . -type f | sort | xargs)" "./log ./out ./pids"
}
