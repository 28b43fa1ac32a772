#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The exports of samples. Perfetto and alog have their own tests.
load helpers
load expected
load samples

@test "float32 files are named by their keys, and read back as the same statistics" {
	gen_trace --locks 1M >cpu0.bin
	gen_trace --msg --cpu 1 64K >msg1.bin
	preen clean cpu0.bin msg1.bin --clock-rate 2.6GHz -o n=4
	preen export n=4/ --to float32 -o new/out
	ls new/out/n=4_cpu=0_overhead=SCHED-TIMER.float32 new/out/n=4_msg=1_overhead=SEND-RESCHED.float32
	assert_equal "$(columns overhead,n,cpu,samples,min,p99,max --by n,cpu new/out/* --clock-rate 2.6GHz)" \
		"$(columns overhead,n,cpu,samples,min,p99,max --by n,cpu n=4)"
	model_clean 2.6 cpu0.bin expected.clean
	assert_switch_costs "$(preen stats --json --clock-rate 2.6GHz new/out/*)" expected.clean
}

@test "csv files hold start, end and duration" {
	overheads 30:10 38:15 39:100 31:102 208:900 100:200:0:7:0 101:210:0:7:0 >'a b.bin'
	preen export 'a b.bin' --to csv -o out
	assert_equal "$(cd out && grep '' ./*)" "./a b_overhead=LOCK.csv:10, 102, 7
./a b_overhead=RELEASE-LATENCY.csv:0, 0, 900"
	preen export 'a b.bin' --to CSV -o out --tasks all -e sched
	assert_equal "$(<'out/a b_overhead=SCHED.csv')" "200, 210, 10"
}

@test "FILE.csv is one table, on the unwrapped timeline" {
	overheads 104:$((2 ** 32 - 500)):3 105:500:3 104:1500:3:9 105:1750:3 >a.bin
	preen export a.bin --clock-rate 1GHz --to csv -o all.csv
	assert_equal "$(<all.csv)" "overhead,unit,value,ts,cpu,pid,file
CXS,us,1,$((2 ** 32 - 500)),3,7,a.bin
CXS,us,0.25,$((2 ** 32 + 1500)),3,9,a.bin"
	preen export a.bin --clock-rate 1GHz --to csv -o all.csv
	preen export a.bin --clock-rate 1GHz --to csv -o - | cmp - all.csv
}

@test "an export replaces no input, no other file and no other export" {
	floats 1 2 >a_overhead=CXS.float32
	run -1 preen export a_overhead=CXS.float32 --to float32 -o .
	assert_contains "$output" "is an input"
	echo mine >notes.csv
	run -1 preen export a_overhead=CXS.float32 --to csv -o notes.csv
	assert_equal "$(<notes.csv)" mine
	mkdir b
	cp a_overhead=CXS.float32 b
	run -1 preen export a_overhead=CXS.float32 b/* --to csv -o out
	assert_contains "$output" "two inputs would both give"
	[[ ! -e out ]]
}

@test "the name of a state cannot lead out of the directory" {
	printf '%s\n' '-13 0 1 2 0 0 red: ../../x y' '1 0 0 0 0 10' '2 0 0 0 0 15' >a.alog
	preen export a.alog --to csv -o out
	assert_equal "$(find . -name '*.csv')" "./out/a_overhead=..-..-x-y.csv"
}

@test "long files, which a second thread writes, hold each sample once and in order" {
	perl -e 'print pack "Q<L<C4", 1000 * $_ + $_ % 2 * ($_ % 997), $_, 0, 104 + $_ % 2, 1, 0 for 2 .. 600001' >a.bin
	perl -e 'printf "%d, %d, %d\n", 2000 * $_, 2000 * $_ + ($d = 1000 + (2 * $_ + 1) % 997), $d
		for 1 .. 300000' >expected
	preen export --input-format overheads-le a.bin --to csv -o out
	cmp expected out/a_overhead=CXS.csv
}

@test "a failed write leaves no file behind" {
	gen_trace 8M >a.bin
	run -1 bash -c 'ulimit -f 16; preen export a.bin --to csv -o out'
	assert_contains "$output" "File too large"
	assert_equal "$(ls -A out)" ""
}

@test "the format and the output must be named" {
	run -2 preen export "$CASES/input/first-pair.raw" -o out
	run -2 preen export "$CASES/input/first-pair.raw" --to csv
	run -2 preen export "$CASES/input/first-pair.raw" --to xml -o out
	assert_contains "$output" float32
}
