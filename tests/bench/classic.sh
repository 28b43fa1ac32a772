# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016 # each command has a shell of its own
# feather-trace-tools' analysis names: both sides run the same command.

# Four CPUs' samples of one overhead, with the few thousand values that such a file has.
input_sample_files() {
	perl -e 'srand 1;
		for $cpu (0 .. 3) {
			open $file, ">", "x_cpu=${cpu}_overhead=CXS.float32";
			$block = pack "f*", map int(500 + 300 * -log(1 - rand)), 1 .. 65536;
			$size = $ARGV[0] / 4 - 4096 * $cpu;
			print $file substr $block x ($size / length($block) + 1), 0, $size if $size > 0;
		}' "$(($1 + 16384))"
	ft-count-samples ./*.float32 >counts.csv
}

# The originals of some names need Python 2 with NumPy as `python`, and st-draw needs pycairo too.
python_2_has() {
	python -c "import sys, $1; sys.exit(sys.version_info[0] != 2)" 2>/dev/null
}

# classic_row NAME INPUT COMMAND [KEY=VALUE...]: a row by wall time, and one without a goal by CPU time.
classic_row() {
	local same=(input="$2" preen="$3" reference="$3" must=3)

	row "$1" "${same[@]}" sizes='tiny 256M' "${@:4}"
	row "$1-cpu" "${same[@]}" by=cpu "${@:4}" sizes=256M must=
}

# sample_row NAME COMMAND [KEY=VALUE...], for an original that needs Python 2.
sample_row() {
	local without=()

	python_2_has numpy || without=(reference=)
	classic_row "$1" sample_files "$2" floor='cat ./*.float32' "${without[@]}" "${@:3}"
}

classic_row ftdump one_cpu 'ftdump trace.bin' memory=64
classic_row ft2csv one_cpu 'ft2csv CXS trace.bin' memory=64
# This is ftsort, and has its goal.
classic_row ft-sort-traces eight_streams 'ft-sort-traces *.bin' must=2.5 memory=64 \
	prepare='for f in *.bin; do cp "$f" copy; mv copy "$f"; done; sync *.bin'
classic_row ft-extract-samples eight_streams 'ft-extract-samples *.bin' must=5 memory=64
# The original is cat, and so at the floor.
classic_row ft-combine-samples sample_files 'ft-combine-samples --std *.float32' must= memory=64 \
	floor='cat ./*.float32 >all'
sample_row ft-count-samples 'ft-count-samples *.float32'
sample_row ft-select-samples 'ft-select-samples counts.csv *.float32'
sample_row ft-shuffle-truncate 'ft-shuffle-truncate *.float32'
sample_row ft-compute-stats 'ft-compute-stats *.float32' memory=64

classic_row st-dump schedule 'st-dump st-*.bin' memory=64
classic_row st-job-stats schedule 'st-job-stats st-*.bin'
without_cairo=()
python_2_has cairo || without_cairo=(reference=)
draw='st-draw -l 100 st-*.bin'
row st-draw input=schedule preen="$draw" reference="$draw" "${without_cairo[@]}" sizes=tiny tiny_limit=
# The original takes minutes over the large input.
row st-draw-long input=schedule preen="$draw" sizes=256M
