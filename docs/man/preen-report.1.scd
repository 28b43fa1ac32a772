PREEN-REPORT(1)

# NAME

preen-report - write a self-contained HTML report

# SYNOPSIS

*preen report* [_option_...] _input_... *-o* _file_

# DESCRIPTION

Writes one HTML file. It opens with whether the data is whole, which tasks missed
deadlines and why, and the worst overheads. Then come the tasks, the worst job of
each, the statistics, plots, the worst samples and the setup. It needs
*gnuplot*(1). Without *--by*, the inputs of different runs stand side by side.

# OPTIONS

*-o*, *--output* _file_
	Where to write; *-* is standard output.

*--worst* _n_
	List the _n_ largest samples of each row; 3 by default.

*-e*, *--events* _event_,...
	Only these overheads, or sets of them, as *preen-list*(1) names them.

*--tasks* rt|all
	Count only samples that involve a real-time task (the default), or all.

*--task* _task_,..., *--cpus* _list_, *--deadline* _task_=_time_
	Choose tasks and CPUs, and give deadlines, as in *preen-jobs*(1).

*--keep-interrupted*
	Also count samples during which an interrupt came.

*--by* _key_,...
	Group by *cpu*, by *input*, or by a _key_=_value_ in the names of files and
	directories.

*--equalize*
	Draw the same number of samples from every group, so that maxima compare
	fairly. Without *--by*, each run is a group.

*--seed* _n_
	The seed of that draw; 0 by default.

*--clock-rate* _rate_
	The rate of the timestamps with its unit, such as 2.6GHz, where no manifest
	gives it. Without a rate, times stay in cycles.

*--input-format* _format_
	Say what an ambiguous file is: *overheads* or *sched* (either with *-le* or
	*-be*), *float32*, *alog* or *trace-cmd*.

*--event-table* _file_
	Add a kernel fork's events.

# EXIT STATUS

0 on success; 1 on failure; 2 for wrong usage.

# EXAMPLES

```
preen report run1 -o run1.html
```

# SEE ALSO

*preen*(1), *preen-stats*(1), *preen-plot*(1), and _plots.md_ in the manual.
