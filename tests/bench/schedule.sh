# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Jobs, their explanations, checks, SQL and the timeline exports.

row jobs input=schedule preen='preen jobs st-*.bin' reference='st-job-stats st-*.bin' \
	must=10 aim=15
row jobs-csv input=schedule preen='preen jobs --format csv st-*.bin'
row jobs-summary input=schedule preen='preen jobs --summary st-*.bin' sizes=256M

# With these deadlines, every job of input_schedule's tasks misses.
no_time=$(printf -- '--deadline %s=1ns ' {1000..1047})

row explain input=schedule preen='preen explain st-*.bin' memory=32 sizes='tiny 256M'
row explain-missed input=schedule preen='preen explain --missed st-*.bin' memory=32 sizes=256M
row explain-all-missed input=schedule preen="preen explain --missed $no_time st-*.bin" sizes=256M
row job-chart input=schedule sizes='tiny 256M' tiny_limit= \
	preen='preen plot --kind schedule --task 1000 --job 2 -o job.svg st-*.bin'
row plot-schedule input=schedule sizes='tiny 256M' tiny_limit= \
	preen='preen plot --kind schedule -o schedule.svg st-*.bin'
# The large trace has holes, which leave the bound unproven.
row check input=one_cpu memory=64 sizes='tiny 256M' \
	preen="preen check --clock-rate 2.6GHz --require 'CXS.median<1s' trace.bin || [ \$? = 3 ]"
row check-jobs input=schedule memory=64 sizes='tiny 256M' \
	preen="preen check --require 'RESPONSE.max<10s' st-*.bin"

row sql-open input=schedule preen="preen sql st-*.bin -q 'SELECT * FROM sched LIMIT 1'"
row sql-cpu-time input=schedule sizes='tiny 256M' \
	preen="preen sql st-*.bin -q 'SELECT utid, sum(dur) FROM sched GROUP BY utid'"
row sql-records input=one_cpu memory=64 sizes='tiny 256M' \
	preen="preen sql --clock-rate 2.6GHz trace.bin -q 'SELECT max(value) FROM records'"
row sql-samples input=one_cpu sizes='tiny 256M' preen="preen sql --clock-rate 2.6GHz trace.bin \
	-q 'SELECT overhead, median(dur) FROM samples GROUP BY overhead'"

for format in perfetto alog; do
	row "$format-schedule" input=schedule sizes='tiny 256M' tiny_limit= \
		preen="preen export --to $format -o - st-*.bin"
	row "$format-overheads" input=one_cpu sizes='tiny 256M' tiny_limit= \
		preen="preen export --to $format -o - --clock-rate 2.6GHz trace.bin"
done

# One run on 10 million slices of 1000 threads. The reference is a full scan in the same run.
# Neither side includes reading the table or building the index, which have lines of their own.
sql_lookups() {
	local scan='SELECT count(*), sum(dur) FROM sched' times i start queries=()

	gen_sched --stock --switches-only --cpus 8 --tasks 1000 480024000 st-
	queries+=(-q 'SELECT * FROM sched LIMIT 1' -q "$scan WHERE utid IN (1, 2)")
	for i in {1..5}; do
		start=$((1000000000000 + i * 20000000000))
		queries+=(-q "$scan" -q "$scan WHERE ts BETWEEN $start AND $((start + 1000000))"
			-q "$scan WHERE utid = $((i * 100))")
	done
	preen sql --timer st-*.bin "${queries[@]}" 2>timer >/dev/null
	mapfile -t times < <(cut -d ' ' -f 2 timer)
	for i in 0 1 2; do
		times[2 + i]=$(printf '%s\n' "${times[@]:2}" | awk -v i=$i '(NR - 1) % 3 == i' | median)
	done
	print_line name=sql-read-table unit=ms preen="${times[0]}" reference="${times[2]}"
	print_line name=sql-build-index unit=ms preen="${times[1]}" reference="${times[2]}"
	print_line name=sql-1ms-window unit=ms preen="${times[3]}" reference="${times[2]}" must=100
	print_line name=sql-one-thread unit=ms preen="${times[4]}" reference="${times[2]}" must=100
}
figure sql-lookups sql_lookups
