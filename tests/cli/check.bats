#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
load helpers
load sched

MISSES=$CASES/litmus/p-fp-misses

# expect VERDICT BOUND ARGUMENT...: leaves the row in $row.
expect() {
	local status=0 wanted=3

	[[ $1 != holds ]] || wanted=0
	preen check --json --require "${@:2}" >row.json || status=$?
	row=$(jq -r '.[0] | "\(.value) \(.limit) \(.samples) \(.doubt)"' row.json)
	assert_equal "$2 $(jq -r '.[0].verdict' row.json) $status" "$2 $1 $wanted"
}

# unproven DOUBT BOUND ARGUMENT...
unproven() {
	expect unproven "${@:2}"
	assert_contains "$row" "$1"
}

# switches NS...: a CXS of each length, at 1 GHz.
switches() {
	local seq=0 ns

	for ns; do
		ft_pair $seq 7 $((1000000 + seq * 100000)) "$ns"
		seq=$((seq + 2))
	done
}

# edited FILTER: a copy of the capture as ./run, with its manifest changed.
edited() {
	rm -rf run
	cp -r "$MISSES" run
	jq "$1" "$MISSES/manifest.json" >run/manifest.json
}

@test "each statistic holds up to its limit, and breaks past it" {
	local pair

	switches 1000 2000 3000 4000 5000 >ft.bin
	for pair in min=1000 median=3000 mean=3000 p95=4800 max=5000; do
		expect holds "CXS.${pair%=*}<$((${pair#*=} + 1))ns" ft.bin --clock-rate 1GHz
		expect broken "CXS.${pair%=*}<=$((${pair#*=} - 1))ns" ft.bin --clock-rate 1GHz
	done
	expect holds 'cxs.P99.9 < 5us' ft.bin --clock-rate 1GHz
	expect broken 'CXS.p99<4.9us' ft.bin --clock-rate 1GHz
	expect holds 'CXS.stddev<1.6us' ft.bin --clock-rate 1GHz
	expect holds 'CXS.max<=5us' ft.bin --clock-rate 1GHz
	expect broken 'CXS.max<5us' ft.bin --clock-rate 1GHz
	assert_equal "$(jq '.[0] | .value == 5 and .limit == 5 and .samples == 5' row.json)" true
}

@test "misses are counted for all tasks, for one, and under a given deadline" {
	expect broken 'missed<=0' "$MISSES"
	expect holds 'missed<=20' "$MISSES"
	expect broken '144:missed<20' "$MISSES"
	expect holds '142:missed<=0' "$MISSES"
	expect holds 'missed<=0' "$MISSES" --task 142,143
	expect broken '144:missed<=0' "$MISSES" --task 142
	expect holds 'rtspin:missed<=0' "$MISSES" --deadline 144=50ms
	expect broken 'missed<=0' "$CASES/litmus/gsn-edf" "$MISSES"
}

@test "WAKEUP and RESPONSE take a task, whose name may hold the signs of a bound" {
	{
		st_name 0 7 'irq:<a.max' && st_name 0 8 slow
		st_job 0 7 1 1000 10 100 500 && st_job 0 8 1 2000 90 400 500
	} >st.bin
	expect holds 'irq:<a.max:WAKEUP.max<=10ns' st.bin
	expect broken 'WAKEUP.max<=10ns' st.bin
	expect broken 'slow:RESPONSE.min<400ns' st.bin
}

@test "every bound gets its row, and one failure decides" {
	run -3 preen check "$MISSES" --format csv --require '142:missed<=0' --require '144:missed<=0' \
		--require '142:RESPONSE.max<5ms' --require '144:RESPONSE.max<5ms' --require 'release-latency.max<1s'
	assert_equal "$(cut -d , -f 6 <<<"$output" | xargs)" "verdict holds broken holds broken holds"
}

@test "a factor refers to the baseline, at equal sample counts" {
	switches 1000 1000 1000 >old.bin
	switches 1050 1050 1050 1050 1050 >new.bin
	set -- --baseline old.bin --clock-rate 1GHz
	expect holds 'CXS.median<1.1x' new.bin "$@"
	assert_equal "$row" "1.05 1.1 3 null"
	expect broken 'CXS.median<1.04x' new.bin "$@"
	expect holds 'CXS.max<=1x' old.bin "$@"
	expect holds 'CXS.median<1.1x' new.bin --baseline old.bin
	run -0 preen check new.bin "$@" --json --require 'CXS.max<2x' --require 'CXS.max<2us'
	assert_equal "$(jq -c 'map(.samples)' <<<"$output")" "[3,5]"
	# One sample drawn from the baseline's has no spread.
	switches 1000 >one.bin
	unproven "too few" 'CXS.stddev<9x' one.bin "$@"
}

@test "unproven: nothing to measure" {
	switches 1000 >ft.bin
	unproven "no samples" 'CXZ.max<1s' "$MISSES"
	unproven "no samples" 'SCHED.max<1s' ft.bin --clock-rate 1GHz
	unproven "no samples" 'WAKEUP.max<1s' ft.bin --clock-rate 1GHz
	unproven "no samples" 'CXS.max<1s' "$MISSES" --cpus 5
	unproven "baseline: no samples" 'SCHED.max<9x' "$MISSES" --baseline ft.bin
	unproven "no such task" 'servo:missed<=0' "$MISSES"
	unproven "no such task" 'CXS.max<1s' "$MISSES" --task servo
	unproven "no such task" 'missed<=99' "$MISSES" --deadline servo=1ms
	unproven "no schedule" 'missed<=0' ft.bin
	unproven "no job has a deadline" 'missed<=0' "$CASES/format-1"
	unproven "rate is unknown" 'CXS.max<1s' ft.bin
	unproven "baseline: the clock's rate" 'CXS.max<9x' "$MISSES" --baseline ft.bin
}

@test "unproven: the capture is not whole" {
	edited '.complete = false'
	unproven incomplete 'CXS.max<1s' run
	unproven incomplete '142:missed<=0' run
	unproven "baseline: the capture is incomplete" 'CXS.max<9x' "$MISSES" --baseline run
	expect broken 'missed<=0' run
	edited .
	truncate -s -2400 run/sched1.raw
	unproven "changed in size" '142:missed<=0' run
	edited '.unseen_switches = 2'
	unproven "hid events" 'CXS.max<1s' run
	cp "$MISSES/cpu1.clean" .
	unproven "without its manifest" 'CXS.max<1s' cpu1.clean --clock-rate 1GHz
}

@test "unproven: loss, but only in a stream that the bound rests on" {
	edited '(.streams[] | select(.name == "cpu0")).dropped = 5'
	unproven "were lost" 'CXS.max<1s' run
	expect holds 'CXS.max<1s' run --cpus 1
	expect holds '142:missed<=0' run
	edited '(.streams[] | select(.name == "msg1")).dropped = 5'
	expect holds 'CXS.max<1s' run
	edited '(.streams[] | select(.name == "sched0")) |= (del(.dropped) | .loss_possible = true)'
	unproven "may have been lost" '142:missed<=0' run
	unproven "may have been lost" 'WAKEUP.max<1s' run
	unproven "may have been lost" 'rtspin:CXS.max<1s' run
	expect holds 'CXS.max<1s' run
	edited '(.streams[] | select(.name == "cpu1")).implausible = 1'
	unproven implausible 'RELEASE_LATENCY.max<1s' run
	{ ft_pair 0 7 1000 10 && ft_pair 9 7 2000 10; } >ft.bin
	unproven "were lost" 'CXS.max<1s' ft.bin --clock-rate 1GHz
}

@test "unproven: a bare schedule shows its loss, or a job hangs" {
	{ st_job 0 7 1 1000 10 100 500 && st_job 0 7 3 3000 10 100 500; } >gap.bin
	unproven "job numbers" 'missed<=0' gap.bin
	head -c 100 gap.bin >cut.bin
	unproven "cut short" 'missed<=0' cut.bin
	{ st_job 0 7 1 1000 10 100 500 && st invalid 0 7 1 2000; } >invalid.bin
	unproven "invalid records" 'missed<=0' invalid.bin --input-format sched
	{ st_job 0 7 1 1000 10 100 500 && st completion 0 7 2 2000; } >unlogged.bin
	unproven "no release" 'missed<=0' unlogged.bin
	{
		st_job 0 7 1 1000 10 100 500 && st release 0 7 2 2000 2500 && st to 0 7 2 2010
		st release 1 9 1 2000 99000 && st_job 1 8 1 9000 10 100 500
	} >hang.bin
	expect broken 'missed<=0' hang.bin
	unproven "never completed" '7:RESPONSE.max<1ms' hang.bin
	unproven "never ran" 'WAKEUP.max<1us' hang.bin
	expect holds 'WAKEUP.max<1ms' hang.bin
}

@test "unproven on a stock kernel: periods without a job, and a gap" {
	{ fifo_jobs 7 1 8 && fifo_job 7 9000000 3500000 13000000 && fifo_jobs 7 13 20; } >skips.bin
	expect broken 'missed<=0' skips.bin
	unproven "periods passed" 'missed<=3' skips.bin
	expect holds 'missed<=4' skips.bin
	expect holds 'RESPONSE.max<3.6ms' skips.bin
	{ fifo_jobs 7 1 8 && st loss_begin 0 0 0 8500000 && st loss_end 0 0 0 8600000 && fifo_jobs 7 9 12; } >gap.bin
	unproven "gaps" 'missed<=0' gap.bin
	fifo_jobs 8 20 29 >>gap.bin
	expect holds '8:missed<=0' gap.bin
}

@test "unproven on a stock kernel: a job sleeps on with no timer to wake it" {
	{ fifo_jobs 7 1 8 && fifo_job 7 9000000 100000 500000000 && fifo_jobs 8 300 309; } >waits.bin
	expect holds '7:missed<=0' waits.bin
	{ fifo_jobs 7 1 8 && fifo_job 7 9000000 100000 0 && fifo_jobs 8 300 309; } >hangs.bin
	unproven "never woke" '7:missed<=0' hangs.bin
	unproven "never woke" '7:RESPONSE.max<1ms' hangs.bin
	expect holds '8:missed<=0' hangs.bin
	assert_contains "$(preen explain hangs.bin 2>&1)" "never woke: 1."
	refute_contains "$(preen explain waits.bin 2>&1)" "never woke"
}

@test "a malformed bound is exit 2, and an unreadable input exit 1" {
	local bound

	for bound in '' CXS 'CXS<1us' 'CXS.p98<1us' '.max<1us' 'CXS.max>1us' 'CXS.max<20' 'CXS.max<' 'CXS.max<0x' \
		'CXS.max<nanx' 'CXS.max<1.1x' missed 'missed<0' 'missed<=1us' 'missed<=-1' ':missed<=0' 'missed.max<1'; do
		run -2 preen check "$MISSES" --require "$bound"
		assert_contains "$output" "--require '$bound'"
	done
	run -2 preen check "$MISSES"
	run -1 preen check nothing --require 'missed<=0'
	run -1 preen check "$MISSES" --baseline nothing --require 'CXS.max<2x'
}
