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

# assert_switches_agree CAPTURE FILE: the capture, made with --sched, holds exactly the switches
# that the kernel counted for the two tasks. FILE is what pingpong printed.
assert_switches_agree() {
	local pid voluntary involuntary all counts names=(ping pong) task=0

	while read -r pid voluntary involuntary; do
		all=$((voluntary + involuntary))
		counts=$(tally "$pid" "$1"/cpu*.raw "$1"/sched*.raw)
		assert_json "$counts" "[.SWITCH_TO, .SWITCH_AWAY, .CXS_START, .CXS_END] | all(. == $all)"
		assert_json "$counts" ".SCHED_START >= $all and .SCHED_END >= $all"
		# The last switch is voluntary, but no block. The first wake-up ends none.
		assert_json "$counts" "(.BLOCK // 0) == $voluntary - 1 and .RESUME >= $voluntary"
		assert_json "$counts" ".RESUME <= $all and .states.Z == 1"
		assert_json "$counts" ".tgid == $pid and .last_name == \"${names[task++]}\" and .broken == 0"
	done <"$2"
	assert_equal "$task" 2
}
