# SPDX-License-Identifier: GPL-2.0-only
# Compares what preen wrote with what the stand-in driver saw: see tests/vm/driver/main.c.

# tallied NAME DEVICE stored|delivered|dropped|dropped_inside|crc
tallied() {
	local -A column=([stored]=2 [delivered]=3 [dropped]=4 [dropped_inside]=5 [crc]=6)

	awk -v device="$2" -v column="${column[$3]}" '$1 == device { print $column }' "$1.tally"
}

# assert_is_stream FILE NAME DEVICE: the file is every record that the device stored.
assert_is_stream() {
	local size=16

	[[ $3 != sched* ]] || size=24
	assert_equal "$(stat -c %s "$1") $(busybox crc32 <"$1")" \
		"$(($(tallied "$2" "$3" stored) * size)) $(tallied "$2" "$3" crc)"
}

# assert_is_capture NAME STREAMS: the same for each stream of a complete capture.
assert_is_capture() {
	local stream device count=0

	while read -r stream device; do
		assert_is_stream "$1/$stream.raw" "$1" "${device##*[/!]}"
		count=$((count + 1))
	done < <(jq -r '.streams[] | "\(.name) \(.origin)"' "$1/manifest.json")
	assert_equal "$count" "$2"
	assert_manifest "$1" .complete
}

assert_nothing_dropped() {
	awk '$4 { print; dropped = 1 } END { exit dropped || !NR }' "$1.tally"
}

# Nothing was left enabled, and whatever was opened was closed.
assert_left_idle() {
	awk '$2 == "close" && $4 { print; enabled = 1 } END { exit enabled || !NR }' "$1.calls"
	assert_equal "$(grep -c ' closed ' "$1.calls")" "$(grep -c ' open ' "$1.calls")"
}

# The kinds of call, in order, with repeats left out.
phases() {
	cut -d ' ' -f 2 "$1.calls" | uniq | xargs
}

# assert_wrapped NAME overheads|schedule SCHEDULER TRACE: the directory NAME has a .bin file for
# each device, and no others.
assert_wrapped() {
	local base=$1/$2_host=guest_scheduler=$3_trace=$4 files=("$1"/*.bin) cpu
	local -A stems=([cpu]=ft_cpu_trace [msg]=ft_msg_trace)

	[[ $2 == overheads ]] || stems=([cpu]=sched_trace)
	assert_equal ${#files[@]} $((4 * ${#stems[@]}))
	for kind in "${!stems[@]}"; do
		for cpu in 0 1 2 3; do
			[[ -s ${base}_$kind=$cpu.bin ]]
			assert_is_stream "${base}_$kind=$cpu.bin" "$1" "${stems[$kind]}$cpu"
		done
	done
}
