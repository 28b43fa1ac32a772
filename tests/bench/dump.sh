# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Looking at inputs. The reference has nothing like list; its nearest to info is ftsort -s.

input_cleaned_capture() {
	gen_trace --seed 13 "$1" >trace.bin
	preen clean --clock-rate 2.6GHz -o capture trace.bin >/dev/null
}

input_dump_schedule() {
	gen_sched --seed 14 --cpus 1 "$1" st-
}

row dump input=one_cpu preen='preen dump trace.bin' reference='ftdump trace.bin' \
	must=10 aim=15 memory=64
row dump-interleaved input=interleaved preen='preen dump trace.bin' reference='ftdump trace.bin' \
	must=10 aim=15 sizes=256M
row dump-live input=live preen='preen dump trace.bin' reference='ftdump trace.bin' \
	must=10 aim=15 sizes=256M
row dump-csv input=one_cpu preen='preen dump --format csv trace.bin' reference='ftdump trace.bin' \
	must=10 aim=15 sizes=256M
row dump-json input=one_cpu preen='preen dump --json trace.bin' reference='ftdump trace.bin' \
	memory=64 sizes='tiny 256M'
row dump-sched input=dump_schedule preen='preen dump st-0.bin' reference='st-dump st-0.bin' \
	memory=64 sizes=256M

row info input=one_cpu preen='preen info --clock-rate 2.6GHz trace.bin' \
	reference='ftsort -s -c 2.6 trace.bin' memory=64
row info-capture input=cleaned_capture preen='preen info capture'
row list-capture input=cleaned_capture preen='preen list capture'
row list input=one_cpu preen='preen list' sizes=tiny tiny_limit=
