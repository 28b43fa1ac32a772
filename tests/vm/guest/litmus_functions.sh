# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# For guest scripts on LITMUS^RT.

# task_set NAME DELAY-MS TASK...: writes the script /tmp/NAME, which starts an rtspin with each
# TASK's arguments, releases them together and waits for their end.
task_set() {
	file=/tmp/$1 delay=$2
	shift 2
	printf 'rtspin -w %s &\n' "$@" >"$file"
	# release_ts -f would look only once a second.
	cat >>"$file" <<-END
		until grep -q 'release = $#' /proc/litmus/stats; do usleep 20000; done
		release_ts -d $delay
		wait
	END
}

# record_tasks NAME TASK-SET OPTION...
record_tasks() {
	name=$1 tasks=$2
	shift 2
	step "$name" preen record -o "$name" --sched --fail-on-loss "$@" -- sh "/tmp/$tasks"
}

# start_reference_wrapper NAME WRAPPER: this needs FT_TOOLS, and `-p bash`.
start_reference_wrapper() {
	start_wrapper "$1" env FTCAT=/reference/ftcat bash "/reference/$2"
}
