#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What cleaning while recording allows: --stop-on, --keep-last, --fraction and the live view.
# shellcheck disable=SC2154 # record_helpers and bats set them
# shellcheck disable=SC2030,SC2031 # each test numbers its own records
load helpers
load record_helpers

# Records of a real-time task on CPU 0, from words EVENT@TIME, numbered on from $seq.
records() {
	local word

	for word; do
		perl -e 'print pack("QLCCCC", $ARGV[0] | 42 << 48, $ARGV[1], 0, $ARGV[2], $ARGV[3], 0)' \
			"${word#*@}" $((++seq)) "${word%@*}" "${flags:-1}"
	done
}

# That many switches of 1 us at 2.6 GHz, from a time on.
switches() {
	perl -e 'for (0 .. 2 * $ARGV[0] - 1) {
		print pack("QLCCCC", $ARGV[1] + 2600 * $_ | 42 << 48, $ARGV[2] + $_, 0, 104 + $_ % 2, 1, 0) }' \
		"$1" "$2" $((seq + 1))
	seq=$((seq + 2 * $1))
}

stop_on() {
	preen record --replay t.bin --clock-rate 2.6GHz -o "$(mktemp -u out.XXXXXX)" --stop-on "$@"
}

@test "--stop-on stops at the first sample above the bound, and shows it" {
	{
		switches 200 1000
		records 104@2000000 105@2130000 104@3000000 105@3260000 104@4000000 105@4520000
		switches 500000 5000000
	} >t.bin
	run -3 stop_on 'SCHED>1us' --stop-on 'cxs > 50 us'
	assert_contains "$output" "CXS took 100.000 us"
	assert_contains "$output" 3260000
	assert_equal "$(manifest out.* '[.stop_reason, .trigger.overhead, .trigger.duration_ns == 1e5,
		.complete, .streams[0].records < 1e6] | @csv')" '"stop-on","CXS",true,true,true'
	run -0 stop_on 'CXS>200us'
}

@test "a sample that the sanitizer or the pairing rejects never triggers" {
	{
		switches 200 1000
		records 104@2000000 105@9000000 104@2100000 105@2102600 # its END is a spike
		records 104@1000 105@2200000                            # its START is a dip
		records 104@2300000 && flags=5 records 105@2600000      # an interrupt came
		records 104@2700000 && seq=$((seq + 2000))              # records were lost
		records 105@3000000 100@3000100 208@900000 106@3000200  # an implausible latency
		switches 200 4000000
	} >t.bin
	run -0 stop_on 'CXS>50us' --stop-on 'RELEASE_LATENCY>50us'
	flags=0 records 104@6000000 105@6300000 >>t.bin
	run -0 stop_on 'CXS>50us'
	run -3 stop_on 'CXS>50us' --tasks all
}

@test "the last record of a quiet stream triggers only once it has its verdict" {
	start_piped_recording --stop-on 'CXS>50us' -o out
	{ switches 200 1000 && records 104@2000000 105@9000000; } >&"$feed"
	sleep 1.8
	{ records 104@2100000 105@2102600 104@3000000 105@3520000; } >&"$feed"
	sleep 1.8
	records 104@4000000 >&"$feed"
	finish_recording 3
	assert_contains "$(cat log)" "CXS took 200.000 us"
}

@test "--keep-last writes nothing until it stops, and then only the recent past" {
	start_piped_recording --keep-last 1s --stop-on 'CXS>50us' -o out
	switches 50000 1000 >&"$feed"
	sleep 3
	assert_equal "$(cat out/*.raw out/*.clean | wc -c)" 0
	{ switches 1000 300000000 && records 104@400000000 105@400260000 104@500000000; } >recent
	cat recent >&"$feed"
	finish_recording 3
	cmp recent out/pipe.raw
	assert_equal "$(manifest out '[.complete, .keep_last_s == 1, .streams[0].lost] | @csv')" \
		true,true,0
	assert_clean_reproduces out
}

@test "--keep-last stays within its memory, and says when that cut the window short" {
	gen_trace 32M >t.bin
	run -0 preen record --replay t.bin --clock-rate 2.6GHz --keep-last 1h --max-size 4M -o out
	assert_contains "$output" "--max-size"
	size=$(stat -c %s out/t.raw)
	((size > 3 << 20 && size <= 4 << 20))
	cmp <(tail -c "$size" t.bin) out/t.raw
	assert_clean_reproduces out
}

@test "what is drained after the outlier does not push it out of the window" {
	{ switches 200 1000 && records 104@2000000 105@2260000 && switches 9 3000000; } >t.bin
	gen_trace --perfect 1M >busy.bin
	others=()
	for _ in $(seq 20); do
		others+=(--replay busy.bin)
	done
	run -3 stop_on 'CXS>99us' --keep-last 1h --max-size 4M "${others[@]}"
	cmp t.bin out.*/t.raw
}

@test "an outlier that waits behind a hole is still in the window" {
	start_piped_recording --keep-last 100ms --stop-on 'CXS>50us' -o out
	{ switches 200 1000 && seq=$((seq + 1)) && records 104@2000000 105@2260000; } >early
	switches 1000 3000000 >late
	cat early >&"$feed"
	sleep 2
	cat late >&"$feed"
	finish_recording 3
	cat early late | cmp - out/pipe.raw
}

@test "the window reaches back from when the outlier happened, not from when it was read" {
	need_bpf
	start_recording --source bpf --keep-last 1s --stop-on 'RELEASE_LATENCY>1ns' -o out
	sleep 1.2
	# Another real-time task may have ended it already.
	kill -STOP "$recorder" || true
	taskset -c 0 sh -c 'pingpong 5000; chrt -f 1 sleep 0.01' >/dev/null
	sleep 1.2
	kill -CONT "$recorder" || true
	finish_recording 3
	preen export out --to csv --tasks all -o samples.csv
	sort -t, -nk4 samples.csv | awk -F, -v kept="$(manifest out .kept_s)" '
		NR == 2 { first = $4 }
		$1 == "RELEASE_LATENCY" && !hit { hit = $4 }
		END { exit !(hit && (hit - first) / 1e9 > kept - 0.1) }'
}

@test "tasks that never end their pairs do not blind --stop-on" {
	perl -e 'print pack("QLCCCC", 1000 * $_ | $_ + 99 << 48, $_, 0, 10, 1, 0) for 1 .. 3000' >t.bin
	seq=3000
	records 10@4000000 11@4260000 104@5000000 >>t.bin
	run -3 stop_on 'SYSCALL_IN>50us'
}

@test "--keep-last keeps the names and parameters of LITMUS^RT's tasks" {
	perl -e 'print pack("CCSLa16", 1, 0, 77, 0, "worker"), pack("CCSLLLLL", 2, 0, 77, 0, 10, 100, 0, 0);
		print pack("CCSLQQ", 3, 0, 77, $_, 100 * $_, 100 * $_ + 100),
		      pack("CCSLQQ", 7, 0, 77, $_, 100 * $_ + 10, 20) for 1 .. 200000' >st.bin
	preen record --replay st.bin --keep-last 1h --max-size 4M -o out 2>log
	(($(stat -c %s out/st.raw) < 4 << 20))
	cmp -n 48 st.bin out/st.raw
}

@test "--keep-last under a storm loses nothing, in flat memory" {
	need_bpf
	"$ROOT/tests/soak/record-flight.sh" 12
}

@test "a run that is not kept says so, leaves nothing and passes on the command's status" {
	gen_trace 64K >t.bin
	run -7 preen record --replay t.bin --fraction 1e-12 -o out -- sh -c 'exit 7'
	assert_contains "$output" "not kept"
	assert_equal "$(ls)" t.bin
	PREEN_FRACTION=1e-12 preen record --replay t.bin --fraction 4/4 -o out 2>log
	assert_equal "$(manifest out '.fraction == 1')" true
}

@test "a malformed fraction is a usage error" {
	gen_trace 64K >t.bin
	for value in 0 10 10% 1/0 0/0 1/ /10 0,1 -0.1 nan 1/2/3 0x1p-2; do
		run -2 preen record --replay t.bin --fraction $value
		PREEN_FRACTION=$value run -2 preen record --replay t.bin
		assert_contains "$output" PREEN_FRACTION
	done
	assert_equal "$(ls)" t.bin
}

@test "the kept share is the fraction" {
	"$ROOT/tests/soak/record-fraction.sh" 300
}

@test "on a terminal the view is live, and ends with the counts and maxima of preen stats" {
	gen_trace --cpus 16 --locks 4M >many.bin
	gen_trace --shape late-bound 4M >late.bin
	gen_trace 1M >one.bin
	mkfifo pipe
	TERM=xterm script -qec "preen record --clock-rate 2.6GHz --buffer-size 192K -o out \
		--replay many.bin --replay late.bin --replay pipe -- \
		sh -c 'exec >pipe; cat one.bin; until grep -q records/[s] screen; do sleep 0.1; done'" \
		-f screen >/dev/null
	assert_contains "$(cat screen)" "on disk"
	preen stats out --format json | jq -r '.[] | select(.samples > 0) |
		[.overhead, .samples, .max] | @tsv' | xargs printf '%s %d %.3f\n' | sort >expected
	(($(wc -l <expected) > 5))
	sed -n '/^overhead /,$p' screen | grep -oE '[A-Z_2]+ +[0-9]+ +[0-9.]+ us' |
		awk '{ print $1, $2, $3 }' | sort | diff expected -
}

@test "Ctrl-Z and Ctrl-\\ give the whole terminal back" {
	mkfifo pipe
	cat >keys <<-'EOS'
		set -m
		ulimit -c 0
		preen record --replay pipe -o "$1" -- \
			sh -c "until grep -q records/[s] screen; do sleep 0.1; done; kill -$1 0"
		echo back
		kill -9 %1
	EOS
	for signal in TSTP QUIT; do
		TERM=xterm script -qc "bash keys $signal" -f screen >/dev/null
		assert_equal "$(grep -aoE $'\e\\[[0-9;]*r|back' screen | tail -n 2 | xargs)" $'\e[r back'
	done
}

@test "a second Ctrl-C ends a recording that waits for the disk, and leaves the terminal whole" {
	mkfifo pipe
	echo "until grep -q records/s screen; do sleep 0.1; done; kill -INT \$PPID" >keys
	TERM=xterm script -qc "strace -o /dev/null -P '$PWD/out/pipe.raw' \
		-e inject=sync_file_range:delay_enter=1200ms -e inject=fsync:signal=INT \
		preen record --replay pipe -o out -- sh keys" -f screen >/dev/null
	assert_equal "$(manifest out .complete)" false
	assert_equal "$(grep -aoE $'\e\\[[0-9;]*r' screen | tail -n 1)" $'\e[r'
}

@test "without a terminal there is no view" {
	mkfifo pipe
	run -0 preen record --replay pipe -d 500ms -o out
	refute_contains "$output" $'\e'
	refute_contains "$output" "records/s"
}
