#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# preen on the LITMUS^RT kernel that LITMUS_KERNEL names, with liblitmus's programs in LITMUS_TOOLS.
# The kernel needs CONFIG_RELEASE_MASTER, locking, and sched_trace buffers of the default size.
load ../cli/helpers
load vm

PLUGINS=(GSN-EDF PSN-EDF C-EDF P-FP P-RES PFAIR)

setup_file() {
	local litmus=(-k litmus -I 3)

	[[ -z ${LITMUS_KERNEL-} ]] || project_make static BUILD=build/vm
	boot_guest use litmus_use.sh "${litmus[@]}" -c 4 -f "$BUILD_DIR/vm/static/preen"
	boot_guest misses litmus_misses.sh "${litmus[@]}" -c 2
	boot_guest loss litmus_loss.sh "${litmus[@]}" -c 2
	boot_guest switches litmus_switches.sh "${litmus[@]}" -c 4 -p bash
	boot_guest scripts litmus_scripts.sh "${litmus[@]}" -c 2 -f "$BUILD_DIR/vm/static/preen" -f "$VM/../cli/pipelines.sh"
	boot_guest 1 litmus_cpus.sh "${litmus[@]}" -c 1
	boot_guest 8 litmus_cpus.sh "${litmus[@]}" -c 8
}

# assert_healthy CAPTURE: nothing was lost or rejected, and there are switches and jobs.
assert_healthy() {
	step_exited "$1" 0
	assert_manifest "$1" '.complete and all(.streams[]; .dropped == 0 and .lost + .non_monotonic == 0)'
	assert_query "$1" '.switches > 20 and .jobs > 20' "select count(*) as jobs,
		(select count(*) from samples where overhead = 'CXS') as switches from jobs"
}

# assert_dropped MANIFEST BEFORE AFTER: its schedule's drops are the difference between two counts.
assert_dropped() {
	assert_equal "$(jq '.streams[] | select(.kind == "sched").dropped' "$1")" \
		"$(paste "$3.counts" "$2.counts" | awk '{ print $1 - $2 }')"
	jq -e '[.streams[].dropped] | add > 500' "$1"
}

@test "each plugin is recorded whole" {
	enter_guest use
	for plugin in "${PLUGINS[@]}"; do
		assert_healthy "$plugin"
		assert_manifest "$plugin" ".plugin == \"$plugin\" and (.streams | length) == 12"
	done
	assert_query PFAIR '.n > 100' "select count(*) as n from samples where overhead = 'QUANTUM_BOUNDARY'"
}

@test "the clean files are the reference ftsort's, and the jobs are st-job-stats's" {
	local scratch=$BATS_TEST_TMPDIR capture raw

	enter_guest use
	need_reference
	for capture in "${PLUGINS[@]}" FMLP MPCP syscalls budget; do
		for raw in "$capture"/{cpu,msg}?.raw; do
			cp "$raw" "$scratch/sorted"
			[[ ! -s $raw ]] || "$FT_TOOLS/ftsort" \
				-c "$(jq '.clock.hz / 1e9' "$capture/manifest.json")" "$scratch/sorted" 2>/dev/null
			cmp "$scratch/sorted" "${raw%.raw}.clean"
		done
		"$FT_TOOLS/st-job-stats" "$capture"/sched?.raw | grep -v '^#' | tr -d ' ' |
			sort -s -n -t , -k 1,1 >"$scratch/jobs"
		# The kernel gives a task's last job no execution time. The reference prints that as 0.
		preen jobs --format csv "$capture" | tail -n +2 | cut -d , -f 1,3-12 | sed 's/,1,,/,1,0,/' |
			diff - "$scratch/jobs"
	done
}

@test "FMLP and MPCP are recorded with their suspensions, and no rejected record" {
	enter_guest use
	for protocol in FMLP MPCP; do
		assert_healthy $protocol
		assert_query $protocol '.n > 10' "select count(*) as n from records where event = 'LOCK_SUSPEND'"
	done
}

@test "FMLP and MPCP give lock samples without the waiting" {
	enter_guest use
	# The kernel logs how many call sites it has for an event that is enabled.
	sites=$(grep -m 1 -A 1 'Enabling feather-trace event 30\.' kernel.log)
	[[ $sites != *'enabled 0 events'* ]] || skip "this LITMUS_KERNEL has no LOCK probes"
	for protocol in FMLP MPCP; do
		# A task waits about 2 ms for the lock.
		assert_query $protocol '.n > 20 and .longest < 500000' "
			select count(*) as n, max(dur) as longest from samples where overhead = 'LOCK'"
	done
}

@test "with system calls, each START that rtspin did not stamp is counted as that" {
	enter_guest use
	starts=$(preen dump syscalls | grep -c SYSCALL_IN_START)
	((starts > 50))
	assert_manifest syscalls "[.streams[].unstamped] | add == $starts"
	assert_contains "$(cat syscalls.err)" "$starts SYSCALL_IN_STARTs were never stamped"
	assert_equal "$(awk '/^cpu/ { print $5 }' syscalls.err | xargs)" '0 0 0 0'
}

@test "jobs that exhaust an enforced budget are shown as forced" {
	enter_guest use
	assert_healthy budget
	assert_query budget '.n > 5 and .shortest >= 2000000' \
		'select count(*) as n, min(exec_time) as shortest from jobs where forced and job < 20'
}

@test "--stop-on with --keep-last saves the sample, and the tasks' names" {
	enter_guest use
	step_exited caught 3
	assert_manifest caught '.trigger.overhead == "CXS" and .kept_s <= 0.1'
	assert_query caught '.n > 0' "select count(*) as n from jobs where name = 'rtspin'"
}

@test "--stop-on missed stops for a late job and for one that hangs, and for no other" {
	enter_guest misses
	step_exited timely 0
	step_exited late 3
	assert_query late '.n > 0' "select count(*) as n from jobs where missed and name = 'rtspin'"
	step_exited survivors 1
	step_exited hanging 3
	assert_manifest hanging '.trigger.duration_ns < 1e9'
	assert_query hanging '.n == 1' 'select count(*) as n from unfinished_jobs where missed'
}

@test "events that this kernel never gives are named, and --priority is called no help" {
	enter_guest use
	step_exited tick 0
	for remark in 'no record of TICK' 'no record of QUANTUM_BOUNDARY' 'nothing was recorded' \
		'--priority does not help'; do
		assert_contains "$(cat tick.err)" "$remark"
	done
}

@test "ftcat -c calibrates, and then records IPIs" {
	enter_guest use
	step_exited calibrate 0
	run -0 preen dump calibrate.out
	assert_contains "$output" SEND_RESCHED_END
}

@test "the static binary records" {
	enter_guest use
	assert_healthy static
}

@test "nothing is lost at 20,000 schedule records a second, also of tasks admitted earlier" {
	enter_guest use
	for run in fast:9000 late:8000; do
		step_exited "${run%:*}" 0
		assert_manifest "${run%:*}" ".streams[-1] | .dropped == 0 and .records >= ${run#*:}"
	done
	run -1 grep 'Failed trace writes: [1-9]' kernel.log
}

@test "1 CPU and 8 CPUs are recorded" {
	for cpus in 1 8; do
		enter_guest $cpus
		assert_healthy run
		assert_manifest run "(.streams | length) == 3 * $cpus"
	done
}

@test "what a starved recorder lost is the kernel's own count, also after earlier drops" {
	enter_guest loss
	sed 's/.*/0/' first.counts >boot.counts
	for run in boot:first first:second other:third; do
		name=${run#*:}
		step_exited "$name" 3
		assert_dropped "$name/manifest.json" "${run%:*}" "$name"
		lost=$(jq '[.streams[].dropped] | add' "$name/manifest.json")
		assert_contains "$(cat "$name.err")" "$lost records were lost"
	done
}

@test "the wrappers and ftcat tell of loss" {
	enter_guest loss
	step_exited overheads 0
	step_exited schedule 0
	assert_dropped schedule/*.json third schedule
	assert_contains "$(cat schedule.err)" 'records were lost'
	assert_contains "$(cat other.err)" 'may have been lost'
}

@test "without the kernel's log, a full buffer shows that records may be lost" {
	enter_guest loss
	step_exited no-log 3
	assert_manifest no-log 'all(.streams[4:][]; .dropped == null and .loss_possible)'
}

@test "on a release master, the same tasks cost no record" {
	enter_guest loss
	step_exited master 0
	assert_manifest master '.release_master == 1 and .housekeeping == [1]'
	assert_manifest master 'all(.streams[]; .dropped == 0) and .streams[4].records > 1000'
}

@test "a light task set gets a quarter of the reference's added switches, or fewer" {
	enter_guest switches
	need_reference
	step_exited record 0
	awk '{ print; added[$1] = $2 } END { exit !(added["record"] > 0 && added["wrappers"] > 0 &&
		4 * added["record"] <= added["reference"] && 4 * added["wrappers"] <= added["reference"]) }' output
}

@test "the wrappers name their files as the reference's do, and get as many jobs" {
	enter_guest switches
	need_reference
	for kind in overheads schedule; do
		step_exited $kind 0
		assert_equal "$(cd $kind && echo ./*.bin)" "$(cd reference-$kind && echo ./*.bin)"
	done
	ours=$(preen jobs --format csv schedule/*.bin | wc -l)
	theirs=$("$FT_TOOLS/st-job-stats" reference-schedule/*.bin | grep -vc '^#')
	((ours > 600 && ours - theirs < 10 && theirs - ours < 10))
}

@test "the old pipelines run from recording onwards, in the static build, and twice alike" {
	enter_guest scripts
	for name in overheads schedule first second jobs; do
		step_exited $name 0
	done
	assert_equal "$(grep -c '^\[II\] Recording /dev/litmus/ft_..._trace[01] -> overheads_.*bin$' overheads.out)" 4
	assert_equal "$(grep -c '^CPU [01]: [0-9]* > schedule_.*bin \[0\]$' schedule.out)" 2
	cmp first.csv experiment/stats.csv
	awk -F ' *, *' '$3 == "CXS" && $1 ~ /GSN-EDF/ && $7 > 50 { found = 1 } END { exit !found }' first.csv
	assert_equal "$(grep -c '^# task NAME=rtspin' jobs.out)" 3
	(($(grep -vc '^#' jobs.out) > 50))
	cd experiment
	/usr/bin/python3 "$VM/../cli/classic_numpy.py" statistics 0 combined-*.sf32 <stats.csv
	st-draw schedule_*_cpu=*.bin
	pdftotext 'schedule_host=guest_scheduler=GSN-EDF_trace=x.pdf' - | grep rtspin
	need_reference
	"$FT_TOOLS/st-job-stats" schedule_*.bin | cmp - ../jobs.out
	for trace in overheads_*_cpu=?.bin; do
		"$FT_TOOLS/ft2csv" -r RELEASE_LATENCY "$trace" | cmp - <(cat "${trace%.bin}"_overhead=RELEASE-LAT*)
	done
}

@test "a wrapper's files keep the clock's rate when they are renamed and moved alone" {
	enter_guest scripts
	assert_equal "$(cat left-behind)" overheads_host=guest_scheduler=GSN-EDF_trace=x.json
	step_exited moved 0
	step_exited described 0
	assert_equal "$(jq -r '.[].unit' moved.out | uniq)" us
	cmp moved.out described.out
}

@test "st_trace needs no name, and ignores what follows one" {
	enter_guest scripts
	step_exited nameless 0
	step_exited named 0
	assert_equal "$(cd older && echo ./*.bin)" "$(echo ./st--{0,1}.bin ./st-y-{0,1}.bin)"
}
