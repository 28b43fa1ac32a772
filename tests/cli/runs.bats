#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # run sets stderr
# Runs: which files belong together, that runs do not touch each other, and that schedules stream.
load helpers
load sched

# One job of pid 7 that is released on CPU 0 at 100, and completes on CPU 1 after RESPONSE.
# two_cpus FILE_0 FILE_1 RESPONSE
two_cpus() {
	{ st release 0 7 1 100 900 && st to 0 7 1 101 && st away 0 7 1 102; } >"$1"
	{ st to 1 7 1 103 && st completion 1 7 1 $((100 + $3)) && st away 1 7 1 800; } >"$2"
}

responses() {
	preen jobs --format csv --input-format sched-le "$@" | tail -n +2 | cut -d , -f 5,15 | xargs
}

# What the run called NAME has in each table, given these inputs.
rows_of() {
	local name=$1

	shift
	preen sql --format csv --tasks all "$@" \
		-q "SELECT tid, t.name, t.period, j.job, ts, response, exec_time, preemptions, migrations
			FROM jobs j JOIN thread t USING (utid) WHERE input = '$name' ORDER BY 1, 5" \
		-q "SELECT tid, name, ts, dur, cpu, end_state FROM sched JOIN thread USING (utid)
			WHERE input = '$name' ORDER BY ts, cpu, dur" \
		-q "SELECT ts, dur, overhead, cpu, tid, name FROM samples s LEFT JOIN thread USING (utid)
			WHERE s.input = '$name' ORDER BY stream, record" 2>/dev/null
}

# peak_kib COMMAND...
peak_kib() {
	/usr/bin/time -f %M -o peak "$@" >out 2>err
	cat peak
}

assert_streams() {
	(($(peak_kib preen jobs --summary "$@") < 32768))
	(($(peak_kib preen export --to perfetto -o - "$@") < 32768))
	(($(peak_kib preen plot --kind schedule --length 20ms -o window.svg "$@") < 32768))
}

@test "for any two runs, the first has the same jobs, slices and samples with and without the second" {
	local first second

	cp -r "$CASES/format-1" stock
	cp -r "$CASES/litmus/p-fp-misses" litmus
	cp -r "$CASES/litmus/p-fp-misses" twin
	gen_sched --seed 3 48K st-
	preen record -o replayed --replay st-0.bin --replay st-1.bin 2>/dev/null
	for first in stock litmus replayed; do
		rows_of $first $first >alone
		(($(wc -l <alone) > 200))
		for second in stock litmus twin replayed; do
			[[ $second != "$first" ]] || continue
			rows_of $first $first $second | cmp - alone
			rows_of $first $second $first | cmp - alone
		done
	done
}

@test "beside a stock capture, a LITMUS^RT one keeps its names and periods, and rows name their run" {
	cp -r "$CASES/litmus/p-fp-misses" litmus
	run -0 --separate-stderr preen jobs --summary --format csv litmus "$CASES/format-1"
	assert_equal "${lines[0]##*,}" input
	assert_equal "$(tail -n +2 <<<"$output" | awk -F , '{ print $1, $2, $3, $NF }' | xargs)" \
		"142 rtspin 10000000 litmus 143 rtspin 25000000 litmus 144 rtspin 50000000 litmus"
	run -0 --separate-stderr preen jobs --summary --format csv litmus
	assert_equal "${lines[0]##*,}" missing
}

@test "bare files are one run if they share a directory and the keys or the NAME in their names" {
	mkdir a b
	two_cpus a/0.bin a/1.bin 10
	two_cpus b/0.bin b/1.bin 20
	assert_equal "$(responses a/0.bin b/0.bin ./b/1.bin a/1.bin)" "10,a/0 20,b/0"
	two_cpus s_scheduler=P-FP_trace=x_cpu={0,1}.bin 30
	two_cpus s_scheduler=P-RES_trace=x_cpu={0,1}.bin 40
	assert_equal "$(responses s_*.bin)" "30,s_scheduler=P-FP_trace=x 40,s_scheduler=P-RES_trace=x"
	two_cpus st-my-run-{0,1}.bin 50
	two_cpus st-other-{0,1}.bin 60
	two_cpus st-{0,1}.bin 70
	assert_equal "$(responses st-my* st-other* st-?.bin)" "50,st-my-run 60,st-other 70,st"
	assert_equal "$(responses <(cat st-0.bin) st-1.bin)" 70
}

@test "overheads find their tasks in the schedule of their own run, and in no other" {
	local query='SELECT DISTINCT name FROM samples LEFT JOIN thread USING (utid) WHERE pid = 142'

	cp "$CASES/litmus/p-fp-misses/cpu1.raw" ft.bin
	cp "$CASES/litmus/p-fp-misses/sched0.raw" st-x-0.bin
	cp "$CASES/litmus/p-fp-misses/sched1.raw" st-x-1.bin
	assert_equal "$(ask "$query" ft.bin st-x-?.bin)" rtspin
	mv ft.bin overheads_trace=x_cpu=1.bin
	mv st-x-0.bin schedule_trace=x_cpu=0.bin
	mv st-x-1.bin schedule_trace=x_cpu=1.bin
	assert_equal "$(ask "$query" ./*trace=x*)" rtspin
	mv overheads_trace={x,y}_cpu=1.bin
	assert_equal "$(ask "$query AND name IS NOT NULL" ./*trace=*)" ""
}

@test "a summary, the Perfetto export and a window take under 32 MiB on 4 million records" {
	gen_sched --cpus 8 --tasks 48 96M st-
	assert_streams st-*.bin
}

@test "stats --worst and the report take under 64 MiB on 256 CPUs" {
	gen_trace --cpus 256 32M >ft.bin
	gen_sched --cpus 256 --tasks 1024 48M st-
	(($(peak_kib preen stats --clock-rate 2.6GHz --worst 10 ./*.bin) < 65536))
	assert_contains "$(<out)" TIMER_LATENCY
	(($(peak_kib preen report --clock-rate 2.6GHz -o report.html ./*.bin) < 65536))
	assert_contains "$(<report.html)" TIMER_LATENCY
}

@test "SQL's records take under 64 MiB, and are whole and in order" {
	local count=$((3 << 19)) name

	# A record of a.bin comes every 10 ns, and one of b.bin 5 ns after it.
	for name in a b; do
		perl -e 'print pack "Q<L<C4", 10 * $_ + $ARGV[1], $_, 0, 104 + $_ % 2, 1, 0 for 0 .. $ARGV[0] - 1' \
			$count "$([[ $name == a ]] && echo 10 || echo 15)" >$name.bin
	done
	(($(peak_kib preen sql --clock-rate 1GHz --input-format overheads-le --format csv a.bin b.bin \
		-q "SELECT count(*), sum(ts = 10 + 5 * rowid AND seq = rowid / 2) FROM records" \
		-q "SELECT input, sum(record) FROM records GROUP BY input" \
		-q "SELECT input, seq FROM records WHERE ts = 7000015") < 65536))
	assert_equal "$(grep '^[0-9ab]' out | paste -sd ' ')" "$((2 * count)),$((2 * count)) \
a.bin,$((count * (count - 1) / 2)) b.bin,$((count * (count - 1) / 2)) b.bin,700000"
	TMPDIR=missing run -1 preen sql a.bin -q 'SELECT count(*) FROM records'
	assert_contains "$output" "a temporary file"
}

@test "a record far ahead of its time does not make them hold the rest" {
	gen_sched --cpus 2 --tasks 8 48M st-
	cp st-0.bin in-order
	{ st block 0 9999 1 $((1 << 50)) && cat in-order; } >st-0.bin
	assert_streams --input-format sched-le st-*.bin
	assert_equal "$(preen jobs --summary --format csv --input-format sched-le st-*.bin 2>/dev/null)" \
		"$(preen jobs --summary --format csv in-order st-1.bin 2>/dev/null)"
}

@test "lost completions do not make them hold the jobs, and the one that completes is still found" {
	perl -e 'print pack "CCvVQ<Q<", 3, 0, 6, 1, 1000, 2000;
		print pack "CCvVQ<Q<", 3, 0, 7 + $_ % 500, $_, 100000 * $_, 100000 * $_ + 50 for 1 .. 1500000;
		print pack "CCvVQ<Q<", 7, 0, 6, 1, 200000001000, 0' >st-0.bin
	assert_streams st-0.bin
	run -0 --separate-stderr preen jobs --format csv st-0.bin
	assert_equal "$(cut -d , -f 1,5 <<<"${lines[*]:1}")" 6,200000000000
	assert_contains "$stderr" "1500000 of 1500001 jobs never completed"
}

@test "a schedule whose names number the CPUs in another way is one run" {
	local case=$CASES/litmus/gsn-edf whole

	whole=$(preen jobs --format csv "$case")
	mkdir cpu{0,1}
	tee core=0.bin cpu0/sched.bin n=1.bin <"$case/sched0.raw" >/dev/null
	tee core=1.bin cpu1/sched.bin n=2.bin <"$case/sched1.raw" >/dev/null
	assert_equal "$(preen jobs --format csv core=*)" "$whole"
	assert_equal "$(preen jobs --format csv cpu?/sched.bin)" "$whole"
	assert_contains "$(preen jobs --format csv n=*)" ,input
}
