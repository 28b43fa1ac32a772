ST-JOB-STATS(1)

# NAME

st-job-stats, st_job_stats - print how each job of a schedule fared

# SYNOPSIS

*st-job-stats* [_option_...] _file_...

# DESCRIPTION

Reads the sched_trace files of a run, or a capture's directory. For each task it
prints a comment with its name and parameters, and then a line of CSV for each
completed job: pid, job number, period, response time, whether the deadline was
missed, lateness, tardiness, whether the completion was forced, execution time,
preemptions and migrations.

# OPTIONS

*-m*
	Give times in ms, not ns.

*-r*
	Leave out jobs from before the release of the task set. It is an error if
	the trace has none.

*-p* _pid_, *-n* _name_, *-t* _period_
	Only the tasks with this pid, name or period. The period is in ns, or with
	*-m* in ms.

# DIFFERENCES FROM THE ORIGINAL

A job without a deadline has the lateness 0.
An execution time that cannot be true is 0, as are all those from kernels before
LITMUS^RT 2016.1. A job is kept even if many other completions of its task come
before its own. Standard error tells of jobs that have no line, and of lost
records.

A task with several sets of parameters shows its last. Control characters in names
are escaped. Files are merged whatever their names, if no two are of one CPU.
Otherwise files of several runs are printed run after run, and not mixed.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*preen-jobs*(1), *st-dump*(1), and _jobs.md_ in the manual
