#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# No result looks better than it is: what is left out shows, and an empty result says why.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load record_helpers
load samples
load sched

RATE=(--clock-rate 1GHz)

# capture NAME KEYS: makes a capture of standard input, with a manifest as 0.1.0 wrote it for KEYS.
capture() {
	cat >cpu0.bin
	preen clean "${RATE[@]}" -o "$1" cpu0.bin >/dev/null
	jq "del(.copied) | . + $2" "$1/manifest.json" >changed
	mv changed "$1/manifest.json"
	rm cpu0.bin
}

# Two releases of task 7. The scheduler ran 1 us before the second, which rule 3 holds against its
# latency of 900 us.
late_release() {
	overheads 100:1000 101:1100 106:50000 107:50100 208:3000:0:0 100:51000 101:51100 \
		100:2000000 101:2000100 106:2001000 107:2001100 208:900000:0:0 100:2002000 101:2002100
}

@test "max_left_out is the largest interrupted sample, and no other that was left out" {
	overheads 104:1000 105:2000 104:3000 105:10000:0:7:5 104:11000 105:511000:0:7:5 \
		104:600000 105:608000:0:7:5 104:700000:0:7:0 105:9000000:0:7:4 \
		104:9100000 gap 105:99000000 100:99001000 101:99003000 \
		30:99004000:1 31:99010000:1:7:5 >t.bin
	assert_equal "$(columns overhead,max,interrupted,max_left_out "${RATE[@]}" t.bin)" \
		"LOCK null 1 6; SCHED 2 0 null; CXS 1 3 500"
	assert_equal "$(columns max_left_out -e cxs t.bin)" 500000
	assert_equal "$(columns max_left_out -e cxs --tasks all "${RATE[@]}" t.bin)" 8300
	assert_equal "$(columns max,max_left_out -e cxs --keep-interrupted "${RATE[@]}" t.bin)" "500 null"

	overheads 104:1000:1 105:5000:1:7:5 104:6000:1 105:9000:1:7:5 104:10000:1 105:14001:1:7:5 >u.bin
	assert_equal "$(columns max_left_out -e cxs "${RATE[@]}" u.bin t.bin)" 500
	assert_equal "$(columns cpu,max_left_out -e cxs --by cpu "${RATE[@]}" t.bin u.bin)" "0 500; 1 4.001"
}

@test "every format gives max_left_out, after the columns that it had before" {
	local reasons=not_rt,interrupted,incomplete,gap,marked,backwards
	local stats=(preen stats "${RATE[@]}" --statistic max n=4.bin)

	overheads 104:1000 105:2000 104:3000 105:126456:0:7:5 >n=4.bin
	assert_equal "$("${stats[@]}" --format csv)" \
		"overhead,unit,samples,max,$reasons,implausible,max_left_out,probe_cost"$'\nCXS,us,1,1,0,1,0,0,0,0,0,123.456,'
	assert_equal "$("${stats[@]}" --format csv --equalize | head -1)" \
		"overhead,unit,samples,max,$reasons,not_drawn,implausible,max_left_out,probe_cost"
	[[ $("${stats[@]}") == *max_left_out$'\n'*123.456$'\n'* ]]
	[[ $("${stats[@]}" --format latex) == *'max\_left\_out'*123.456* ]]
	for options in '--format schedcat' '--format csv --worst 1' '--format json --hist'; do
		# shellcheck disable=SC2086 # several words
		run -0 --separate-stderr "${stats[@]}" $options
		assert_contains "$stderr" "max_left_out is above max: CXS"
		assert_contains "$stderr" "123.456 us"
	done
	preen report "${RATE[@]}" -o r.html n=4.bin
	[[ $(<r.html) == *'<th>max_left_out'*' 123.456'$'\n'* ]]
}

@test "a latency that rule 3 rejects is the max_left_out, wherever its raw record is at hand" {
	local input wanted=samples,max,implausible,max_left_out

	late_release | capture run '{ source: "device", probe: "litmus" }'
	late_release >bare.bin
	preen clean "${RATE[@]}" bare.bin >/dev/null
	for input in run run/cpu0.raw run/cpu0.clean bare.bin bare.clean; do
		assert_equal "$(columns $wanted -e release_latency "${RATE[@]}" $input)" "1 3 1 900"
	done
	assert_equal "$(columns $wanted -e release_latency "${RATE[@]}" - <bare.bin)" "1 3 1 900"
	run -0 preen record --replay run/cpu0.raw -o again --stop-on 'RELEASE_LATENCY>500us'
	rm run/cpu0.raw
	assert_equal "$(columns $wanted -e release_latency run)" "1 3 0 null"
	assert_contains "$(<stats.err)" "rejected 1 RELEASE_LATENCY"
}

@test "every rejected latency is found, in either byte order and however the records were moved" {
	local order largest

	for order in --seed=1 --foreign; do
		gen_trace --cpus 4 --disorder 0.2 --outliers 0.01 "$order" 2M >t.bin
		rm -rf run
		# At this rate the latencies are too long for the records around them.
		preen clean --clock-rate 90GHz -o run t.bin >/dev/null
		largest=$(jq -n --slurpfile raw <(preen dump --json run/t.raw) \
			--slurpfile clean <(preen dump --json run/t.clean) '
			def latencies: map(select(.event == "RELEASE_LATENCY") | [.seq, .time]);
			($clean[0] | latencies | INDEX(.[0])) as $kept |
			$raw[0] | latencies | map(select($kept[.[0] | tostring] | not)[1]) | max / 1000')
		(($(manifest run '.streams[0] | [.implausible, .reordered, .non_monotonic] | min') > 50))
		assert_equal "$(columns implausible,max_left_out -e release_latency --tasks all run)" \
			"$(manifest run '.streams[0].implausible') $largest"
	done
}

# assert_late_release_counts INPUT
assert_late_release_counts() {
	assert_equal "$(columns samples,max,max_left_out -e release_latency "$1")" "2 900 null"
	assert_equal "$(<stats.err)" ""
	assert_equal "$(ask "SELECT ts, dur, pid FROM samples WHERE dur > 1e5" "$1")" 2001100,900000,7
	assert_equal "$(durations RELEASE-LATENCY "$1" | tr -d '\n')" "3000 900000"
}

@test "on preen's own probes every command counts the latencies that rule 3 marks" {
	local keys input

	for keys in '{ source: "bpf" }' '{ source: "device", probe: "module" }'; do
		rm -rf run replay copy
		late_release | capture run "$keys"
		preen record --replay run/cpu0.raw -o replay
		preen clean -o copy run/cpu0.raw
		for input in run run/cpu0.raw run/cpu0.clean replay replay/cpu0.clean copy; do
			assert_late_release_counts $input
		done
	done
	late_release >sorted.bin
	ftsort -c 1 sorted.bin
	cmp sorted.bin replay/cpu0.clean
	assert_equal "$(manifest replay '.streams[0].implausible')" 1

	run -0 preen stats -e release_latency --worst 1 run
	[[ $output =~ '>'\ +11\ +-\ +RELEASE_LATENCY.*900.000 ]]
	preen report -o r.html run
	[[ $(<r.html) == *'<td>900.000'* && $(<r.html) == *'rejected 0 of 14'* ]]
	preen export --to float32 -o floats run
	assert_equal "$(columns max floats/*RELEASE-LATENCY*)" 900
	preen export --to alog -o run.alog run
	assert_equal "$(columns max -e release_latency run.alog)" 900
	# The counter's field number, and then 900000.
	preen export --to perfetto -o - run | od -An -v -tx1 | tr -d '\n' | grep 'f0 01 a0 f7 36' >/dev/null
	preen plot -e release_latency -o marked.svg run
	overheads 208:3000:0:0 208:900000:0:0 | capture run2 '{}'
	preen plot -e release_latency -o plain.svg run2
	cmp marked.svg plain.svg

	rm run/cpu0.raw
	assert_equal "$(columns max -e release_latency run)" 3
	assert_contains "$(<stats.err)" "rejected 1 RELEASE_LATENCY"
}

@test "on preen's own probes such a latency stops a recording, and is in the live view" {
	late_release | capture run '{ source: "bpf" }'
	run -3 preen record --replay run/cpu0.raw -o stopped --stop-on 'RELEASE_LATENCY>500us'
	assert_contains "$output" "RELEASE_LATENCY took 900.000 us"
	cmp run/cpu0.clean stopped/cpu0.clean
	run -3 preen record --replay run/cpu0.raw -o kept --keep-last 1s --stop-on 'RELEASE_LATENCY>500us'
	run -0 preen record --replay run/cpu0.raw -o below --stop-on 'RELEASE_LATENCY>900us'
	TERM=xterm script -qec 'preen record --replay run/cpu0.raw -o viewed' screen </dev/null
	grep -E 'RELEASE_LATENCY +2 .*900' screen
}

# One interrupt fires the timers of tasks 11 and 12, of an ordinary task, the tick, and that of 13.
# The arguments are the pids in the latencies of the three releases.
crowded_interrupt() {
	overheads 106:100000:0:11:5 107:100100:0:11 208:9000:0:"$1" 209:9000:0:"$1" \
		106:100200:0:12 107:100300:0:12 208:8000:0:"$2" 209:8000:0:"$2" 209:7000:0:0:0 \
		110:100500:0:5:0 111:100600:0:5:0 209:6000:0:0:0 \
		106:100700:0:13 107:100800:0:13 208:5000:0:"$3" 209:5000:0:"$3" \
		100:101000:0:5:0 101:101100:0:11
}

@test "a latency belongs to the task that its own timer woke" {
	local pids pid query="SELECT dur, ts, pid, name FROM samples LEFT JOIN thread USING (utid)
		WHERE overhead = 'TIMER_LATENCY' ORDER BY dur DESC"

	for pid in 5 11 12 13; do
		st_name 0 $pid task$pid && st_stock to 0 $pid $((pid * 10)) && st_stock away 0 $pid $((pid * 10 + 5))
	done >sched0.bin
	# Release 0.1.0 left those pids at 0.
	for pids in '11 12 13' '0 0 0'; do
		rm -rf run
		# shellcheck disable=SC2086 # three words
		crowded_interrupt $pids >cpu0.bin
		preen record "${RATE[@]}" -o run --replay cpu0.bin --replay sched0.bin
		jq '.source = "bpf"' run/manifest.json >changed && mv changed run/manifest.json
		assert_equal "$(columns value,ts,pid,task -e timer_latency --tasks all --worst 5 run)" \
			"9 100100 11 task11; 8 100300 12 task12; 7 100300 null null; 6 100600 null null; 5 100800 13 task13"
		assert_equal "$(ask "$query" --tasks all run)" \
			"9000,100100,11,task11 8000,100300,12,task12 7000,100300,, 6000,100600,, 5000,100800,13,task13"
		assert_equal "$(columns value,pid -e release_latency --worst 3 "${RATE[@]}" cpu0.bin)" \
			"9 11; 8 12; 5 13"
	done
	assert_contains "$(preen export --to csv -o - run)" RELEASE_LATENCY,us,8,100300,0,12,
	preen report -o r.html run
	assert_contains "$(sed 's/<[^>]*>/ /g' r.html | tr -s ' \n' ' ')" \
		"RELEASE_LATENCY us 1 9.000 100100 0 11 task11"
}

@test "without its RELEASE pair, a latency names its own task or none" {
	overheads 101:1000:0:5 209:700:0:11 209:600:0:0 100:9000:0:5 | capture run '{ source: "bpf" }'
	assert_equal "$(columns value,pid -e timer_latency --worst 2 run)" "0.7 11; 0.6 null"
}

@test "on LITMUS^RT a latency goes with the RELEASE pair after it" {
	overheads 209:900:0:0 208:900:0:0 106:1000:0:5 107:1100:0:5 \
		209:800:0:0 208:800:0:0 106:1200:0:6 107:1300:0:6 >t.bin
	assert_equal "$(columns ts,pid -e latencies --worst 2 "${RATE[@]}" t.bin)" \
		"1000 5; 1200 6; 1000 5; 1200 6"
}

@test "--fail-on-loss counts what the kernel hid from eBPF, where that can have been a sample" {
	local status keys only_sched='events: [.events[] | .recorded = (.name == "SCHED")]'

	while read -r status keys; do
		rm -rf run out
		late_release | capture run "{ source: \"bpf\", $keys }"
		run -"$status" preen record --replay run/cpu0.raw -o out --fail-on-loss
		((status == 0)) || assert_contains "$output" "the kernel hid 2"
	done <<-END
		0 unseen_switches: 0, skipped_probes: 0
		3 unseen_switches: 2, skipped_probes: 0
		3 unseen_switches: 0, skipped_probes: 2, events: [.events[] | .recorded = true]
		0 unseen_switches: 0, skipped_probes: 2, $only_sched
		3 unseen_switches: 2, skipped_probes: 5, $only_sched
	END
	run -0 preen record --replay run/cpu0.raw -o unasked
}

@test "--fail-on-loss on this kernel exits 3 just if something was lost or hidden" {
	local status=0

	need_bpf
	preen record --source bpf -e TIMER_LATENCY -d 0.5s --fail-on-loss -o run || status=$?
	assert_equal $status "$(manifest run 'if .unseen_switches + .skipped_probes +
		([.streams[].dropped] | add) > 0 then 3 else 0 end')"
}

# assert_all_say WORDS INPUT...: every command that gives samples has them on stderr.
assert_all_say() {
	local command

	for command in stats 'stats --worst 1 --format csv' 'report -o r.html' 'export --to csv -o -' \
		'export --to float32 -o floats' 'export --to perfetto -o t.pftrace' 'export --to alog -o t.alog'; do
		# shellcheck disable=SC2086 # several words
		run -0 --separate-stderr preen $command "${RATE[@]}" "${@:2}"
		assert_contains "$command: $stderr" "$1"
	done
	run -0 --separate-stderr preen sql -q 'SELECT * FROM samples' "${RATE[@]}" "${@:2}"
	assert_contains "$stderr" "$1"
	run -1 --separate-stderr preen plot -o p.svg "${RATE[@]}" "${@:2}"
	assert_contains "$stderr" "$1"
}

@test "a result without samples says why" {
	overheads 104:100 105:200 >switch.bin
	assert_all_say "no samples: the inputs have none of tick; \`preen list" --events tick switch.bin
	overheads 105:100 105:200 >ends.bin
	assert_all_say "no samples: no record begins one" ends.bin
	overheads 104:100:0:7:0 105:200:0:7:0 >ordinary.bin
	assert_all_say "--tasks all" ordinary.bin
	overheads 104:100 105:200:0:7:5 >interrupted.bin
	assert_all_say "--keep-interrupted" interrupted.bin
	capture empty '{}' </dev/null
	assert_all_say "empty: is empty" empty

	stock_schedule >st-0.bin
	for command in stats 'export --to csv -o -' 'export --to float32 -o floats'; do
		# shellcheck disable=SC2086 # several words
		run -0 --separate-stderr preen $command st-0.bin
		assert_contains "$stderr" "a schedule and no overheads"
	done
	run -0 --separate-stderr preen export --to perfetto -o t.pftrace st-0.bin
	assert_equal "$stderr" ""
	run -0 --separate-stderr preen stats "${RATE[@]}" switch.bin
	assert_equal "$stderr" ""
}

@test "a result without records, jobs or other rows says why" {
	: >a.bin && : >st-0.bin
	run -0 --separate-stderr preen dump a.bin
	assert_equal "$stderr" "preen: a.bin: is empty"
	run -0 --separate-stderr preen sql -q 'SELECT * FROM records' a.bin st-0.bin
	assert_contains "$stderr" "all inputs are empty"

	overheads 104:100 105:200 >a.bin
	run -0 --separate-stderr preen jobs a.bin st-0.bin
	assert_contains "$stderr" "the schedule is empty"
	run -0 --separate-stderr preen sql -q 'SELECT * FROM sched' a.bin st-0.bin
	assert_contains "$stderr" "the schedule is empty"
	{ st to 0 7 1 100 && st away 0 7 1 200; } >st-0.bin
	run -0 --separate-stderr preen jobs st-0.bin
	assert_contains "$stderr" "no job is released in this schedule"
	run -0 --separate-stderr preen sql -q 'SELECT * FROM jobs' st-0.bin
	assert_contains "$stderr" "no job is released in this schedule"
	run -0 --separate-stderr preen sql -q 'SELECT * FROM messages' "${RATE[@]}" a.bin
	assert_contains "$stderr" "no IPI"
	run -0 --separate-stderr preen sql -q "SELECT * FROM samples WHERE dur > 100" "${RATE[@]}" a.bin
	assert_equal "$stderr" "preen: no row matches the query"
}
