PREEN-CHECK(1)

# NAME

preen-check - check bounds on overheads and deadline misses, as a gate for CI

# SYNOPSIS

*preen check* _input_... *--require* _bound_... [*--baseline* _input_] [_option_...]

# DESCRIPTION

Prints a row for each _bound_, with the measured value and a verdict: *holds*,
*broken*, or *unproven*. A bound is unproven if the data cannot show it: there
are no samples or no such task, the capture is incomplete, or a stream that the
bound rests on lost records. Several inputs are pooled.

# BOUNDS

Put a bound in quotes. Each takes *<* or *<=*. A _task_ is a name or a pid.

\[_task_:]_name_._statistic_<_time_
	That figure of *preen-stats*(1) is within the time. _name_ is an overhead,
	WAKEUP or RESPONSE. _statistic_ is min, median, mean, p95, p99, p99_9, max or
	stddev.

\[_task_:]_name_._statistic_<__factor__x
	It is within that multiple of the baseline's. The side with more samples is
	first drawn down to the other's count.

\[_task_:]missed<=_count_
	No more deadlines were missed.

# OPTIONS

*--require* _bound_
	What must hold. Repeatable.

*--baseline* _input_
	What a factor refers to. Repeat it for a run of several files.

*--task* _task_,...
	The tasks of the bounds that name none.

*--cpus* _list_, *--deadline* _task_=_time_
	As in *preen-jobs*(1). They apply to the baseline too.

*--tasks* rt|all, *--keep-interrupted*
	Choose the samples, as in *preen-stats*(1).

*--format* table|csv|json, *--json*
	How to print the table.

*--clock-rate* _rate_, *--input-format* _format_, *--event-table* _file_
	Describe bare files, as in *preen-stats*(1).

# EXIT STATUS

0 if every bound holds; 3 if one is broken or unproven; 2 for a malformed bound
or other wrong usage; 1 on failure, as for an input that cannot be read.

# EXAMPLES

```
preen check run1 --require 'missed<=0' --require 'servo:WAKEUP.max<=100us'
preen check new --baseline old --require 'SCHED.median<1.1x'
```

# SEE ALSO

*preen*(1), *preen-stats*(1), *preen-jobs*(1), and _check.md_ in the manual.
