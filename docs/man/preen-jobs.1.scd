PREEN-JOBS(1)

# NAME

preen-jobs - response times and deadline misses in a LITMUS^RT schedule

# SYNOPSIS

*preen jobs* [_option_...] _input_...

# DESCRIPTION

Merges the sched_trace streams of each run by time, and prints a row for each
completed job: its response time, lateness, execution time, preemptions,
migrations, release and wake-up time. Times are in ns. The number of jobs that never completed goes to
standard error.

An _input_ is a capture recorded with *--sched*, a sched_trace file, or *-*. A
_run_ is one recording: a capture, or a set of bare files that belong together.
Given several runs, the table has a last column *input*.

On a stock kernel, jobs follow from what each SCHED_FIFO, SCHED_RR or
SCHED_DEADLINE thread does. A job is released when the thread's own timer is due
or, after *sched_yield*(2), its budget is replenished. It completes when the
thread next waits for that. A thread with neither has a job from each wake-up
until its next sleep.

# OPTIONS

*--summary*, *--by* task
	Print a row for each task: its completed and unfinished jobs, deadline
	misses, worst response time and tardiness, preemptions and migrations.

*--task* _task_,...
	Only these tasks. A _task_ is a thread's pid or its last name, in which
	*\\x2c* stands for a comma, and likewise for any byte. One that matches
	nothing is an error.

*--cpus* _list_
	Only jobs that first ran on these CPUs, as in 0,2-3.

*--deadline* _task_=_time_
	Give the task's jobs this deadline, counted from each release, in place of
	any other. Repeatable.

*--format* table|csv|json, *--json*
	How to print the table.

*--input-format* _format_
	Say what an ambiguous file is: *sched*, *sched-le* or *sched-be*.

*--clock-rate* _rate_, *--event-table* _file_
	Accepted as by other commands. A schedule needs neither.

# EXIT STATUS

0 on success, also if there are no jobs; 1 on failure; 2 for wrong usage.

# EXAMPLES

```
preen jobs --summary st-*.bin
preen jobs --format csv run1 >jobs.csv
```

# SEE ALSO

*preen*(1), *preen-sql*(1), and _jobs.md_ in the manual for the columns.
