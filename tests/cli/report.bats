#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The report.
# shellcheck disable=SC2154 # hostile comes from pictures.bash
load helpers
load samples
load sched
load pictures

browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --user-data-dir="$PWD/browser")

	((EUID != 0)) || flags+=(--no-sandbox)
	chromium "${flags[@]}" "$@" 2>/dev/null
}

query() { xmllint --html --xpath "$1" dom.html 2>/dev/null; }

as_text() { /usr/bin/python3 -c 'import html, sys; print(html.unescape(sys.stdin.read()))'; }

@test "Chromium shows the report, with hostile names as text" {
	local index records=()

	for index in "${!hostile[@]}"; do
		records+=("104:$((index + 1))000:0:$((11 + index))" "105:$((index + 1))50$index")
	done
	overheads "${records[@]}" gap 110:9000 >cpu0.bin
	schedule_of "${hostile[@]}" >sched0.bin
	preen record --replay cpu0.bin --replay sched0.bin --clock-rate 1GHz -o '<img src=x>' -- true '</dd><script>'
	preen report '<img src=x>' --worst 5 -o report.html
	browse --dump-dom "file://$PWD/report.html" >dom.html
	assert_equal "$(query '//h2/text()' | xargs)" \
		"In short Tasks The worst job of each task Overheads Worst samples Schedule Setup"
	assert_equal "$(query 'count(//script | //img | //link | //*[@src])')" 0
	assert_equal "$(query 'count(//svg)')" 6
	assert_contains "$(query 'string(//p[@class="doubt"])')" "1 record was lost"
	assert_contains "$(query 'string(//body)')" "The recorder took"
	assert_contains "$(query 'string(//body)')" "true </dd><script>"
	assert_equal "$(query 'normalize-space(//table[contains(., "median")]//tr[2])')" \
		"CXS us 5 0.500 0.502 0.502 0.504 0.504 0.504 0.504 0.002 0 –"
	for index in "${!hostile[@]}"; do
		assert_contains "$(query 'string(//table[contains(., "rank")])')" "${hostile[index]}"
		assert_contains "$(query 'string(//table[contains(., "max_response")])')" "${hostile[index]}"
		assert_contains "$(query '//section[@id]/p/text()' | as_text)" "of ${hostile[index]} $((11 + index))"
	done
}

@test "a report takes any input, and a second one is the same" {
	gen_trace 64K >a.bin
	floats 1 2 >overhead=CXS.float32
	printf '%s\n' '-13 0 1 2 0 0 red: Work' '1 0 0 0 0 10' '2 0 0 0 0 15' >a.alog
	: >empty.bin
	preen report a.bin overhead=CXS.float32 a.alog -o first.html
	assert_contains "$(<first.html)" "rate is unknown"
	preen report a.bin overhead=CXS.float32 a.alog -o - | cmp - first.html
	preen report empty.bin -o first.html
	run -1 preen report a.bin -o a.bin
	assert_contains "$output" "is an input"
}

@test "the report opens with who missed and why, and explains each task's worst job" {
	local opening

	preen report "$CASES/litmus/p-fp-misses" -o dom.html
	opening=$(query 'normalize-space(//div[@class="runs"])')
	# The case's README gives the 20 misses and the culprits.
	assert_contains "$opening" "rtspin 144 missed 20 of 23 deadlines"
	assert_contains "$opening" "preempted by rtspin 142 and rtspin 143"
	refute_contains "$opening" "rtspin 142 missed"
	assert_equal "$(query '//section[@id]/h3/text()' | xargs)" "rtspin 144 rtspin 142 rtspin 143"
	assert_equal "$(query 'count(//section[@id][pre][svg])')" 3
	assert_equal "$(query 'count(//section[@id=substring(//a/@href, 2)][h3="rtspin 144"])')" 1
}

@test "the opening tells of stuck and missing jobs, and of a larger sample that was left out" {
	preen report "$CASES/misread/stuck-job.bin" -o dom.html
	assert_contains "$(query 'normalize-space(//div)')" "have no response time: 1."
	assert_contains "$(query 'normalize-space(//div)')" "11 missed 1 of 3 deadlines"
	preen report "$CASES/misread/missing-jobs.bin" -o dom.html
	assert_contains "$(query 'normalize-space(//div)')" "may have missed too: 20."
	refute_contains "$(<dom.html)" "No record is known to be lost"
	overheads 104:1000 105:2000 104:3000 105:126456:0:7:5 >a.bin
	preen report a.bin --clock-rate 1GHz -o dom.html
	assert_contains "$(query 'normalize-space(//table[1])')" "1.000 (123.456 left out)"
	assert_contains "$(query 'normalize-space(//div)')" "no schedule was recorded"
}

@test "runs stand side by side" {
	mkdir a b
	schedule_of one two >a/st.bin
	schedule_of two one >b/st.bin
	floats 1 2 >a/overhead=CXS.float32
	floats 3 7 >b/overhead=CXS.float32
	preen report {a,b}/st.bin -o dom.html
	assert_contains "$(query 'normalize-space(//div/section[1])')" "one 11 missed 1 of 1"
	assert_contains "$(query 'normalize-space(//div/section[2])')" "two 11 missed 1 of 1"
	assert_equal "$(query '//table[contains(., "max_response")]//td[1]/text()' | xargs)" \
		"one 11 one 12 two 12 two 11"
	preen report {a,b}/*.float32 -o dom.html
	assert_equal "$(query '(//table)[1]//td/text()' | xargs)" "CXS cycles 2 7"
}

@test "samples with no spread to show get no panels" {
	floats 5 >overhead=CXS.float32
	floats {1..10} >overhead=SCHED.float32
	floats 3 3 3 3 3 3 3 3 3 3 3 >overhead=TICK.float32
	preen report overhead=* -o dom.html
	assert_equal "$(query '//section[svg]/h3/text()' | xargs)" SCHED
}

@test "printed, the report keeps every column within the page" {
	gen_trace --seed 3 1M >a.bin
	preen report a.bin "$CASES"/litmus/p-fp-misses --clock-rate 2.6GHz -o report.html
	browse --print-to-pdf=report.pdf "file://$PWD/report.html"
	pdftotext -layout report.pdf
	grep -q 'stddev.*max_left_out' report.txt
	grep -q 'period.*main cause' report.txt
}
