# SPDX-License-Identifier: GPL-2.0-only
# Checks for a capture of a stock kernel, whether eBPF or the module made it.

# assert_json JSON CONDITION: the jq expression is true of it.
assert_json() {
	jq -en "input | $2" <<<"$1" >/dev/null || fail "not true: $2" "      of: $1"
}

# Rule 3 is left out: it rejects a true latency if the scheduler ran while the timer was overdue.
assert_nothing_lost_or_rejected() {
	assert_json "$(jq -c '{ complete, streams }' "$1/manifest.json")" '.complete and all(.streams[];
		[.lost, .dropped, .holes, .reordered, .blocked_moves, .non_monotonic] | all(. == 0 or . == null))'
}

# How often the kernel ran a task without running the probes. Few kernels ever do.
unseen_switches() {
	jq '.unseen_switches // 0' "$1/manifest.json"
}

# assert_switches_agree CAPTURE FILE: the capture, made with --sched, holds exactly the switches
# that the kernel counted for the two tasks. FILE is what pingpong printed.
assert_switches_agree() {
	local pid voluntary involuntary all counts names=(ping pong) task=0 unseen

	unseen=$(unseen_switches "$1")
	while read -r pid voluntary involuntary; do
		all=$((voluntary + involuntary))
		counts=$(tally "$pid" "$1"/cpu*.raw "$1"/sched*.raw)
		assert_json "$counts" ".SWITCH_AWAY == $all and .CXS_START == $all and .SCHED_START >= $all"
		assert_json "$counts" ".SWITCH_TO <= $all and .SWITCH_TO >= $all - $unseen"
		assert_json "$counts" ".CXS_END <= .SWITCH_TO and .CXS_END >= $all - $unseen"
		assert_json "$counts" ".SCHED_END >= .CXS_END"
		# The last switch is voluntary, but no block. The first wake-up ends none.
		assert_json "$counts" "(.BLOCK // 0) == $voluntary - 1 and .states.Z == 1"
		assert_json "$counts" ".RESUME >= $voluntary - $unseen and .RESUME <= $all"
		assert_json "$counts" ".tgid == $pid and .last_name == \"${names[task++]}\""
		assert_json "$counts" ".broken <= 2 * $unseen"
	done <"$2"
	assert_equal "$task" 2
}

# assert_overrun_is_no_latency CAPTURE: it is of the tool overrun, whose timers are an hour overdue.
assert_overrun_is_no_latency() {
	assert_json "$(preen stats "$1" --tasks all --format json | jq -c 'INDEX(.overhead)')" \
		'.TIMER_LATENCY.max < 600e6'
	assert_json "$(tally all "$1"/cpu*.raw)" '.real_time.TIMER_LATENCY > 50'
}

# compare_jobs CAPTURE LOG SPARE: with what rt_workload logged; see compare_jobs.py.
compare_jobs() {
	preen jobs --format csv "$1" >"$1.csv"
	python3 "$ROOT/tests/cli/compare_jobs.py" "$2" "$1.csv" "$3"
}

# assert_jobs_agree CAPTURE LOG: it has each job of all of rt_workload's threads, but for those that
# a hidden switch may have cut. Sets $agreement to what compare_jobs.py printed.
assert_jobs_agree() {
	local unseen missing

	unseen=$(unseen_switches "$1")
	agreement=$(compare_jobs "$1" "$2" $((3 * unseen))) || fail "$agreement"
	assert_json "$agreement" 'length == 7 and all(.jobs > 10 and .missed >= .late)'
	assert_json "$agreement" 'del(.relative, .woken) | all(.missed > 0)'
	assert_json "$agreement" '.timeout.migrations > 0 and .timerfd.skipped > 0 and .posix.skipped > 0'
	((unseen == 0)) || return 0
	# The machine may have real-time threads of its own.
	missing=$(preen jobs --summary --json --task "$(jq -r 'keys | join(",")' <<<"$agreement")" "$1" |
		jq -c 'INDEX(.name) | map_values(.missing)')
	assert_json "$agreement" "del(.yield) | map_values(.skipped) == ($missing | del(.yield))"
}
