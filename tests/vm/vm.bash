# SPDX-License-Identifier: GPL-2.0-only
# For tests/vm/*.bats: a file boots its guests once, in setup_file, and its tests judge the results.

VM=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# boot_guest NAME SCRIPT [OPTION...]: runs tests/vm/guest/SCRIPT; the options are tests/vm/boot's.
boot_guest() {
	local directory=$BATS_FILE_TMPDIR/$1 script=$VM/guest/$2 status=0

	shift 2
	mkdir "$directory"
	"$VM/boot" "$@" "$script" "$directory" 2>"$directory.err" || status=$?
	echo $status >"$directory.status"
}

# enter_guest NAME: changes to the files that it left. Fails unless its script ran to the end.
enter_guest() {
	local directory=$BATS_FILE_TMPDIR/$1

	case $(cat "$directory.status") in
	0) cd "$directory" || return ;;
	77) skip "$(cat "$directory.err")" ;;
	*)
		tail -n 60 "$directory.err" "$directory/output"
		return 1
		;;
	esac
}

# step_exited NAME STATUS: the guest's `step NAME ...` ended so.
step_exited() {
	echo "$1: status $(cat "$1.status")"
	cat "$1.err"
	[ "$(cat "$1.status")" -eq "$2" ]
}

# Nothing at the level of a warning or worse, but what any unsigned module or slow machine causes.
kernel_log_is_clean() {
	awk '/^<[0-4]>/ && !/taint|hrtimer: interrupt took|RT throttling|DL replenish lagged|clocksource|until 2038/ {
		print; found = 1 } END { exit found }' kernel.log
}

# assert_manifest CAPTURE CONDITION: the jq expression is true of it.
assert_manifest() {
	jq -e "$2" "$1/manifest.json" >/dev/null ||
		fail "not true of $1: $2" "$(jq -c 'del(.events, .directory) | .streams |= .[:12]' "$1/manifest.json")"
}

# assert_query CAPTURE CONDITION SQL: the jq expression is true of the query's one row.
assert_query() {
	local row

	row=$(preen sql "$1" --format json -q "$3" | jq -c '.[0]')
	jq -e "$2" <<<"${row:-null}" >/dev/null || fail "not true: $2" "      of: $row"
}

# listed NAME FILTER: what the jq filter makes of the step's `preen list --json`, as words.
listed() {
	jq -r "def counters: .categories[].counters[]; $2" "$1.out" | xargs
}

# assert_table_lists_alike NAME: the two steps of the guest's list_both name the same things.
assert_table_lists_alike() {
	step_exited "$1" 0
	step_exited "$1-json" 0
	assert_equal "$(head -n 1 "$1.out") $(listed "$1-json" .source)" 'Source: device device'
	assert_equal "$(grep /dev/ "$1.out" | xargs)" \
		"$(listed "$1-json" '.devices[] | .name, .kind, .cores[0] // "-", .path')"
	assert_equal "$(sed '1,/^Not available/d' "$1.out" | sed 1d | cut -d ' ' -f 1 | xargs)" \
		"$(listed "$1-json" 'counters | select(.available == false).name')"
}
