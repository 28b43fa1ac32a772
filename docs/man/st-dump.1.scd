ST-DUMP(1)

# NAME

st-dump, st_show - print the records of a schedule

# SYNOPSIS

*st-dump* [*-c*] [*-r* [*-f*]] _file_...

# DESCRIPTION

Merges the sched_trace files of a run, and prints a line for each record: its time
in ms, its type, pid/job, the CPU, and what else the type has. Names and parameters
have no time, and come first. A capture's directory will do for its files.

# OPTIONS

*-c*
	Begin with the number of records.

*-r*
	Print only when the task set was released, if it was.

*-f*
	With *-r*, print the time of the first record if it was not.

# DIFFERENCES FROM THE ORIGINAL

The lines are the same, and so is their order, except among records of the same
nanosecond. The original's order there is arbitrary. Here a release comes first,
and a task leaves a CPU before the next arrives.

A stock kernel's own types, such as TIMER_SET, are named and not listed as INVALID.
Records of no known type are counted on standard error instead of being printed.
Control characters in names are escaped. Files are merged whatever their names, if
no two are of one CPU. Otherwise files of several runs are printed run after run,
and not mixed.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*st-job-stats*(1), *preen-dump*(1)
