# SPDX-License-Identifier: GPL-2.0-only
# Checks for captures of the tool robot, which plants a known trouble in three of its servo's jobs.
# CAPTURE.out holds what it printed, the releases of those jobs.

# assert_parts_add_up INPUT...: they do for every job, and the responses are those of `preen jobs`.
assert_parts_add_up() {
	preen jobs --format csv "$@" 2>/dev/null |
		awk -F , 'NR > 1 && $5 != "" { print $1, $3, $5 }' | sort >responses
	preen explain --worst 10000 --format csv "$@" 2>/dev/null |
		awk -F , 'NR > 1 && $5 != "" {
			job = $1 " " $3 " " $5
			if ($9 < 0 || sum[job] + $9 > $5) exit 1
			if ((sum[job] += $9) == $5) { print job; sum[job] = 0 }
		}' | sort | diff - responses
}

# planted CAPTURE CAUSE CULPRIT NS [JOBS_LATER]: how many troubled jobs have that much of it.
planted() {
	preen explain "$1" --task servo --worst 10000 --json 2>/dev/null |
		jq --slurpfile troubled "$1.out" --arg cause "$2" --arg by "$3" --argjson ns "$4" \
			--argjson later "${5:-0}" '
			(map(select(.release | IN($troubled[])).job + $later) | unique) as $jobs |
			map(select((.job | IN($jobs[])) and .cause == $cause and (.by // "") == $by and
				.time >= $ns)) | length'
}

# assert_planted CAPTURE CAUSE CULPRIT NS [JOBS_LATER]: at least $needed of them do.
assert_planted() {
	(($(planted "$@") >= ${needed:?})) ||
		fail "too few jobs have: $*" "$(preen explain "$1" --task servo --worst 4 2>&1)"
}

# text_of CAPTURE: the explanations of the servo's longest jobs, without pids and times.
text_of() {
	preen explain "$1" --task servo --worst 12 2>/dev/null |
		sed -E 's/[0-9.]+ [mun]?s\b/T/g; s/(servo|hog|logger|planner) [0-9]+/\1/g'
}

# Each check takes a capture of the trouble of that name, and its period in ns. It may be a condition.

check_hog() {
	assert_planted "$1" preempted hog $((2 * $2)) || return
	assert_contains "$(text_of "$1")" "T of its T went to being preempted by hog."
}

# The same hog at a lower priority is in the way only until the switch.
check_low_hog() {
	assert_planted "$1" dispatch hog 1 || return
	assert_equal "$(planted "$1" preempted hog 1)" 0
}

check_overrun() {
	assert_planted "$1" running '' $(($2 * 7 / 4)) || return
	assert_planted "$1" backlog '' $(($2 * 3 / 4)) 1 || return
	assert_contains "$(text_of "$1")" "T of its T went to its own running." || return
	assert_contains "$(text_of "$1")" "The backlog began with job"
}

# The jobs need 15/8 periods and get 3/4 of each, so they wait for a replenishment at least once.
check_budget() {
	preen explain "$1" --task servo --worst 10000 --json 2>/dev/null >rows || return
	(($(jq --argjson period "$2" 'group_by(.job) | map(select(
		any(.cause == "running" and .time > $period * 7 / 4) and
		any(.cause == "throttled" and .time > $period / 8))) | length' rows) >= ${needed:?}))
}

check_inversion() {
	assert_planted "$1" blocked logger $((2 * $2)) || return
	assert_contains "$(text_of "$1")" "T of its T went to being blocked until woken by logger." || return
	assert_contains "$(text_of "$1")" \
		"priority inversion: planner preempted logger, and is less urgent than servo."
}

check_inheritance() {
	assert_planted "$1" blocked logger $(($2 / 2)) || return
	assert_contains "$(text_of "$1")" "While it waited for logger"
}

# 3,000 timers cannot expire in under 50 us, and one alone takes far less.
check_storm() {
	assert_planted "$1" interrupt local_timer 50000
}

check_early_storm() {
	assert_planted "$1" timer local_timer 50000
}
