#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Plots.
# shellcheck disable=SC2154 # hostile comes from pictures.bash
load helpers
load samples
load sched
load pictures

texts() {
	xmllint --xpath 'count(/*)' "$1" >/dev/null
	/usr/bin/python3 -c 'import sys, xml.etree.ElementTree as tree
for text in tree.parse(sys.argv[1]).iterfind(".//{*}text"): print("".join(text.itertext()).strip())' "$1"
}

@test "each kind is drawn in each format, without a message" {
	local kind

	gen_trace --seed 2 --perfect 256K >a.bin
	schedule_of one two >st.bin
	for kind in hist ccdf schedule; do
		for file in $kind.{svg,pdf,PNG}; do
			run -0 preen plot a.bin st.bin --clock-rate 2.6GHz --kind $kind -o "$file" --size 7x5
			assert_equal "$output" ""
		done
		assert_contains "$(pdfinfo $kind.pdf)" "504 x 360 pts"
		assert_equal "$(head -c 4 $kind.PNG | tail -c 3)" PNG
	done
	assert_contains "$(texts hist.svg)" "SCHED_TIMER (µs)"
	assert_contains "$(pdftotext ccdf.pdf -)" TIMER_LATENCY
}

@test "gnuplot is given the true shares and counts" {
	mkdir bin
	printf '#!/bin/sh\ncat >script\n' >bin/gnuplot
	chmod +x bin/gnuplot
	floats 1 2 2 3 >overhead=CXS.float32
	PATH=$PWD/bin:$PATH preen plot overhead=CXS.float32 --kind ccdf -o a.svg
	assert_equal "$(grep '^[0-9]' script | xargs)" "1 1 1 0.75 2 0.75 2 0.25 3 0.25 3 0.1"
	PATH=$PWD/bin:$PATH preen plot overhead=CXS.float32 --kind hist -o a.svg
	assert_equal "$(grep '^[0-9]' script | xargs)" "1 1.05 1 2 2.05 2 3 3.05 1"
}

@test "no data follows its plot command, which gnuplot 6 warns of" {
	mkdir bin
	printf '#!/bin/sh\ncat >>script\n' >bin/gnuplot
	chmod +x bin/gnuplot
	PATH=$PWD/bin:$PATH preen report "$CASES/litmus/gsn-edf" -o a.html
	PATH=$PWD/bin:$PATH preen plot "$CASES/litmus/gsn-edf" --kind hist -o a.svg
	grep -q '^plot ' script
	run -1 grep -F "'-'" script
}

@test "runs and groups stand side by side, and a second plot is the same" {
	floats 1 2 3 | tee n=2_cpu=0_overhead=CXS.float32 >n=2_cpu=1_overhead=CXS.float32
	floats 0 0 | tee n=4_overhead=CXS.float32 >n=4_overhead=TICK.float32
	preen plot n=* -o first.svg
	assert_equal "$(texts first.svg | grep n= | xargs)" "n=2 n=4 n=4"
	preen plot n=* --by n --kind hist -o a.svg
	assert_equal "$(texts a.svg | grep n= | xargs)" "n=2 n=4 n=4"
	preen plot n=* -o a.svg
	cmp a.svg first.svg
}

@test "a figure fits the width of a page, and its curves differ without colour" {
	local kind

	floats 1 2 3 | tee n={1..4}_overhead={CXS,TICK,SCHED}.float32 >/dev/null
	for kind in hist ccdf; do
		preen plot n=* --kind $kind -o a.pdf
		assert_contains "$(pdfinfo a.pdf | tr -s ' ')" "size: 504 x"
	done
	preen plot n=* -o a.svg
	assert_equal "$(grep -o "href='#gpPt[0-9]*' transform='translate" a.svg | sort -u | wc -l)" 4
}

@test "no two of the most curves that a panel holds look the same" {
	mkdir bin
	printf '#!/bin/sh\ncat >script\n' >bin/gnuplot
	chmod +x bin/gnuplot
	floats 1 2 3 | tee n={1..128}_overhead=CXS.float32 >/dev/null
	PATH=$PWD/bin:$PATH preen plot n=* --by n -o a.svg
	assert_equal "$(grep -o "linecolor [^,]* pointtype [0-9]*" script | sort -u | wc -l)" 128
}

@test "a key wraps before it leaves its panel" {
	floats 1 2 3 | tee load={hog,idle,pipe}_overhead=CXS.float32 >/dev/null
	preen plot load=* -o a.svg
	assert_equal "$(grep -B 1 '>load=' a.svg | grep -o 'translate([0-9.]*' | sort -u | wc -l)" 2
}

@test "the schedule shows releases, deadlines and misses in its window" {
	schedule_of one two three >st.bin
	preen plot st.bin --kind schedule -o a.svg --from 0 --length 10ms
	assert_equal "$(texts a.svg | grep -v '^[0-9.]*$' | grep -v ^time | sort | xargs)" \
		"CPU 0 CPU 1 completion deadline missed one 11 release three 13 two 12"
	refute_contains "$(<a.svg)" stroke-dasharray
	preen plot st.bin --kind schedule -o a.svg --around 12200000 --length 800us
	assert_contains "$(<a.svg)" stroke-dasharray
	assert_equal "$(texts a.svg | grep -E 'one|two|three|CPU' | sort | xargs)" "CPU 0 two 12"
	run -1 preen plot st.bin --kind schedule -o a.svg --from 1s
	assert_contains "$output" "outside"
}

@test "--around finds the run that holds its ts" {
	mkdir a b
	schedule_of one >a/st.bin
	schedule_of first second third >b/st.bin
	preen plot {a,b}/st.bin --kind schedule -o a.svg --around 13200000
	assert_equal "$(texts a.svg | grep -E 'one|third')" "third 13"
	run -1 preen plot {a,b}/st.bin --kind schedule -o a.svg --around 5
	assert_contains "$output" "outside every schedule"
}

@test "every real schedule can be drawn" {
	local folder

	need_shared
	for folder in "$SHARED"/real/sched/*/; do
		run -0 preen plot "$folder"*.bin --kind schedule -o a.svg
		refute_contains "$output" warning
		assert_contains "$(texts a.svg)" release
	done
}

@test "hostile names stay text in plots" {
	local name

	schedule_of "${hostile[@]}" $'\e[2J\xff' >st.bin
	preen plot st.bin --kind schedule -o schedule.svg
	for name in "${hostile[@]}"; do
		floats 1 2 >"k=${name/_/}_overhead=CXS.float32"
	done
	preen plot k=* --by k --kind ccdf -o ccdf.svg
	preen plot k=* --by k --kind hist -o hist.svg
	for name in "${hostile[@]}"; do
		assert_contains "$(texts schedule.svg)" "$name"
		assert_contains "$(texts ccdf.svg)" "k=${name/_/}"
		assert_contains "$(texts hist.svg)" "k=${name/_/}"
	done
	assert_contains "$(texts schedule.svg)" '\x1b[2J\xff'
	[[ ! -e ran ]]
}

@test "a plot that cannot be made says why, and leaves the old file" {
	floats 1 2 >overhead=CXS.float32
	preen plot overhead=CXS.float32 -o a.svg
	cp a.svg old
	run -1 env PATH=/nowhere "$PREEN" plot overhead=CXS.float32 -o a.svg
	assert_contains "$output" gnuplot-nox
	run -1 preen plot overhead=CXS.float32 -o a.svg -e tick
	assert_contains "$output" "no samples"
	run -1 preen plot overhead=CXS.float32 -o a.svg --kind schedule
	assert_contains "$output" --sched
	cmp a.svg old
	echo '<svg/>' >drawing.svg
	run -1 preen plot overhead=CXS.float32 -o drawing.svg
	run -2 preen plot overhead=CXS.float32 -o a.jpg
	assert_equal "$(shopt -s dotglob && echo *)" "a.svg drawing.svg old overhead=CXS.float32"
}

@test "a plot replaces an earlier plot, and no other picture or paper" {
	local pair

	floats 1 2 >overhead=CXS.float32
	for pair in svg:svg pdfcairo:pdf pngcairo:png; do
		gnuplot -e "set terminal ${pair%:*}; plot x" | tee old >"other.${pair#*:}"
		run -1 preen plot overhead=CXS.float32 -o "other.${pair#*:}"
		cmp old "other.${pair#*:}"
		preen plot overhead=CXS.float32 -o "a.${pair#*:}"
		preen plot overhead=CXS.float32 -o "a.${pair#*:}"
	done
	/usr/bin/python3 -c 'import sys, zlib
data = sys.stdin.buffer.read()[8:]
while data:
    end = 8 + int.from_bytes(data[:4], "big")
    assert zlib.crc32(data[4:end]) == int.from_bytes(data[end:end + 4], "big")
    data = data[end + 4:]' <a.png
}
