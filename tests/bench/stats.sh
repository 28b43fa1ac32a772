# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016 # each command has a shell of its own
# The reference's side stops at sample files, before any statistics: its last step needs Python 2.

own_copies='for f in *.bin; do cp "$f" copy; mv copy "$f"; done'
extract='for f in *.bin; do ftsort -c 2.6 "$f"; done; ft-extract-samples *.bin'
stats='preen stats --clock-rate 2.6GHz'

input_locks() {
	gen_trace --seed 13 --locks --cpus 4 "$1" >trace.bin
}

# Hardly any value occurs twice, so counting saves nothing.
input_distinct() {
	perl -e 'srand 1; print pack "f*", map rand 1e9, 1 .. 1024 for 1 .. $ARGV[0] / 4096' "$1" \
		>overhead=CXS.float32
}

stats_row() {
	row "$1" input="$2" preen="$3" prepare="$own_copies" reference="$extract" memory=64 "${@:4}"
}

stats_row stats one_cpu "$stats trace.bin" must=7 aim=12
stats_row stats-interleaved interleaved "$stats trace.bin" must=7 aim=12
stats_row stats-8-streams eight_streams "$stats *.bin" must=7 aim=12
stats_row stats-locks locks "$stats trace.bin" must=7 aim=12 sizes=256M
stats_row stats-by-cpu interleaved "$stats --by cpu trace.bin" sizes=256M
stats_row stats-worst one_cpu "$stats --hist --worst 10 trace.bin" sizes=256M
row stats-live input=live preen='preen stats --tasks all --clock-rate "$(cat rate)GHz" trace.bin' \
	prepare="$own_copies" reference='ftsort -c "$(cat rate)" trace.bin; ft-extract-samples trace.bin' \
	must=6 aim=10 memory=64 sizes='256M 2560M'
row stats-distinct input=distinct preen="$stats *.float32" floor='cat *.float32' memory=64 sizes=256M

stats_row export-float32 one_cpu 'preen export --clock-rate 2.6GHz --to float32 -o out trace.bin'
row export-csv input=one_cpu preen='preen export --clock-rate 2.6GHz --to csv -o out trace.bin' \
	prepare="$own_copies" must=5 aim=10 memory=64 reference='ftsort -c 2.6 trace.bin
		for e in SCHED SCHED2 CXS RELEASE XCALL TICK SCHED_TIMER RELEASE_LATENCY TIMER_LATENCY; do
			ft2csv $e trace.bin >$e.csv
		done'
row export-table input=one_cpu preen='preen export --clock-rate 2.6GHz --to csv -o - trace.bin' \
	memory=64 sizes='tiny 256M'
row export-alog input=one_cpu preen='preen export --clock-rate 2.6GHz --to alog -o - trace.bin' \
	memory=64 sizes='tiny 256M'
row plot input=one_cpu preen='preen plot --clock-rate 2.6GHz -o plot.svg trace.bin' \
	tiny_limit= sizes='tiny 256M'
row report input=one_cpu preen='preen report --clock-rate 2.6GHz -o report.html trace.bin' \
	tiny_limit= sizes='tiny 256M'
