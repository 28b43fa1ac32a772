PREEN-SQL(1)

# NAME

preen-sql - query records, samples and the schedule with SQL

# SYNOPSIS

*preen sql* [_option_...] _input_... [*-q* _query_]

# DESCRIPTION

Runs SQLite statements on the tables *records*, *samples*, *messages*, *sched*,
*thread*, *jobs*, *unfinished_jobs*, *streams* and *counters*, which are read
from the inputs when a statement first names them. *--help* lists their columns.
Times are ns on each run's timeline. *percentile*(_X_, _P_) and *median*(_X_) are added
to SQLite's functions.

An _input_ is a capture, an overhead or sched_trace file, a sample file, an alog
log, or *-*.

Without *-q*, statements come from standard input. Each result is printed as a
table, and the first error ends the command. A terminal gets a prompt instead, where
a semicolon ends a statement and Ctrl-D leaves.

# OPTIONS

*-q*, *--query* _sql_
	Run these statements. May be repeated.

*--timer*
	Say on standard error how long each statement took, with the reading of
	any table that it was the first to name.

*--tasks* rt|all, *--keep-interrupted*, *-e*, *--events* _list_
	Choose the samples, as in *preen-stats*(1).

*--task* _task_,..., *--cpus* _list_, *--deadline* _task_=_time_
	Choose tasks and CPUs, and give deadlines, as in *preen-jobs*(1).

*--format* table|csv|json, *--json*
	How to print each result.

*--clock-rate* _rate_
	The rate of the timestamps with its unit, such as 2.6GHz, where no manifest
	gives it. Without a rate, the times of overheads stay in cycles.

*--input-format* _format_
	Say what an ambiguous file is.

*--event-table* _file_
	Add a kernel fork's events.

# EXIT STATUS

0 on success; 1 if an input or a statement fails; 2 for wrong usage.

# EXAMPLES

```
preen sql run1 -q 'SELECT cpu, max(dur) FROM samples GROUP BY cpu'
preen sql st-*.bin -q 'SELECT * FROM jobs WHERE missed' --format csv
preen sql run1 <questions.sql
```

# SEE ALSO

*preen*(1), *preen-stats*(1), *preen-jobs*(1), and _sql.md_ in the manual for the
tables and recipes.
