#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # run sets stderr
load helpers
load expected
load samples
load sched

@test "end states from LITMUS^RT, whether a plugin logs the cause before or after the switch" {
	{
		st to 0 7 1 100 && st away 0 7 1 110
		st to 0 7 1 200 && st block 0 7 1 205 && st away 0 7 1 210 && st resume 0 7 1 290
		st to 0 7 1 300 && st away 0 7 1 310 && st block 0 7 1 311 && st resume 0 7 1 390
		st to 0 7 1 400 && st completion 0 7 1 405 && st away 0 7 2 410
		st to 0 7 2 500 && st away 0 7 2 510 && st completion 0 7 2 511
		# It goes straight on with its next job, and is preempted in that.
		st to 0 7 3 600 && st release 0 7 4 601 999 && st completion 0 7 3 605 && st away 0 7 4 900000
		st to 0 7 4 1000000
	} >a.bin
	assert_equal "$(ask 'SELECT ts, dur, end_state FROM sched' a.bin)" \
		"100,10,R 200,10,S 300,10,S 400,10,S 500,10,S 600,899400,R 1000000,-1,"
}

@test "a slice whose end was lost has no row, and is counted" {
	{
		st away 0 6 1 50
		st to 0 7 1 100
		st to 0 8 1 200 && st away 0 8 1 210
		st to 0 7 1 300 && st away 0 8 1 400
	} >a.bin
	assert_equal "$(ask 'SELECT id, ts, tid FROM sched JOIN thread USING (utid)' a.bin)" "0,200,8"
	assert_equal "$(ask "SELECT value FROM counters WHERE name = 'unmatched_switches'" a.bin)" 2
}

@test "stock kernels: whole pids, last names, reused pids and MATCH" {
	stock_schedule >a.bin
	assert_equal "$(ask 'SELECT tid, name FROM thread' a.bin)" "7,renamed 65543,twin 7,reborn"
	assert_equal "$(ask 'SELECT utid, end_state, priority FROM sched' a.bin)" \
		"1,R+,120 2,R,120 1,X,120 3,D,120 2,,120"
	assert_equal "$(ask "SELECT id FROM sched WHERE end_state MATCH 'R'" a.bin)" "0 1"
	assert_equal "$(ask "SELECT id FROM sched WHERE end_state MATCH '+R'" a.bin)" 0
	assert_equal "$(ask "SELECT id FROM sched WHERE end_state != 'R'" a.bin)" "0 2 3"
	assert_equal "$(ask "SELECT id FROM sched WHERE end_state IS NULL" a.bin)" 4
	assert_equal "$(ask "SELECT pid FROM records WHERE event = 'NAME'" a.bin)" "7 65543 7 7"
	run -1 preen sql a.bin -q "SELECT * FROM sched WHERE end_state MATCH 'running'"
	assert_contains "$output" "state flags"
}

@test "the table jobs has the rows of preen jobs" {
	gen_sched 300K st-
	preen jobs --format csv st-*.bin >expected
	preen sql --format csv st-*.bin -q "SELECT $(head -n 1 expected) FROM jobs ORDER BY pid, ts" >got
	cmp got expected
	diff <(tail -n +2 got | cut -d , -f 1,3,5) <(responses_of st-*.bin)
	assert_equal "$(ask 'SELECT count(*) FROM unfinished_jobs' st-*.bin)" \
		"$(preen jobs --summary --json st-*.bin | jq 'map(.unfinished) | add')"
}

@test "samples, percentiles and counters agree with preen stats" {
	local options=(--clock-rate 2.6GHz --json a.bin b.bin)

	gen_trace --locks --cpus 4 2M >a.bin
	gen_trace --msg --cpus 4 64K >b.bin
	preen stats --by cpu "${options[@]}" >stats.json
	model_clean 2.6 a.bin expected.clean
	assert_equal "$(ask "SELECT CAST(round(dur * 2.6) AS INT) FROM samples WHERE overhead = 'CXS'
		ORDER BY 1" --clock-rate 2.6GHz a.bin b.bin)" "$(switch_costs expected.clean | paste -sd ' ')"
	preen sql "${options[@]}" >sql.json -q "SELECT overhead, cpu, count(*) AS samples, min(dur) AS min,
		median(dur) AS median, percentile(dur, 95) AS p95, percentile(dur, 99.9) AS p99_9,
		max(dur) AS max FROM samples GROUP BY overhead, cpu"
	jq -en --slurpfile stats stats.json --slurpfile sql sql.json '
		($stats[0] | map(select(.samples > 0)) | sort_by(.overhead, .cpu)) as $expected |
		($expected | length) == ($sql[0] | length) and ($expected | length) > 20 and
		all([$expected, $sql[0]] | transpose[]; . as [$a, $b] | $a.samples == $b.samples and
			all("min", "median", "p95", "p99_9", "max"; ($a[.] * 1000 / $b[.] - 1 | fabs) < 1e-12))'
	assert_equal "$(ask "SELECT sum(value) FROM counters WHERE name = 'interrupted'" \
		--clock-rate 2.6GHz a.bin b.bin)" "$(jq 'map(.interrupted) | add' stats.json)"
	assert_equal "$(ask 'SELECT count(*) FROM messages WHERE ts_end = ts + dur' --clock-rate 2.6GHz a.bin b.bin)" \
		"$(jq 'map(select(.overhead | startswith("SEND")).samples) | add' stats.json)"
}

@test "a sample leads to its record, and streams has the counters of clean" {
	gen_trace --cpus 4 1M >a.bin
	assert_equal "$(ask "SELECT count(*) = (SELECT count(*) FROM samples), min(s.ts = r.ts),
		min(event LIKE overhead || '%') FROM samples s JOIN records r USING (input, stream, record)" \
		--clock-rate 2.6GHz a.bin)" "1,1,1"
	assert_equal "$(ask 'SELECT records, lost, reordered, implausible FROM streams' --clock-rate 2.6GHz a.bin)" \
		"$(model_clean 2.6 a.bin /dev/null | jq -r '[.[0, 1, 3, 6]] | @csv')"
}

@test "an unknown rate leaves cycles, and sample files have no times" {
	run -0 --separate-stderr ask 'SELECT dur, unit FROM samples' "$CASES/input/first-pair.raw" --tasks all
	assert_equal "$output" "10,cycles 15,cycles"
	assert_contains "$stderr" "--clock-rate"
	perl -e 'print pack "f*", 2000, 3000' >x_overhead=CXS.float32
	assert_equal "$(ask 'SELECT ts, cpu, overhead, dur FROM samples' --clock-rate 2GHz ./*.float32)" \
		",,CXS,1000 ,,CXS,1500"
}

@test "a log's states are samples, and its sends and receives messages" {
	printf '%s\n' '-13 0 1 2 0 0 red work' '1 300 0 0 0 10' '-101 300 0 1 0 11 9 64' '2 300 0 0 0 15' \
		'-102 1 0 300 0 17 9 64' '-101 1 0 300 0 20 8 4' >a.alog
	assert_equal "$(ask 'SELECT ts, dur, cpu, overhead FROM samples' a.alog)" "10000,5000,300,work"
	assert_equal "$(ask 'SELECT sender, receiver, ts, ts_end, tag, size FROM messages' a.alog)" \
		"300,1,11000,17000,9,64 1,300,20000,,8,4"
	assert_equal "$(ask 'SELECT event FROM records' a.alog)" "work_START send work_END receive send"
}

@test "the manual's recipe names the tasks that ran during a latency" {
	{
		st_name 0 7 first && st_stock to 0 7 1000 && st_stock away 0 7 5000
		st_name 0 8 second && st_stock to 0 8 5000 && st_stock away 0 8 9000
	} >sched.bin
	perl -e 'print pack "Q<VCCCx", @$_, 1 for [2000, 1, 0, 209], [6500, 2, 0, 106], [6600, 3, 0, 107]' >cpu.bin
	sed -n '/^WITH worst AS ($/,/;$/p' "$ROOT/docs/sql.md" >recipe.sql
	assert_equal "$(ask "$(<recipe.sql)" --clock-rate 1GHz sched.bin cpu.bin)" \
		"2000,6500,0,first,7,500 2000,6500,0,second,8,1500"
}

@test "joins keep the order of ts, and windows are searched" {
	gen_sched 1M st-
	run -0 ask 'EXPLAIN QUERY PLAN SELECT * FROM sched JOIN thread USING (utid) ORDER BY ts LIMIT 5' st-*.bin
	refute_contains "$output" "TEMP B-TREE"
	run -0 ask 'EXPLAIN QUERY PLAN SELECT * FROM thread JOIN sched USING (utid)
		WHERE ts BETWEEN 1000100000000 AND 1000100050000' st-*.bin
	[[ $output == *"SCAN sched"*"ts>=,ts<="*"SCAN thread"*"utid="* ]]
	run -0 ask 'EXPLAIN QUERY PLAN SELECT * FROM sched JOIN thread USING (utid) WHERE tid = 1003' st-*.bin
	[[ $output == *"SCAN thread"*"tid="*"SCAN sched"*"utid="* ]]
}

@test "queries come from -q or stdin, as editors save them" {
	gen_sched --tasks 3 48K st-
	printf '\xef\xbb\xbf-- tasks\r\ncreate temp view t as select * from THREAD;\r\n\r\nselect count(*) n\r\nfrom t\r\n' >q.sql
	assert_equal "$(preen sql --format csv st-*.bin <q.sql | xargs)" "n 3"
	assert_equal "$(preen sql --format csv st-*.bin -q 'SELECT 1 a; SELECT 2 b;' -q 'SELECT 3 c' | xargs)" "a 1 b 2 c 3"
	assert_equal "$(preen sql --format csv st-*.bin -q 'SELECT tid FROM thread WHERE 0')" tid
	run -2 preen sql - <st-0.bin
	run -1 preen sql st-*.bin </dev/null
	run -1 preen sql st-*.bin < <(iconv -t UTF-16LE <<<'SELECT 1')
	assert_contains "$output" UTF-8
}

@test "the prompt goes on after a mistake" {
	gen_sched --tasks 3 48K st-
	run -0 script -qec 'preen sql st-*.bin' /dev/null <<<$'SELECT nothing_here;\nSELECT 1000 * count(*)\nFROM thread;'
	assert_contains "$output" "no such column"
	assert_contains "$output" 3000
}

@test "an error ends the run, and cannot drive a terminal" {
	gen_sched 48K st-
	run -1 --separate-stderr preen sql st-*.bin -q $'SELECT * FROM "\e[2J"; SELECT 1'
	assert_equal "$output" ""
	assert_contains "$stderr" "no such table"
	refute_contains "$stderr" $'\e'
	run -1 preen sql st-*.bin -q 'DELETE FROM sched'
	run -1 preen sql st-*.bin -q 'SELECT percentile(dur, 101) FROM sched'
	run -1 preen sql st-*.bin -q 'SELECT median(name) FROM thread'
	# Two runs make no schedule, but a query that needs none never reads it.
	gen_sched --seed 2 48K other-
	run -1 preen sql st-*.bin other-0.bin -q 'SELECT * FROM sched'
	run -0 preen sql st-*.bin other-0.bin -q 'SELECT * FROM streams'
}

@test "hostile names stay text" {
	gen_sched --tasks 4 --name '<script>' --name "'; system(\"x\")" --name '=1+1' --name $'\e[2J' 48K st-
	assert_equal "$(preen sql --json st-*.bin -q 'SELECT name FROM thread ORDER BY tid LIMIT 3' | jq -r '.[].name')" \
		$'<script>\n\'; system("x")\n=1+1'
	refute_contains "$(preen sql st-*.bin -q 'SELECT name FROM thread')" $'\e'
	refute_contains "$(preen sql --format csv st-*.bin -q 'SELECT tid, name FROM thread')" ",=1+1"
}

@test "no thread, slice or job spans two captures" {
	{ st_name 0 7 early && st release 0 7 3 50 900 && st to 0 7 3 100 && st away 0 7 3 200 &&
		st to 0 7 3 300; } >first.bin
	{ st_name 0 7 late && st completion 0 7 3 8000 && st away 0 7 3 9000 && st to 0 7 4 9100 &&
		st away 0 7 4 9150; } >second.bin
	preen record --input-format sched --replay first.bin -o a
	preen record --input-format sched --replay second.bin -o b
	assert_equal "$(ask 'SELECT input, name, dur FROM sched JOIN thread USING (utid) ORDER BY ts' b a)" \
		"a,early,100 a,early,-1 b,late,50"
	assert_equal "$(ask 'SELECT count(*) FROM jobs' a b)" 0
}

@test "a latency has no pid, and is not the idle task's" {
	overheads 104:10:0:0 105:20 209:5:0:0 106:30 >a.bin
	assert_equal "$(ask 'SELECT overhead FROM samples WHERE pid = 0' a.bin)" CXS
}

@test "a counter that nobody knows is NULL, not 0" {
	local query="SELECT records, lost > 0, holes > 0 FROM streams"

	gen_trace 1M >a.bin
	preen clean a.bin
	assert_equal "$(ask "$query" a.bin)" 65536,1,1
	assert_equal "$(ask "$query" a.clean)" 65536,,
	assert_equal "$(ask "SELECT count(*) FROM counters WHERE name = 'lost'" a.clean)" 0
}

@test "IN over several columns honours the list's collation, also through a view" {
	stock_schedule >a.bin
	assert_equal "$(ask "CREATE VIEW twins AS SELECT tid FROM thread WHERE (name, tid) IN
		(SELECT 'TWIN' COLLATE NOCASE, 65543)" \
		-q 'SELECT * FROM twins' a.bin)" 65543
}

@test "the slice around a sample is looked up from both sides, at any size" {
	local join="SELECT count(*) FROM samples a JOIN sched s ON s.cpu = a.cpu AND s.ts <= a.ts" size

	for size in 100K 1M; do
		gen_sched "$size" "st-$size-"
		gen_trace --cpus 4 "$size" >"$size.bin"
		set -- --clock-rate 2.6GHz "$size.bin" "st-$size-"*.bin
		run -0 ask "EXPLAIN QUERY PLAN $join AND s.ts + s.dur > a.ts" "$@"
		[[ $output == *"SCAN s "*"SCAN a "*"ts<,ts>=,cpu="* ]]
		run -0 ask "EXPLAIN QUERY PLAN ${join/JOIN/LEFT JOIN} AND s.ts_end > a.ts" "$@"
		[[ $output == *"SCAN a "*"SCAN s "*"cpu=,ts<=,ts_end>"* ]]
	done
}
