# SPDX-License-Identifier: GPL-2.0-only
# For tests that run `preen record` in the background. Its pid is $recorder, and it logs to ./log.

manifest() {
	jq -r "$2" "$1/manifest.json"
}

start_recording() {
	: >log
	preen record "$@" 2>log 3>&- &
	recorder=$!
	wait_until grep -q ": recording" log
}

# The stream is called "pipe", and the descriptor $feed writes to it.
start_piped_recording() {
	rm -f pipe
	mkfifo pipe
	start_recording --replay pipe --clock-rate 2.6GHz "$@"
	exec {feed}>pipe
}

finish_recording() {
	local status=0

	wait "$recorder" || status=$?
	recorder=
	[[ -z ${feed:-} ]] || exec {feed}>&-
	feed=
	((status == $1)) || fail "exit status $status, not $1" "$(cat log)"
}

has_size() {
	[[ $(stat -c %s "$1") == "$2" ]]
}

assert_prefix() {
	cmp -n "$(stat -c %s "$1")" "$1" "$2"
}

assert_clean_reproduces() {
	local counters='[.streams[] | [.records, .lost, .holes, .reordered, .non_monotonic,
		.blocked_moves, .implausible]]' file

	cp -r "$1" "$1.offline"
	rm "$1.offline"/*.clean
	preen clean "$1.offline" >/dev/null
	for file in "$1"/*.clean; do
		cmp "$file" "$1.offline/${file##*/}"
	done
	assert_equal "$(manifest "$1" "$counters")" "$(manifest "$1.offline" "$counters")"
}

teardown() {
	[[ -z ${recorder:-} ]] || kill -9 "$recorder" || true
}
