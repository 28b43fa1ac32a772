#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # bats sets stderr
load helpers
load live

COUNTERS='[.categories[].counters[]]'

counter() {
	preen list --json "${@:2}" | jq -c "${COUNTERS}[] | select(.name == \"$1\")"
}

@test "this machine's directory is the one that its captures store" {
	need_bpf
	preen record --source bpf --sched -o run -- true
	preen list --json --source bpf >live.json
	preen list --json run | cmp - live.json
	assert_equal "$(jq -c .directory run/manifest.json)" "$(jq -c . live.json)"
	assert_json "$(counter TIMER_LATENCY run)" '.available and .class == "value"'
	assert_json "$(counter SCHED2 run)" '.available == false and (.reason | length) > 0'
}

@test "a user without privilege gets the directory too" {
	need_bpf
	run -0 setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/4 list --json \
		--source bpf 4<"$PREEN"
	assert_json "$output" "(.devices | length) > 1 and any(${COUNTERS}[]; .available)"
}

@test "without its source, the events are listed and none is available" {
	run -0 --separate-stderr preen list --json --source device
	assert_contains "$stderr" "no Feather-Trace devices"
	assert_json "$output" ".devices == [] and ($COUNTERS | length > 20 and all(.available == false))"
}

@test "counters have a unit, a multiplier, and an id for each core" {
	gen_trace 160 >t_cpu=0.bin
	gen_trace --cpu 255 160 >t_cpu=255.bin
	preen clean --clock-rate 2.5GHz -o run t_*.bin
	assert_json "$(counter CXS run)" '.uid == 26624 and .last_uid == 26879 and .unit == "cycles" and
		.multiplier == 0.4 and .class == "pair"'
	assert_json "$(counter CXS t_cpu=0.bin)" '.last_uid == 26624 and .multiplier == null'
	assert_json "$(counter RELEASE_LATENCY run)" '.unit == "ns" and .multiplier == 1'
	assert_json "$(preen list --json run)" "$COUNTERS"' | map(range(.uid; .last_uid + 1)) |
		length == (unique | length)'
	assert_json "$(preen list --json run)" '.devices | map(.cores) == [[0], [255]]'
	assert_contains "$(preen list run)" "scheduler  SCHED SCHED2 CXS"
	assert_contains "$(preen list --format csv run)" "scheduler,CXS,104,26624,26879,pair,cycles,0.4,"
	jq '.streams[1].cpu = 256' run/manifest.json >edited
	mv edited run/manifest.json
	run -1 preen list run
}

@test "a capture keeps a fork's events" {
	gen_trace 160 >t.bin
	preen record --replay t.bin --event-table "$CASES/mc2.events" -o run
	assert_json "$(counter SCHED_C run)" '.event == 219 and .class == "pair"'
	assert_json "$(preen list --json run)" '.sets[-1] | .name == "mc2" and (.events | length) == 7'
	preen list --event-table "$CASES/mc2.events" run
	echo 'GPU_WAIT 210 value' >other.events
	run -1 preen list --event-table other.events run
	assert_contains "$output" "other.events:1: GPU_WAIT"
}

@test "an event table reads the same however it is typed" {
	: >t.bin
	preen list --json --event-table "$CASES/mc2.events" t.bin >expected
	assert_json "$(<expected)" "any(${COUNTERS}[]; .name == \"SCHED_C\" and .event == 219)"
	{
		printf '\xef\xbb\xbf'
		sed -E 's/^\w+/\L&/; s/_/-/; s/ (pair|value) +\S+/\U&/; s/  +/\t/g; s/$/ # note\r\n \r/' \
			"$CASES/mc2.events"
	} >typed
	preen list --json --event-table typed t.bin | cmp - expected
	preen list --json --event-table <(tr '\n' '\r' <"$CASES/mc2.events") t.bin | cmp - expected
}

@test "a clash or a mistake in an event table names its line" {
	: >t.bin
	while IFS=';' read -r line message; do
		printf '# first\r\nMINE 217 pair\r\n%s\r\n' "$line" >table
		run -1 preen list --event-table table t.bin
		assert_contains "$output" "table:3: "
		assert_contains "$output" "$message"
	done <<-'EOF'
		X 104 value;clashes with CXS
		X 218 value;clashes with MINE
		X 216 pair;clashes with MINE
		cxs 230 pair;clashes with CXS
		MINE_END 230 value;clashes with MINE
		TIMERS 230 value;clashes with
		X 254 pair;from 1 to 254
		X 486 value;from 1 to 254
		X 0x10 pair;expected NAME ID KIND
		X,230,pair;expected NAME ID KIND
		X 230 span;the kind must be
		X 230 pair stream=sched;cpu or msg
		X 230 pair task=any;settings are
		<script> 230 pair;a letter, then
	EOF
}

# Call sites as Feather-Trace's macros leave them.
write_program() {
	cat >sites.c <<-EOF
		#define SITE(id) __asm__ volatile("1: .long 0; 2: .pushsection __event_table, \\"aw\\";" \\
			".dc.a " #id ", 0, 1b, 2b; .popsection")
		void choose(void) { SITE(100); SITE(101); }
		static __attribute__((used)) void leave(void) { SITE(505); SITE(217); SITE(101); }
		int main(void) { return 0; }
	EOF
}

assert_sites() {
	assert_equal "$(preen list --format csv --elf "$1" | cut -d, -f1-3 | xargs)" \
		"id,event,function 100,SCHED_START,choose 101,SCHED_END,choose 101,SCHED_END,leave 217,,leave 505,SWITCH_AWAY,leave"
}

@test "--elf finds the functions in programs and objects" {
	write_program
	for flags in -no-pie '-pie -fPIE' '-shared -fPIC' -c '-c -ffunction-sections'; do
		read -ra words <<<"$flags"
		cc "${words[@]}" -o sites sites.c
		assert_sites sites
	done
	for target in i386-linux-gnu s390x-linux-gnu; do
		clang -target "$target" -c -o sites sites.c
		assert_sites sites
	done
	assert_contains "$(preen list --elf sites --event-table "$CASES/mc2.events")" SCHED_A_START
	cc -s -o stripped sites.c
	assert_json "$(preen list --json --elf stripped)" 'length == 5 and all(.function == null)'
}

@test "--elf says when it cannot tell" {
	run -1 preen list --elf "$PREEN"
	assert_contains "$output" "cannot tell"
	run -1 preen list --elf "$CASES/mc2.events"
	assert_contains "$output" "not an ELF file"
}
