# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Prints "RECORDER SWITCHES" for each way to record the overheads and the schedule of a light task
# set on LITMUS^RT: the machine's context switches while the tasks run, less those with no recorder.
setsched GSN-EDF
task_set light 100 '-s 0.2 1 8 3' '-s 0.2 2 20 3' '-s 0.2 4 45 3' '-s 0.2 8 90 3'

run_tasks() {
	before=$(switches)
	sh /tmp/light >/dev/null
	echo $(($(switches) - before))
}

unrecorded=$(run_tasks)

start_recording record --sched --fail-on-loss
echo "record $(($(run_tasks) - unrecorded))"
stop record

start_wrapper overheads ft-trace-overheads
start_wrapper schedule st-trace-schedule
echo "wrappers $(($(run_tasks) - unrecorded))"
stop overheads schedule

if [ -x /reference/ftcat ]; then
	start_reference_wrapper reference-overheads ft-trace-overheads
	start_reference_wrapper reference-schedule st-trace-schedule
	echo "reference $(($(run_tasks) - unrecorded))"
	stop reference-overheads reference-schedule
fi
