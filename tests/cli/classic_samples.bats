#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The names that work on sample files, and the pipeline that they end.
load helpers
load samples

numpy_agrees() {
	/usr/bin/python3 "$ROOT/tests/cli/classic_numpy.py" "$@"
}

values() {
	od -An -v -f -w4 "$@" | xargs
}

# Names each capture's overhead files as ft-trace-overheads would.
copy_captures() {
	local file capture stream

	for file in "$CASES"/litmus/*/{cpu,msg}?.raw "$SHARED"/cases/litmus/pfair/{cpu,msg}?.raw; do
		[[ -e $file ]] || continue
		capture=${file%/*} stream=${file: -8:4}
		cat "$file" >"overheads_host=h_scheduler=${capture##*/}_trace=t_n=4_${stream:0:3}=${stream:3}.bin"
	done
}

@test "the pipeline ends in NumPy's statistics, and gives the same again" {
	copy_captures
	"$ROOT/tests/cli/pipelines.sh" >log 2>&1
	numpy_agrees statistics 0 combined-*.sf32 <stats.csv
	for overhead in CXS SCHED RELEASE-LATENCY; do
		fewest=$(stat -c %s combined-*="$overhead".float32 | sort -n | head -n 1)
		assert_equal "$(stat -c %s combined-*="$overhead".sf32 | sort -u)" "$fewest"
		grep -x " *$overhead, *$((fewest / 4))" counts.csv
	done
	md5sum ./*32 ./*.csv >sums
	"$ROOT/tests/cli/pipelines.sh" >log 2>&1
	md5sum ./*32 ./*.csv | diff sums -
}

@test "the commands of the original's how-to documents run as written, with only preen's names" {
	need_reference
	copy_captures
	for cpu in 0 1; do
		cp "$CASES/litmus/gsn-edf/sched$cpu.raw" \
			"schedule_host=rts5_scheduler=GSN-EDF_trace=my-trace_cpu=$cpu.bin"
	done
	mkdir tools
	ln -s "$(command -v tee)" "$(command -v gnuplot)" tools
	sed -n '/^## Complete Example/,$ s/^    //p' "$FT_TOOLS"/doc/*-overheads.md >script
	grep -E '^\s+st-(draw|job-stats) ' "$FT_TOOLS"/doc/*-schedule.md >>script
	assert_equal "$(grep -cE '^\s*[fs]t-' script)" 8
	for round in 1 2; do
		PATH=$BUILD_DIR:$PWD/tools "$BASH" -e -o pipefail script >out
		grep '^ *[0-9]*,' out | cat - stats.csv >"numbers$round"
	done
	cmp numbers1 numbers2
	numpy_agrees statistics 0 combined-*.sf32 <stats.csv
	pdfinfo schedule_host=rts5_scheduler=GSN-EDF_trace=my-trace.pdf
	grep -x "$("$FT_TOOLS/st-job-stats" schedule_*.bin | tail -n 1)" out
}

@test "ft-combine-samples adds up different files, and counts each once" {
	floats 1 2 >a_n=1_cpu=0_overhead=CXS.float32
	floats 1 2 >a_n=1_cpu=1_overhead=CXS.float32
	floats 3 >a_n=2_cpu=0_overhead=CXS.float32
	for file in a_* a_*; do
		ft-combine-samples --std "$file" "./$file"
	done
	ft-combine-samples --std a_*
	assert_equal "$(values combined-a_overhead=CXS.float32)" '1 2 1 2 3'

	floats 7 8 9 >a_n=1_cpu=1_overhead=CXS.float32
	run -0 ft-combine-samples --std a_n=1_cpu=1*
	assert_contains "$output" 'replaces its earlier samples'
	assert_equal "$(values combined-*)" '1 2 7 8 9 3'

	cp -r . ../copy
	cd ../copy
	ft-combine-samples --std a_*
	assert_equal "$(values combined-*)" '1 2 7 8 9 3'
	rm combined-*
	ft-combine-samples --std a_n=2*
	assert_equal "$(values combined-*)" 3
}

@test "ft-combine-samples takes out the keys that the original does" {
	need_reference
	floats 1 >x_n=1_u=2_seq=3_locks=L_host=h_cpu=0_msg=1_overhead=CXS.float32
	floats 2 >x_n=2_u=2_seq=3_locks=L_host=h_cpu=1_msg=1_overhead=CXS.float32
	for options in -n -c -m -s -u -l '-x host' --std '--task-count --cpu --msg' \
		'--seq --util --locks --custom host'; do
		mkdir our their
		# shellcheck disable=SC2086 # words
		(cd our && ft-combine-samples $options ../x_* >log &&
			cd ../their && "$FT_TOOLS/ft-combine-samples" $options ../x_* | tail -n +2 >log)
		diff -r -x .preen-combined our their
		rm -r our their
	done
}

@test "a combined file of unknown origin is left alone, and so are the others" {
	floats 1 >a_cpu=0_overhead=CXS.float32
	floats 2 >b_cpu=0_overhead=CXS.float32
	floats 5 6 >combined-b_overhead=CXS.float32
	run -1 ft-combine-samples -c ./[ab]_*
	assert_contains "$output" 'combined-b_overhead=CXS.float32: exists'
	assert_equal "$(values combined-*)" '5 6'
	run -1 ft-combine-samples a_*
	assert_contains "$output" 'which keys'
}

@test "a draw is a fair subset without repeats, and the same each time" {
	floats {1..10000} >big_overhead=CXS.float32
	floats {1..1000} >small_overhead=CXS.float32
	ft-shuffle-truncate ./*.float32
	cmp small_overhead=CXS.{sf32,float32}
	/usr/bin/python3 -c 'import numpy
x = numpy.fromfile("big_overhead=CXS.sf32", "f")
assert len(x) == len(set(x)) == 1000 and set(x) <= set(range(1, 10001))
assert abs(numpy.histogram(x, 4, (0, 10000))[0] - 250).max() < 60
assert abs(numpy.corrcoef(x, range(1000))[0, 1]) < 0.15'
	mkdir out
	ft-shuffle-truncate -c 1000 --output-dir out "$PWD"/big*.float32
	cmp {out/,}big_overhead=CXS.sf32
	assert_equal "$(ft-shuffle-truncate --count --only-min ./*.float32)" 1000
	assert_equal "$(ft-shuffle-truncate --count big*.float32)" '[1/1]    10000 big_overhead=CXS.float32'
	ft-shuffle-truncate -c 5 big*.sf32
	cmp {out/,}big_overhead=CXS.sf32
}

@test "ft-select-samples reads counts as people save them, and tells overheads apart" {
	floats 1 2 3 | tee a_overhead={SCHED,SCHED2,TICK,CXS}.float32 >/dev/null
	: >b_overhead=TICK.float32
	assert_equal "$(ft-count-samples ./*=TICK.* ./*=CXS.*)" "$(printf '%20s, %7d\n' TICK 0 CXS 3)"
	printf '\xef\xbb\xbfSCHED,1\r\n\r\n  SCHED2,  2\r\nTICK, 0' >counts.csv
	run -0 ft-select-samples counts.csv ./*.float32
	assert_contains "$output" 'CXS.float32: its overhead has no count'
	assert_equal "$(stat -c '%n %s' ./*.sf32 | xargs)" './a_overhead=SCHED.sf32 4 ./a_overhead=SCHED2.sf32 8'
	printf 'CXS, 1\nSCHED, many\n' >bad.csv
	run -1 ft-select-samples bad.csv ./*.float32
	assert_contains "$output" 'bad.csv: line 2'
	run -1 ft-select-samples ./*.float32
	[[ ! -e a_overhead=CXS.sf32 ]]
}

@test "ft-compute-stats agrees with NumPy, with every option" {
	/usr/bin/python3 -c 'import numpy
random = numpy.random.default_rng(1)
random.integers(0, 5001, 20000).astype("f").tofile("a_overhead=CXS.float32")
random.lognormal(6, 1, 777).astype("f").tofile("b_overhead=SCHED.sf32")
(random.integers(1, 40, 500) * 250).astype("f").tofile("c_overhead=TIMER-LATENCY.float32")'
	floats 42 >d_overhead=TICK.float32
	ft-compute-stats ./*32 | numpy_agrees statistics 0 ./*32
	ft-compute-stats -p 2599.5 ./*32 | numpy_agrees statistics 2599.5 ./*32
	ft-compute-stats --hist ./*32 | numpy_agrees histogram 1000 - ./*32
	ft-compute-stats --hist -b 250 -c ./*32 | numpy_agrees histogram 250 c ./*32
	ft-compute-stats --hist -b 12.5 -n ./*32 | numpy_agrees histogram 12.5 n ./*32
	ft-compute-stats --hist -nc --percent ./*32 | numpy_agrees histogram 1000 nc% ./*32
	for step in 0.125 30; do
		ft-compute-stats --percentiles -r $step ./*32 | numpy_agrees percentiles $step ./*32
	done
	run -1 numpy_agrees statistics 1000 ./*32 < <(ft-compute-stats -p 1001 ./*32)
}

@test "ft-compute-stats lays its tables out as the original does" {
	floats 1 2 6 >x_scheduler=P-FP_locks=L_m=4_n=3_overhead=CXS.sf32
	: >e_overhead=CXS.sf32
	diff - <(ft-compute-stats -p 2 x_* e_*) <<-'END'
		#       Plugin, #cores, Overhead,         Unit,  Scale, #tasks, #samples,     max, 99.9th perc., 99th perc., 95th perc.,     avg,     med,     min,     std,     var,                                               file
		  P-FP_locks=L,      4,      CXS, microseconds, 1/2.00,      3,        3, 3.00000,      2.99600,    2.96000,    2.80000, 1.50000, 1.00000, 0.50000, 1.32288, 1.16667, x_scheduler=P-FP_locks=L_m=4_n=3_overhead=CXS.sf32
		       UNKNOWN,      *,      CXS, microseconds, 1/2.00,      *,        0,       0,            0,          0,          0,       0,       0,       0,       0,       0,                                e_overhead=CXS.sf32
	END
	assert_equal "$(ft-compute-stats --hist -b 4 x_*)" \
		"$(printf '%s\n' '# Bin,       1' '  0.0, 2.00000' '  4.0, 1.00000' '  8.0,        ' \
			'# Columns:' "# (1) $(echo x_*)")"
}

@test "what is no file of samples is named, and nothing is written" {
	floats 1 2 >good_cpu=0_overhead=CXS.float32
	cp "$CASES/litmus/gsn-edf/cpu0.raw" trace.bin
	echo 'CXS, 1' >counts.csv
	for bad in trace.bin counts.csv missing.float32; do
		for command in 'ft-combine-samples -c' ft-count-samples 'ft-select-samples counts.csv' \
			ft-shuffle-truncate ft-compute-stats; do
			# shellcheck disable=SC2086 # words
			run -1 $command good_* $bad
			assert_contains "$output" "${command%% *}: $bad: "
		done
	done
	assert_equal "$(echo .[!.]* *)" '.[!.]* counts.csv good_cpu=0_overhead=CXS.float32 trace.bin'
	floats 1 1e12 >huge_overhead=CXS.float32
	run -1 ft-compute-stats --hist huge_*
	assert_contains "$output" 'huge_overhead=CXS.float32: its maximum'
	for option in -p0 -pnan -b0 -r0; do
		run -1 ft-compute-stats $option good_*
	done
}
