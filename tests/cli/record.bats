#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Recording, with replays as the source.
# shellcheck disable=SC2154 # record_helpers and bats set them
# shellcheck disable=SC2016 # the traced shells expand these
load helpers
load expected
load record_helpers

@test "every sanitizer case replays to its raw and clean bytes and counters, with both engines" {
	while read -r name rate counters; do
		flags=()
		[[ $rate == - ]] || flags=(--clock-rate "${rate}GHz")
		for io in uring read; do
			preen record --io $io --replay "$CASES/sanitizer/$name.raw" -o "$name-$io" \
				"${flags[@]}" 2>log
			cmp "$CASES/sanitizer/$name.raw" "$name-$io/$name.raw"
			cmp "$CASES/sanitizer/$name.clean" "$name-$io/$name.clean"
			assert_equal "$(manifest "$name-$io" '[.io, (.streams[0] | .records, .lost, .holes,
				.reordered, .non_monotonic, .blocked_moves, .implausible)] | @tsv')" \
				"$io	$counters"
		done
	done < <(tail -n +2 "$CASES/sanitizer/cases.tsv" | cut -f 1-9)
}

@test "online clean files equal preen clean's, also where verdicts come from far behind" {
	gen_trace 20M >one.bin
	gen_trace --cpus 16 8M >many.bin
	gen_trace --foreign --cpus 4 4M >foreign.bin
	for shape in all-holes silent-cpu unbounded late-bound; do
		gen_trace --shape $shape 4M >$shape.bin
	done
	for io in uring read; do
		preen record --io $io --clock-rate 2.6GHz --buffer-size 192K -o $io \
			--replay={one,many,foreign,all-holes,silent-cpu,unbounded,late-bound}.bin 2>log
		for file in *.bin; do
			cmp "$file" "$io/${file%.bin}.raw"
		done
		assert_clean_reproduces $io
	done
	for name in one many all-holes silent-cpu unbounded late-bound; do
		clean_by_hand $name $name.bin | cmp - read/$name.clean
	done
}

@test "the manifest describes the run" {
	gen_trace 64K >"a trace.bin"
	run -0 --separate-stderr preen record --replay "a trace.bin" --clock-rate 2.6GHz -o out
	assert_equal "$output" ""
	assert_contains "$stderr" "4096"
	assert_contains "$stderr" "context switches"
	assert_equal "$(manifest out '[.format, .complete, .source, .clock.hz == 2.6e9, .host, .kernel,
		.stop_reason, .streams[0].name, .recorder.max_rss_bytes > 0] | @csv')" \
		"1,true,\"replay\",true,\"$(uname -n)\",\"$(uname -r)\",\"end of input\",\"a trace\",true"
}

@test "an unknown rate is said, and the option named" {
	gen_trace 64K >t.bin
	run -0 preen record --replay t.bin -o out
	assert_contains "$output" "--clock-rate"
	assert_equal "$(manifest out .streams[0].implausible)" 0
}

@test "a capture is never overwritten, and without -o each run gets a new directory" {
	gen_trace 64K >t.bin
	gen_trace --seed 2 32K >u.bin
	preen record --replay t.bin -o out 2>log
	run -1 preen record --replay u.bin -o out
	assert_contains "$output" "never overwritten"
	assert_equal "$(ls out)" $'manifest.json\nt.clean\nt.raw'
	for _ in 1 2 3; do
		preen record --replay t.bin 2>log
	done
	assert_equal "$(find capture-* -name t.raw | wc -l)" 3
}

@test "an output never replaces the input or another file" {
	gen_trace 64K >t.raw
	cp t.raw before
	run -1 preen record --replay t.raw -o .
	cmp t.raw before
	mkdir out
	echo mine >out/t.clean
	run -1 preen record --replay t.raw -o out
	assert_equal "$(ls out)-$(cat out/t.clean)" t.clean-mine
}

@test "two files with one base name become two streams" {
	mkdir a b
	gen_trace 64K >a/t.bin
	gen_trace --seed 2 32K >b/t.bin
	preen record --replay a/t.bin --replay b/t.bin -o out 2>log
	cmp a/t.bin "out/$(manifest out .streams[0].name).raw"
	cmp b/t.bin "out/$(manifest out .streams[1].name).raw"
}

@test "what is not a trace is refused, from a file or a pipe" {
	run -1 preen record --replay "$CASES/input/not-a-trace.txt" -o out
	assert_contains "$output" "not-a-trace.txt"
	[[ ! -e out ]]
	run -1 preen record --replay missing.bin -o out
	assert_contains "$output" "missing.bin: No such file"
	run -1 preen record --replay <(cat "$CASES/input/not-a-trace.txt") -o out
	assert_contains "$output" "text"
}

@test "a clean file is not cleaned again" {
	gen_trace 64K >t.bin
	preen record --replay t.bin -o out 2>log
	run -1 preen record --replay out/t.clean -o again
	assert_contains "$output" "clean already"
}

@test "pipes replay in any pieces, order and byte order" {
	gen_trace 1M >a.bin
	gen_trace --foreign --cpus 4 1M >b.bin
	for io in uring read; do
		mkfifo a b
		start_recording --io $io --replay a --replay b --clock-rate 2.6GHz -o $io
		dd if=b.bin of=b bs=1001 status=none
		dd if=a.bin of=a bs=777 status=none
		finish_recording 0
		cmp a.bin $io/a.raw
		cmp b.bin $io/b.raw
		assert_clean_reproduces $io
		rm a b
	done
	gen_trace 1M | preen record --replay - -o piped 2>log
	cmp a.bin piped/*.raw
}

@test "a FIFO on standard input ends, though its writer left before preen came" {
	gen_trace 4K >t.bin
	mkfifo pipe
	cat t.bin >pipe &
	{ wait $! && preen record --replay - -d 30s -o out 2>log; } <pipe
	assert_equal "$(manifest out .stop_reason)" "end of input"
	cmp t.bin out/*.raw
}

@test "a pipe on standard input may be another user's" {
	need_root
	gen_trace 1M >t.bin
	gen_trace 1M | (chown 65534 /dev/stdin &&
		setpriv --bounding-set=-all preen record --replay - -o out 2>log)
	cmp t.bin out/*.raw
}

@test "each stop signal drains to the end" {
	gen_trace 256K >t.bin
	for signal in INT TERM HUP USR1; do
		start_piped_recording -o $signal
		cat t.bin >&"$feed"
		kill -$signal "$recorder"
		finish_recording 0
		cmp t.bin $signal/pipe.raw
		assert_equal "$(manifest $signal '[.complete, .stop_reason] | @csv')" 'true,"signal"'
	done
}

@test "a duration stops a silent source" {
	mkfifo pipe
	preen record --replay pipe -d 100ms -o out 2>log
	assert_equal "$(manifest out '[.stop_reason, .duration_s >= 0.1] | @csv')" '"duration",true'
}

@test "a size stops a replay right there" {
	gen_trace 4M >t.bin
	preen record --replay t.bin --max-size 1M -o out 2>log
	cmp <(head -c 1M t.bin) out/t.raw
	assert_equal "$(manifest out .stop_reason)" size
	assert_clean_reproduces out
}

@test "the command starts once recording has, and its status is passed on" {
	gen_trace 256K >t.bin
	mkfifo pipe
	run -7 preen record --replay pipe -o out -- \
		sh -c 'test -e out/manifest.json && cat t.bin >pipe && exit 7'
	cmp t.bin out/pipe.raw
	assert_equal "$(manifest out '[.complete, .command[0]] | @csv')" 'true,"sh"'
	run -137 preen record --replay pipe -o killed -- sh -c 'kill -9 $$'
}

@test "a command that outlasts the recording is ended" {
	mkfifo pipe
	run -0 preen record --replay pipe -d 200ms -o out -- sh -c 'echo $$ >pid; exec sleep 600'
	[[ ! -s pid || ! -d /proc/$(cat pid) ]]
}

@test "a stopped command can still clean up, and one that ignores SIGTERM is killed" {
	start_piped_recording -o stopped -- sh -c 'trap "touch tidy; exit" TERM; echo $$ >pid; kill -STOP $$'
	wait_until test -s pid
	wait_until grep -q stopped "/proc/$(cat pid)/status"
	kill "$recorder"
	finish_recording 0
	[[ -e tidy ]]
	run -0 preen record --replay pipe -o deaf -- sh -c 'trap "" TERM; kill $PPID; exec sleep 600'
	assert_contains "$output" "killing it"
}

@test "with standard error closed, no message reaches another descriptor" {
	mkfifo pipe
	preen record --replay pipe -o out -- sh -c 'readlink /proc/$PPID/fd/2 >stderr' 2>&-
	assert_equal "$(cat stderr)" /dev/null
}

@test "a command that cannot run is an error, and leaves no capture" {
	mkfifo pipe
	run -1 preen record --replay pipe -o out -- ./nothing
	assert_contains "$output" "cannot run ./nothing"
	[[ ! -e out ]]
}

@test "loss is reported unasked, and --fail-on-loss makes it exit 3" {
	run -0 preen record --replay "$CASES/sanitizer/swap-after-5-lost.raw" -o a
	assert_contains "$output" "5 records were lost"
	run -3 preen record --replay "$CASES/sanitizer/swap-after-5-lost.raw" -o b --fail-on-loss
	run -0 preen record --replay "$CASES/sanitizer/spike.raw" -o c --fail-on-loss
	refute_contains "$output" "were lost"
}

@test "malformed options are usage errors, and create nothing" {
	gen_trace 64K >t.bin
	for option in --duration={30,-1s,nans} --max-size={0,2X} --io=aio --priority={0,100} \
		--clock-rate={2.6,nanGHz,2\,6GHz} --stop-on={CXS,CXS\>50,NOPE\>1us,CXS\>1us} \
		--keep-last=10 --housekeeping=a --source=bpf --events=CXS stray; do
		run -2 preen record --replay t.bin -o out "$option"
		[[ ! -e out ]]
	done
	run -2 preen record -e NOPE -o out
}

@test "without devices, --source device says where they come from" {
	run -1 preen record --source device -o out
	assert_contains "$output" "no Feather-Trace devices"
	[[ ! -e out ]]
}

@test "where io_uring is refused, auto falls back and uring says why" {
	gen_trace 1M >t.bin
	refuse=(strace -f -o /dev/null -e inject=io_uring_setup:error=ENOSYS)
	"${refuse[@]}" preen record --replay t.bin -o out 2>log
	assert_equal "$(manifest out .io)" read
	cmp t.bin out/t.raw
	run -1 "${refuse[@]}" preen record --replay t.bin --io uring -o other
	assert_contains "$output" "no usable io_uring"
}

@test "the recorder keeps to its CPUs, priority and locked memory, and the command does not" {
	need_root
	gen_trace 8M >t.bin
	inspect='grep -h Cpus_allowed_list /proc/self/status; chrt -p $$ | cut -d: -f2; ulimit -n;
		grep -E "^(VmLck|SigIgn|SigBlk)" /proc/self/status'
	ulimit -Sn 1000
	for io in uring read; do
		start_piped_recording --io $io --housekeeping 0 --priority 7 -o $io -- \
			sh -c "{ $inspect; } >command.tmp; mv command.tmp command-$io; exec sleep 600"
		cat t.bin >&"$feed"
		wait_until test -s $io/pipe.raw -a -e command-$io
		threads=("/proc/$recorder/task/"*)
		((${#threads[@]} > 1 && ${#threads[@]} <= 4))
		for thread in "${threads[@]}"; do
			assert_equal "$(awk '/Cpus_allowed_list/ { print $2 }' "$thread/status")" 0
			assert_contains "$(chrt -p "${thread##*/}")" "priority: 7"
		done
		(($(awk '/VmLck/ { print $2 }' "/proc/$recorder/status") > 0))
		kill "$recorder"
		finish_recording 0
		sh -c "$inspect" >expected &
		wait $!
		diff expected command-$io
	done
}
