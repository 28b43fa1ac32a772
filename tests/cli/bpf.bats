#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The eBPF source on the running kernel. Other work may be running too, so the exact counts are of
# the tests' own tasks, and the buffers are large enough for a recorder that gets little CPU.
# shellcheck disable=SC2016,SC2154 # inner shells; record_helpers sets $recorder
load helpers
load record_helpers
load live

setup() {
	need_bpf
	enter_scratch
}

record() {
	preen record --source bpf --buffer-size 12M -o run "$@"
}

# kernel_count ROW: the total in that row of /proc/stat.
kernel_count() {
	awk -v row="$1" '$1 == row { print $2 }' /proc/stat
}

# interrupts ROW: the total of that row of /proc/interrupts.
interrupts() {
	awk -v row="$1:" '$1 == row { for (i = 2; $i ~ /^[0-9]+$/; i++) sum += $i; print sum }' \
		/proc/interrupts
}

attached() {
	sed -n 's/^tp_name:\s*//p' /proc/"$recorder"/fdinfo/* | sort | xargs
}

# Runs one cyclictest thread for 300 periods, and sets $thread.
record_cyclictest() {
	record --sched -- cyclictest -q -l 300 -i 1000 "$@" >out
	thread=$(sed -n 's/^T: 0 ( *\([0-9]*\)).*/\1/p' out)
}

@test "every context switch of perf bench is recorded" {
	local before after inside hidden

	before=$(kernel_count ctxt)
	record --sched -- sh -c 'grep ctxt /proc/stat >first
		taskset -c 0 perf bench sched pipe -l 30000 && grep ctxt /proc/stat >last'
	after=$(kernel_count ctxt)
	inside=$(($(cut -d ' ' -f 2 last) - $(cut -d ' ' -f 2 first)))
	((inside > 30000))
	# Several hidden tasks in a row show as one.
	hidden=$((10 * $(unseen_switches run)))
	assert_json "$(tally all run/cpu*.raw run/sched*.raw)" \
		"[.CXS_START, .CXS_END] | all(. >= $inside - $hidden and . <= $after - $before)"
	assert_nothing_lost_or_rejected run
	assert_equal "$(manifest run '"\(.source) \(.clock.hz + 0)"')" "bpf 1000000000"
	assert_clean_reproduces run
}

@test "a task has exactly the switches that the kernel counted for it" {
	record --sched -- pingpong 5000 >counts
	assert_switches_agree run counts
	assert_nothing_lost_or_rejected run
}

@test "the probes' cost is measured, and that leaves nothing in the capture" {
	local tries

	# The cost is a difference of two times, which other work on the machine can spoil.
	for tries in 1 2 3 4 5; do
		rm -rf run
		record -- taskset -c 0 pingpong 2000 >counts
		assert_nothing_lost_or_rejected run
		assert_equal "$(preen dump --json run/cpu0.raw | jq '.[0].seq')" 0
		preen stats --tasks all --events CXS --json run >row
		! jq -e '.[0] | .probe_cost > 0 and .probe_cost < .median' row || break
	done
	((tries < 5))
	rm -r run
	record -e TIMER_LATENCY -- true
	assert_equal "$(manifest run .probe_cost_ns)" null
}

@test "the probes' cost is measured on a housekeeping CPU" {
	(($(nproc) > 1)) || skip "needs two CPUs"
	taskset -c 1 strace -o calls -e trace=sched_setaffinity \
		preen record --source bpf --housekeeping 0 --cpus 1 -o run -d 10ms
	assert_equal "$(grep -o '\[.*\]' calls | sort -u)" "[0]"
}

@test "the reference's tools read the files, and its ftsort cleans them alike" {
	need_reference
	record --sched -- taskset -c 0 pingpong 2000 >counts
	read -r pid voluntary involuntary <counts
	(($("$FT_TOOLS/ft2csv" -b CXS run/cpu0.clean | wc -l) > 3000))
	assert_equal "$("$FT_TOOLS/st-dump" run/sched0.raw | grep -c "SWITCH_FROM *$((pid % 65536))/0 ")" \
		$((voluntary + involuntary))
	"$FT_TOOLS/st-dump" run/sched0.raw | grep "NAME *$((pid % 65536))/0 .* ping$"
	cp run/cpu0.raw sorted
	"$FT_TOOLS/ftsort" -c 1 sorted
	cmp sorted run/cpu0.clean
}

@test "an overflow is counted exactly" {
	start_recording --source bpf --sched --cpus 0 --buffer-size 1M -o run
	kill -STOP "$recorder"
	taskset -c 0 pingpong 40000
	kill -CONT "$recorder"
	# Only a record after the gap shows its size.
	wait_until eval "((\$(stat -c %s run/cpu0.raw) > 1 << 21)) || ! taskset -c 0 pingpong 100"
	kill -TERM "$recorder"
	finish_recording 0
	assert_json "$(manifest run '.streams | INDEX(.name)')" \
		'.cpu0.dropped > 200000 and .cpu0.lost == .cpu0.dropped and .sched0.dropped > 100000'
	# Numbers start at 0, so the last one says how many records there were in all.
	assert_equal $(($(tail -c 8 run/cpu0.raw | od -An -N4 -tu4) + 1)) \
		"$(manifest run '.streams[0] | .records + .dropped')"
}

@test "each period of a real-time thread is a release, with its latency" {
	local counts

	record_cyclictest -p 80
	counts=$(tally "$thread" run/cpu*.raw run/sched*.raw)
	assert_json "$counts" '.RELEASE_START > 250 and .RELEASE_START <= 300'
	assert_json "$counts" '.real_time.RELEASE_END == .RELEASE_START and .real_time.CXS_END > 250'
	assert_json "$counts" '.priorities["19"] > 250 and .states.S > 250'
	assert_json "$(tally all run/cpu*.raw)" \
		'.real_time.TIMER_LATENCY == .RELEASE_LATENCY and .RELEASE_LATENCY > 250'
	assert_json "$(preen stats run --format json | jq -c 'map({ (.overhead): .samples }) | add')" \
		'[.RELEASE, .TIMER_LATENCY, .SCHED, .CXS] | all(. > 200)'
	assert_nothing_lost_or_rejected run
}

@test "TIMER_LATENCY is the first part of what cyclictest measures" {
	local least

	record_cyclictest -p 80 --nsecs
	least=$(sed -n 's/.* Min: *\([0-9]*\).*/\1/p' out)
	assert_json "$(preen stats run --format json | jq -c 'INDEX(.overhead).TIMER_LATENCY')" \
		".median > 0 and .min * 1000 < $least"
}

@test "the timers of an ordinary thread release nothing" {
	record_cyclictest --policy=other
	assert_json "$(tally "$thread" run/cpu*.raw)" '.CXS_END > 200 and .real_time == {}'
	assert_json "$(tally all run/cpu*.raw)" '.TIMER_LATENCY - (.real_time.TIMER_LATENCY // 0) > 200'
}

@test "ticks and IPIs are no more than the kernel's interrupts, and come in pairs" {
	local timer resched call cpus counts

	cpus=$(getconf _NPROCESSORS_ONLN)
	timer=$(interrupts LOC) resched=$(interrupts RES) call=$(interrupts CAL)
	# Real-time tasks that wake across busy CPUs need IPIs of both kinds.
	record -- sh -c 'yield_storm 300ms & chrt -f 1 taskset -c 0 sh -c "
		for i in \$(seq 100); do taskset -c 1 true; done"; wait'
	counts=$(tally all run/cpu*.raw run/msg*.raw)
	assert_json "$counts" ".TICK_END > 20 and .TICK_END <= $(interrupts LOC) - $timer + $cpus"
	assert_json "$counts" ".SEND_RESCHED_END > 0 and .SEND_RESCHED_END <= $(interrupts RES) - $resched"
	assert_json "$counts" ".SEND_XCALL_END > 0 and .SEND_XCALL_END <= $(interrupts CAL) - $call"
	cpus=$((cpus + $(unseen_switches run)))
	assert_json "$counts" "[.SEND_RESCHED_START - .SEND_RESCHED_END, .SEND_XCALL_START - .SEND_XCALL_END,
		.XCALL_START - .XCALL_END, .TICK_START - .TICK_END] | all(fabs <= $cpus)"
	# A pair within an interrupt is not interrupted by it.
	assert_json "$(preen stats run --tasks all --format json | jq -c 'INDEX(.overhead)')" \
		'[.TICK, .XCALL] | all(.samples > 10 * .interrupted)'
	assert_nothing_lost_or_rejected run
}

@test "the records count the interrupts that the kernel counted" {
	local before inside

	before=$(kernel_count intr)
	record -- sh -c 'grep intr /proc/stat >first; yield_storm 300ms; grep intr /proc/stat >last'
	inside=$(($(cut -d ' ' -f 2 last) - $(cut -d ' ' -f 2 first)))
	# A few kinds have no tracepoint, and a count wraps at 32.
	assert_json "$(tally all run/cpu*.raw)" \
		".interrupts > $inside / 2 and .interrupts <= $(kernel_count intr) - $before"
}

@test "tasks are named, whether they ran before, execute a program or rename themselves" {
	local old

	mkfifo gate
	cp /bin/cat old-timer
	./old-timer gate 3>&- &
	old=$!
	wait_until grep -qx old-timer "/proc/$old/comm"
	record --sched -- sh -c 'echo $$ >pid; echo >gate; sleep 0.01
		printf "fifteen letters" >/proc/$$/comm; sleep 0.01; exec sleep 0.01'
	wait "$old"
	assert_json "$(tally "$old" run/sched*.raw)" '.names | keys == ["old-timer"]'
	assert_json "$(tally "$(cat pid)" run/sched*.raw)" \
		'.names.sh and .names["fifteen letters"] and .last_name == "sleep"'
}

@test "only the chosen events and CPUs are recorded, by only the programs that they need" {
	start_recording --source bpf -e TICK --cpus 0 -o run
	assert_contains "$(attached)" hrtimer_expire_entry
	refute_contains "$(attached)" sched_
	refute_contains "$(attached)" ipi_send
	taskset -c 0 yield_storm 100ms
	kill -TERM "$recorder"
	finish_recording 0
	assert_equal "$(echo run/*.raw)" run/cpu0.raw
	assert_json "$(tally all run/cpu0.raw)" \
		'del(.broken, .interrupts) | with_entries(select(.value | numbers)) | keys == ["TICK_END", "TICK_START"]'
}

@test "IPIs alone are still checked against the switches, so that none pairs across a hidden task" {
	start_recording --source bpf -e SEND_RESCHED -o run
	assert_contains "$(attached)" sched_switch
	kill -TERM "$recorder"
	finish_recording 0
	assert_equal "$(find run -name 'cpu*')" ''
}

@test "the probes that the kernel skipped are counted" {
	local skipped

	start_recording --source bpf -o run
	yield_storm 100ms
	skipped=$(awk '$1 == "recursion_misses:" { sum += $2 } END { print sum }' \
		/proc/"$recorder"/fdinfo/*)
	kill -TERM "$recorder"
	finish_recording 0
	assert_json "$(manifest run .skipped_probes)" "type == \"number\" and . >= $skipped"
}

@test "an event that a stock kernel lacks is refused, with the reason" {
	run -1 record -e SCHED2 -- true
	assert_contains "$output" "SCHED2: a stock kernel has nothing that corresponds to it"
	[[ ! -e run ]]
}

@test "without the privilege, it says what tracing takes" {
	run -1 setpriv --bounding-set=-all --inh-caps=-all preen record --source bpf -o run -- true
	assert_equal "${#lines[@]}" 1
	assert_contains "$output" "it takes root, or CAP_BPF and CAP_PERFMON"
	[[ ! -e run ]]
}

@test "on a kernel that is too old, list and record name the oldest and the module" {
	as_old() {
		unshare --mount sh -c 'mount -t tmpfs none /sys/kernel/btf && exec "$@"' sh \
			setarch --uname-2.6 preen "$@" --source bpf
	}

	run -1 as_old record -o run --duration 1s
	[[ $output == *"needs Linux 5.1"[48]" or later, and this is 2.6."*"preen's module"* ]]
	message=$output
	run -0 as_old list
	assert_contains "$output" "$message"
}

@test "without BTF, it names the kernel option" {
	run -1 unshare --mount sh -c \
		'mount -t tmpfs none /sys/kernel/btf && preen record --source bpf -o run -- true'
	assert_contains "$output" CONFIG_DEBUG_INFO_BTF
}

@test "a buffer past the limit is refused" {
	run -1 preen record --source bpf --buffer-size 129M -o run -- true
	assert_contains "$output" "at most 128"
}

@test "a brief storm on all CPUs loses nothing" {
	"$ROOT/tests/soak/bpf-storm.sh" 200ms --buffer-size 12M
}
