#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# scaling.sh [PERCENT [PATTERN]]: with ten times the files, runs, tasks, CPUs or records, no command
# executes much more than ten times the instructions. PERCENT shrinks the inputs, and only the cases
# whose "INPUT: COMMAND" matches PATTERN run.
# shellcheck disable=SC2317 # measure() calls the makers of inputs by name
set -euo pipefail
percent=${1:-100}
pattern=${2:-.}
# Sorting may take this many times as long. Quadratic work would take 100 times.
most=14
status=0 measured=0

# Each of these makes an input of size $1 in the current directory, with names that begin with "in".

files() {
	gen_trace 1024 >trace
	perl -MFile::Copy -e 'copy("trace", "in_n=${_}_cpu=0.bin") or die for 1 .. shift' "$1"
}

# copies COUNT PATH FILE...: PATH has a # for the copy's number.
copies() {
	perl -MFile::Copy -MFile::Path=make_path -e '($count, $path) = splice @ARGV, 0, 2;
		for $n (1 .. $count) {
			make_path($to = $path =~ s/#/$n/r);
			copy($_, $to) or die for @ARGV }' "$@"
}

directories() {
	gen_trace 1024 >ft.bin
	gen_sched --cpus 1 --tasks 2 1024 st-x-
	copies "$1" 'in#' ft.bin st-x-0.bin
}

# They all have one name, as run/capture has in a campaign.
captures() {
	gen_trace 1024 >cpu0.bin
	preen clean --clock-rate 2.6GHz -o capture cpu0.bin >/dev/null
	copies "$1" 'in#/capture' capture/*
}

streams() {
	files "$1"
	preen clean --clock-rate 2.6GHz -o capture in* >/dev/null
	rm in*
	mv capture in
}

# As the wrappers leave them: with clean files, and one manifest for all.
wrapped() {
	gen_trace 1024 >trace
	perl -MFile::Copy -e 'copy("trace", "in_cpu=$_.bin") or die for 1 .. shift' "$1"
	preen clean --clock-rate 2.6GHz -o capture in* >/dev/null
	mv capture/*.clean .
	mv capture/manifest.json in.json
}

records() {
	gen_trace --cpus 2 --locks $((16 * $1)) >in.bin
	gen_sched --cpus 2 $((24 * $1)) in-sched
}

outliers() {
	gen_trace $((16384 * $1)) >in.bin
}

tasks() {
	gen_sched --tasks "$1" $((2400 * $1)) in-sched
}

cpus() {
	gen_trace --cpus "$1" $((16000 * $1)) >in.bin
	gen_sched --cpus "$1" --tasks $((2 * $1)) $((24000 * $1)) in-sched
}

# One short task after another gets pid 7, sends an IPI and dies.
reused_pids() {
	perl -e 'open SCHED, ">in-sched.bin"; open CPU, ">in.bin";
		for $n (1 .. shift) {
			$time = $n * 200_000_000;
			print SCHED pack "CCS<L<Q<Q<", 5 + $_, 0, 7, 0, $time + 1000 * $_,
				0xb7e59c << 40 | 5 * $_ << 36 | 121 << 28 | 7 for 0, 1;
			print CPU pack "Q<L<C4", int(2.6 * $time) + 10 * $_ | 7 << 48, $seq++, 0, $_, 1, 0
				for 104, 105, 190, 191 }' "$1"
}

# Every task is inside a system call at once, so each sample overlaps all others.
overlaps() {
	perl -e '$count = shift;
		for $event (10, 11) {
			print pack "Q<L<C4", 100 * ++$seq | $_ << 48, $seq, 0, $event, 1, 0 for 1 .. $count }' \
		"$1" >in.bin
}

# instructions COMMAND: in it, $n is the input's size.
instructions() {
	local arguments

	rm -rf out*
	eval "arguments=($1)"
	valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts --log-file=log \
		preen "${arguments[@]}" --clock-rate 2.6GHz >/dev/null 2>errors || {
		cat errors >&2
		return 1
	}
	awk '$1 == "summary:" { print $2 }' counts
}

# measure INPUT SIZE COMMAND...
measure() {
	local input=$1 size=$((($2 * percent + 99) / 100)) command n counts verdict

	for command in "${@:3}"; do
		[[ "$input: $command" =~ $pattern ]] || continue
		counts=()
		for n in "$size" $((10 * size)); do
			[[ -d $input-$n ]] || (mkdir "$input-$n" && cd "$input-$n" && "$input" "$n")
			counts+=("$(cd "$input-$n" && instructions "$command")")
		done
		verdict=ok
		((counts[1] - idle <= most * (counts[0] - idle) + idle / 10)) || verdict=FAILED status=1
		((++measured))
		printf '%-6s %-11s %6d %11d -> %12d %3d.%d times  %.60s\n' $verdict "$input" "$size" \
			"${counts[@]}" $((counts[1] / counts[0])) $((10 * counts[1] / counts[0] % 10)) \
			"$command"
	done
	rm -rf "$input"-*
}

# for_inputs PATTERN: sets the commands that take any input, and those that take only some.
# shellcheck disable=SC2016 # instructions() expands them
for_inputs() {
	any=("info $1" "dump $1" "stats --worst 2 $1" "jobs $1" "jobs --summary $1"
		"export --to "{perfetto,alog}" -o out $1" "export --to csv -o out.csv $1"
		"report --by cpu -o out.html $1"
		"sql -q 'SELECT count(utid) FROM samples' $1"
		"sql -q 'SELECT count(*) FROM records, (SELECT count(sender) FROM messages)' $1"
		"sql -q 'SELECT count(*) FROM jobs JOIN thread USING (utid)' $1"
		"sql -q 'SELECT count(*) FROM counters' $1")
	overheads=("clean --check $1" "plot --by cpu --events cxs -o out.svg $1"
		"export --to float32 -o out $1")
	schedules=("plot --kind schedule -o out.svg $1")
}

# What a command takes that has nothing to do.
idle=$(: >empty && instructions 'stats empty')
slice_join="SELECT count(*) FROM samples a JOIN sched s
	ON s.cpu = a.cpu AND s.ts <= a.ts AND s.ts_end > a.ts"

for_inputs 'in*.bin'
# The second of these finds the clean files of the first.
# shellcheck disable=SC2016 # instructions() expands it
measure files 70 "${any[@]}" "${overheads[@]}" 'stats --by n in*.bin' 'clean -o out in*.bin' \
	'clean in*.bin' 'clean in*.bin' 'record --io read -o out $(printf " --replay %s" in*.bin)'
measure wrapped 70 'clean in*.bin' 'stats in*.bin'
measure tasks 200 "${any[@]}" "${schedules[@]}"
measure cpus 25 "${any[@]}" "${schedules[@]}" 'stats --by cpu in.bin'
measure records 50000 "${any[@]}" "${schedules[@]}" 'clean --check in.bin' \
	"sql -q '${slice_join//[$'\n\t']/ }' in*.bin"
# shellcheck disable=SC2016 # instructions() expands it
measure outliers 1000 'stats --events cxs --format csv --worst $n in.bin'
measure reused_pids 2000 "${any[@]}"
measure overlaps 2000 "${any[@]}"
for_inputs 'in*/*.bin'
# shellcheck disable=SC2016 # instructions() expands it
measure directories 300 "${any[@]}" 'clean in*/ft.bin' 'clean -o out in*0/ft.bin' \
	'record --io read -o out $(printf " --replay %s" in*0/ft.bin)'
for_inputs 'in*/capture'
measure captures 100 "${any[@]}" "${overheads[@]:0:2}" 'clean in*/capture' \
	'clean -o out in*/capture'
for_inputs 'in/*.raw'
measure streams 70 'info in' 'stats in' 'clean in' 'clean -o out in' "${any[@]:0:3}"
((measured)) || status=2
exit "$status"
