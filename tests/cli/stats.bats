#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # run sets stderr
load helpers
load expected
load live
load samples
load sched

numpy() {
	/usr/bin/python3 "$BATS_TEST_DIRNAME/stats_numpy.py" "$@"
}

@test "percentiles equal NumPy's for any distribution" {
	numpy make
	preen stats --json --by shape --clock-rate 2.6GHz ./*.float32 >stats.json
	numpy check stats.json 2600 ./*.float32
}

@test "percentiles of a trace equal NumPy's" {
	gen_trace --locks --cpus 4 2M >a.bin
	preen export a.bin --clock-rate 2.6GHz --to csv -o out
	preen stats a.bin --clock-rate 2.6GHz --json >stats.json
	numpy check stats.json 2600 out/*
	model_clean 2.6 a.bin expected.clean
	assert_switch_costs "$(<stats.json)" expected.clean
}

@test "the columns are the same in CSV and JSON, and no rows is a header" {
	local header=overhead,unit,samples,min,median,mean,p95,p99,p99_9,max,stddev

	header+=,not_rt,interrupted,incomplete,gap,marked,backwards,implausible,max_left_out,probe_cost
	: >empty.bin
	assert_equal "$(preen stats empty.bin --format csv)" "$header"
	assert_equal "$(preen stats empty.bin --json)" "[]"
	assert_equal "$(preen stats "$CASES/input/first-pair.raw" --json | jq -r '.[0] | keys_unsorted | join(",")')" "$header"
}

@test "every START is counted under one reason" {
	overheads 100:1 101:3 100:10:0:7:0 101:11:0:7:0 100:20 101:21:0:7:5 100:30 100:40 gap 101:41 \
		100:50 255:51 101:52 100:60 101:59 >a.clean
	assert_equal "$(columns samples,not_rt,interrupted,incomplete,gap,marked,backwards a.clean)" "1 1 1 1 1 1 1"
	assert_equal "$(columns samples,not_rt a.clean --tasks ALL)" "2 0"
	assert_equal "$(columns samples,interrupted a.clean --keep-interrupted)" "2 0"
}

@test "the default table fits 100 columns, and other formats keep every statistic" {
	local rate

	gen_trace --seed 3 4M >a.bin
	for rate in "" --clock-rate={100MHz,2.6GHz}; do
		run -0 --separate-stderr preen stats a.bin ${rate:+"$rate"}
		assert_contains "$output" interrupted
		(($(wc -L <<<"$output") <= 100))
	done
	assert_contains "$(preen stats a.bin --format csv)" min,median,mean,p95,p99,p99_9,max,stddev
	assert_contains "$(preen stats a.bin --statistic all | xargs)" \
		"min median mean p95 p99 p99_9 max stddev"
}

@test "an empty row says why, and so do loss and an unknown rate" {
	overheads 100:10:0:7:0 101:11:0:7:0 gap gap 104:20 105:25 >a.bin
	run -0 --separate-stderr preen stats a.bin
	assert_equal "$(xargs <<<"${lines[1]}")" "SCHED cycles 0 - - - - - -"
	assert_equal "$(xargs <<<"${lines[*]:3}")" "Samples left out: overhead unit not_rt SCHED cycles 1"
	assert_contains "$stderr" "most samples of SCHED are left out as not_rt"
	assert_contains "$stderr" "--tasks all"
	assert_contains "$stderr" "2 records were lost"
	assert_equal "$(grep -c -e --clock-rate <<<"$stderr")" 1
}

@test "inputs of different rates pool in microseconds, and cycles stay apart" {
	overheads 104:1000 105:3000 209:7000 >a.bin
	preen clean a.bin --clock-rate 1GHz -o slow
	preen clean a.bin --clock-rate 2GHz -o fast
	floats 4000 >b_overhead=CXS.float32
	floats 9000 >b_overhead=timer_latency.sf32
	assert_equal "$(columns overhead,unit,samples,min,max slow fast a.bin b_*)" \
		"CXS us 2 1 2; CXS cycles 2 2000 4000; TIMER_LATENCY us 4 7 9"
}

@test "the probes' cost stands beside pairs, and is the highest of the inputs" {
	local cost

	overheads 104:1000 105:3000 209:7000 >a.bin
	for cost in 95 120 null; do
		preen clean a.bin --clock-rate 1GHz -o "$cost"
		jq ".probe_cost_ns = $cost" "$cost/manifest.json" >edited
		mv edited "$cost/manifest.json"
	done
	assert_equal "$(preen stats 95 120 null --json | jq -c 'map([.overhead, .max, .probe_cost])')" \
		'[["CXS",2,0.12],["TIMER_LATENCY",7,null]]'
	assert_equal "$(preen stats 95 | awk '{ print $NF }' | xargs)" "probe_cost 0.095 -"
	refute_contains "$(preen stats null)" probe_cost
}

@test "a capture, its raw file, a pipe and the other byte order give one table" {
	gen_trace --locks --cpus 3 1M >a.bin
	gen_trace --locks --cpus 3 --foreign 1M >foreign.bin
	preen clean a.bin --clock-rate 2.6GHz -o run
	preen stats run >expected
	model_clean 2.6 a.bin expected.clean
	assert_switch_costs "$(preen stats run --json)" expected.clean
	preen stats --clock-rate 2.6GHz a.bin | cmp - expected
	preen stats --clock-rate 2.6GHz foreign.bin | cmp - expected
	gen_trace --locks --cpus 3 1M | preen stats --clock-rate 2.6GHz - | cmp - expected
}

@test "a verdict that comes after its record was counted changes nothing" {
	local shape

	for shape in silent-cpu late-bound; do
		gen_trace --shape $shape 8M >$shape.bin
		preen clean $shape.bin --clock-rate 2.6GHz -o $shape
		clean_by_hand $shape $shape.bin | cmp - $shape/$shape.clean
		assert_equal "$(preen stats $shape.bin --clock-rate 2.6GHz --by cpu --format csv)" \
			"$(preen stats $shape --by cpu --format csv)"
		assert_equal "$(columns value,ts,records $shape.bin --clock-rate 2.6GHz --worst 2)" \
			"$(columns value,ts,records $shape --worst 2)"
	done
}

@test "--by finds keys in files and directories, and sorts numbers by value" {
	mkdir 'sched=P FP_util=0.5' sched=EDF_util=0.25
	overheads 104:10:2 105:11:2 104:20:10 105:22:10 >'sched=P FP_util=0.5/trace=n=10_cpu=0.bin'
	floats 3 >sched=EDF_util=0.25/combined-n=9_cpu=2_overhead=CXS.float32
	floats 4 >sched=EDF_util=0.25/min=1_util=0.75_overhead=CXS.float32
	assert_equal "$(columns n,max sched=*/* --by n)" "9 3; 10 2; null 4"
	assert_contains "$(<stats.err)" "has no 'n='"
	assert_equal "$(columns util,sched,max sched=*/* --by util,sched)" "0.25 EDF 3; 0.5 P FP 2; 0.75 EDF 4"
	assert_equal "$(columns cpu,samples sched=*/* --by cpu)" "2 2; 10 1; null 1"
	run -1 preen stats sched=*/* --by nope
	assert_contains "$output" "no input has 'nope='"
}

@test "--by input keeps runs apart and their CPUs together" {
	overheads 104:10 105:11 | tee a_cpu=0.bin a_cpu=1.bin >b_cpu=0.bin
	assert_equal "$(columns input,samples ./*.bin --by input)" "./a 2; ./b 1"
}

@test "--events takes names and sets" {
	overheads 100:1 101:2 104:3 105:4 110:5 111:6 209:7 >a.bin
	assert_equal "$(columns overhead a.bin -e 'Scheduler, timer-latency')" "SCHED; CXS; TIMER_LATENCY"
	run -1 preen stats a.bin -e cxs,sheduler
	assert_contains "$output" "'sheduler'"
}

@test "--equalize draws each overhead's smallest count, by the seed alone" {
	floats {1..5000} >n=1_overhead=CXS.float32
	floats {1..500} >n=2_overhead=CXS.float32
	floats {1..7} >n=1_overhead=TICK.float32
	overheads 110:1 >n=2.bin
	assert_equal "$(columns overhead,samples,not_drawn n=* --by n --equalize)" "CXS 500 4500; CXS 500 0; TICK 7 0; TICK 0 0"
	preen stats n=1* n=2* --by n --equalize --seed 5 --json >first
	preen stats n=2* n=1* --by n --equalize --seed 5 --json | cmp - first
	preen stats n=* --by n --equalize --seed 6 --json >other
	run -1 cmp first other
	# Four standard errors of a fair draw.
	assert_json "$(<first)" '.[0] | .mean > 2250 and .mean < 2750 and .max > 4900 and .min < 100'
}

@test "--hist puts every sample in the bin that names it" {
	floats 0 1 1 2 30 4000 >n=1_overhead=CXS.float32
	floats 10 11 11 12 >n=1_overhead=TICK.float32
	floats 5 5 >n=1_overhead=SCHED.float32
	assert_equal "$(preen stats n=* --hist --format csv | grep -v ',0$' | cut -d , -f 1,3- | xargs)" \
		"overhead,low,high,samples SCHED,5,5.0005,2 CXS,0,1,1 CXS,1,1.6,2 CXS,1.6,2.5,1 CXS,25,40,1 CXS,4000,6300,1 TICK,10,10.1,1 TICK,11,11.1,2 TICK,12,12.1,1"
	run -0 preen stats n=* --hist
	assert_contains "$(tr -s ' ' <<<"$output")" " 1 .. 1.6 2 ####"
}

@test "--worst gives time, CPU, task and the records around" {
	overheads 104:1000:1 105:1100:1 110:1500:2 100:2000:1 101:2500:1 104:3000:1:42 105:9000:1:43 \
		209:777:1:0 106:9500:1:43 >t_cpu=1.bin
	{ st_name 1 42 '<b>=1+1' && st_name 1 43 other; } >st_cpu=1.bin
	assert_equal "$(columns rank,value,ts,cpu,pid,task,record ./*.bin -e cxs,timer_latency --worst 2 --clock-rate 1GHz)" \
		"1 6 3000 1 42 <b>=1+1 5; 2 0.1 1000 1 7 null 0; 1 0.777 9500 1 43 other 7"
	assert_equal "$(columns records ./*.bin -e cxs --worst 1 --clock-rate 1GHz)" \
		"CXS_START@-2 CXS_END@-1.9 SCHED_START@-1 SCHED_END@-0.5 CXS_START@0 CXS_END@6 TIMER_LATENCY RELEASE_START@6.5"
	run -0 preen stats ./*.bin -e cxs --worst 1 --clock-rate 1GHz
	assert_contains "$(tr -s ' ' <<<"$output")" "> 6 6.000 CXS_END 1 43 other yes"
	assert_contains "$(tr -s ' ' <<<"$output")" "7 - TIMER_LATENCY 1 - - yes"
}

@test "--worst tells apart tasks that share 16 bits of pid" {
	overheads 104:1000:0:5 105:1100 104:3000:0:5 105:3200 >t.bin
	{
		st_name 0 5 first && st_stock to 0 5 900
		st_name 0 5 second && st_stock to 0 65541 2900
	} >st.bin
	assert_equal "$(columns pid,task t.bin st.bin --worst 2 --clock-rate 1GHz)" "65541 second; 5 first"
}

@test "--worst and SQL name the same task" {
	overheads 104:150:0:7 105:160 104:2000000050:0:7 105:2000000070 >t.bin
	{ stock_schedule && st_stock away 0 65543 2000000200; } >st.bin
	assert_equal "$(columns task t.bin st.bin --worst 2 --clock-rate 1GHz)" \
		"$(ask "SELECT ifnull(name, 'null') FROM samples LEFT JOIN thread USING (utid) ORDER BY dur DESC" \
			t.bin st.bin --clock-rate 1GHz | sed 's/ /; /')"
	# During the longer sample, two live tasks have the bits of pid 7.
	assert_equal "$(columns task t.bin st.bin --worst 2 --clock-rate 1GHz)" "null; renamed"
}

@test "--worst lists the largest of all exported samples" {
	gen_trace --cpus 4 --locks 4M >a.bin
	assert_equal "$(preen stats a.bin -e lock --worst 25 --format csv | tail -n +2 | cut -d , -f 4-7)" \
		"$(preen export a.bin -e lock --to csv -o - | tail -n +2 | cut -d , -f 3-6 | sort -s -t , -k 1,1nr | sed -n 1,25p)"
	model_clean 0 a.bin expected.clean
	assert_equal "$(preen stats a.bin -e cxs --worst 25 --json | jq '.[].value')" \
		"$(switch_costs expected.clean | tail -n 25 | tac)"
}

@test "schedcat gets its own column names, and never an invented zero" {
	overheads 100:1000 101:3000 102:4000 103:4500 190:5000 191:9000 208:1500 >n=10.bin
	overheads 100:1000 101:2000 100:3000 101:6000 102:7000 103:7250 190:8000 191:9000 208:500 >n=2.bin
	run -0 --separate-stderr preen stats n=* --format schedcat --clock-rate 1GHz
	assert_equal "${lines[*]}" "TASK-COUNT,SCHEDULE,IPI-LATENCY,RELEASE-LATENCY 2,3.25,1,0.5 10,2.5,4,1.5"
	assert_contains "$stderr" "zero in schedcat: CXS"
	assert_contains "$(preen stats n=* --format schedcat --clock-rate 1GHz --statistic mean)" "2,2.25,"
	run -1 preen stats n=* --format schedcat
	assert_contains "$output" "needs microseconds"
	overheads 100:1000 101:3000 >n=5.bin
	run -1 preen stats n=* --format schedcat --clock-rate 1GHz
	assert_contains "$output" "SCHED2 has no sample at n=5"
}

@test "--statistic narrows the table" {
	floats 1000 2000 6000 >overhead=CXS.float32
	run -0 preen stats ./*.float32 --clock-rate 1GHz --format latex --statistic 'MAX, median'
	assert_contains "$(tr -s ' ' <<<"$output")" "overhead & unit & samples & median & max & max\\_left\\_out \\"
	assert_contains "$(tr -s ' ' <<<"$output")" "CXS & us & 3 & 2.000 & 6.000 & -- \\"
}

@test "LaTeX escapes names and leaves out the reasons" {
	overheads 114:1000 115:3000 114:4000 >'k=a&b%.bin'
	run -0 --separate-stderr preen stats k=* --by k --format latex --clock-rate 1GHz
	assert_contains "$(tr -s ' ' <<<"$output")" 'SCHED\_TIMER & a\&b\% & us & 1 & 2.000 &'
	refute_contains "$output" incomplete
}

@test "the states of an alog log are samples" {
	printf '%s\n' '-13 0 1 2 0 0 red: Work' '1 300 0 0 0 10' '1 300 0 0 0 12' '2 300 0 0 0 15' \
		'2 300 0 0 0 30' '1 0 0 0 0 40' >a.alog
	assert_equal "$(columns overhead,cpu,unit,samples,min,max,incomplete a.alog --by cpu)" \
		"Work 0 us 0 null null 1; Work 300 us 2 3 20 0"
}

@test "a sample file with something else in it is refused" {
	floats 1 2 NaN >a_overhead=CXS.float32
	run -1 preen stats --input-format float32 a_overhead=CXS.float32
	assert_contains "$output" "a_overhead=CXS.float32: sample 3 is"
}

@test "options that cannot be meant are usage errors" {
	local options

	for options in '--tasks some' '--worst 0' '--worst 1 --equalize' '--seed -1' '--by n=4' '--by max' \
		'--statistic most' '--format schedcat --statistic min,max' \
		'--format schedcat --by cpu' '--json --hist --worst 1'; do
		# shellcheck disable=SC2086 # options
		run -2 preen stats "$CASES/input/first-pair.raw" $options
	done
}

@test "a second run gives the same output, on any number of cores" {
	local cpu options

	for cpu in 0 1 2 3 4; do
		gen_trace --seed $cpu --cpu $cpu --locks 512K >n=$((cpu % 2))_cpu=$cpu.bin
		model_clean 2.6 n=$((cpu % 2))_cpu=$cpu.bin $cpu.expected
	done
	assert_switch_costs "$(preen stats ./*.bin --clock-rate 2.6GHz --json)" ./*.expected
	for options in '--format csv' '--by n --equalize --json' '--by cpu --hist --worst 3'; do
		# shellcheck disable=SC2086 # options
		assert_equal "$(preen stats ./*.bin $options)" "$(taskset -c 0 preen stats ./*.bin $options)"
	done
}

@test "memory stays flat" {
	"$ROOT/tests/soak/stats-memory.sh" 32
}

@test "a large stream, which the cores share, gives the same table on one core" {
	local file options

	gen_trace --cpus 8 8M >ordinary.bin
	gen_trace --shape late-bound 8M >late.bin
	gen_trace --shape silent-cpu 8M >silent.bin
	gen_trace --locks --cpus 2 --holes 0 8M >locks.bin
	preen clean --clock-rate 2.6GHz locks.bin
	for file in ./*.bin locks.clean; do
		for options in --by=cpu --worst=3 --tasks=rt; do
			preen stats "$file" --clock-rate 2.6GHz --json $options >"${file%.*}.json" 2>notes
			taskset -c 0 preen stats "$file" --clock-rate 2.6GHz --json $options 2>same |
				cmp - "${file%.*}.json"
			cmp notes same
		done
	done
	model_clean 2.6 ordinary.bin expected.clean
	assert_switch_costs "$(<ordinary.json)" expected.clean
	assert_json "$(<late.json)" "INDEX(.overhead).RELEASE_LATENCY | .max == 5 and
		.samples == $(fields_of late.bin | awk -F , '$4 == 208 && $2 <= 5000' | wc -l)"
}

@test "rejected latencies are not left out silently" {
	local count

	gen_trace 4M >a.bin
	count=$(model_clean 2.6 a.bin /dev/null | jq '.[6]')
	((count > 0))
	run -0 --separate-stderr preen stats a.bin --clock-rate 2.6GHz
	assert_contains "$stderr" "rejected $count RELEASE_LATENCY"
	run -0 --separate-stderr preen stats a.bin --clock-rate 2.6GHz -e cxs
	refute_contains "$stderr" implausible
}

@test "pooling different runs is pointed out" {
	floats 1 2 | tee s=A_n=1_cpu={0,1}_overhead=CXS.float32 >s=B_n=1_overhead=CXS.float32
	for options in '' '--by n' '--format schedcat'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr preen stats s=* --clock-rate 1GHz $options
		assert_contains "$stderr" "s=B_n=1_overhead=CXS.float32 are pooled"
	done
	run -0 preen stats s=* --by s
	refute_contains "$output" pooled
	run -0 preen stats s=A*
	refute_contains "$output" pooled
}

@test "a key that is named like a column of --worst or --hist gets a column of its own" {
	local name=by_pid=b_value=c_low=d.bin

	overheads 104:10 105:30 >"$name"
	assert_equal "$(columns by_pid,pid,by_value,value --by pid,value --worst 1 "$name")" "b 7 c 20"
	assert_equal "$(columns by_low,low,high --by low --hist "$name")" "d 20 20.002"
	assert_equal "$(columns pid,low --by pid,low "$name")" "b d"

	run -0 --separate-stderr preen stats --format csv --by pid,by_pid,low --worst 1 "$name"
	assert_equal "${lines[0]}" \
		overhead,by_by_pid,by_pid,low,unit,rank,value,ts,cpu,pid,task,file,record,records
}

@test "pooled runs are noted in any group, not only in the first" {
	local name

	for name in plugin=A_n=1 plugin=A_n=2 plugin=B_n=2; do
		overheads 104:10 105:30 >"$name.bin"
	done
	run -0 preen stats --by n ./*.bin
	assert_contains "$output" "./plugin=A_n=2.bin and ./plugin=B_n=2.bin are pooled"
	run -0 preen stats --by n,plugin ./*.bin
	refute_contains "$output" pooled
}

@test "a note says when the worst case may be missing for a reason that leaves no gap" {
	cp -r "$CASES/format-1" run1
	run -0 --separate-stderr preen stats run1/cpu0.clean run1/cpu1.raw
	[[ $stderr != *missing* && $stderr != *manifest* ]]

	cp run1/cpu0.clean alone.clean
	run -0 --separate-stderr preen stats alone.clean
	assert_contains "$stderr" "alone.clean: a clean file without its manifest does not tell"

	jq '.complete = false | .unseen_switches = 2 | .skipped_probes = 3' \
		"$CASES/format-1/manifest.json" >run1/manifest.json
	run -0 --separate-stderr preen stats run1
	assert_contains "$stderr" "run1: the recording did not finish"
	assert_contains "$stderr" "run1: the kernel hid 5 switches or probes"
	run -0 --separate-stderr preen clean --check run1
	assert_contains "$stderr" "run1: the kernel hid 5 switches or probes"
}
