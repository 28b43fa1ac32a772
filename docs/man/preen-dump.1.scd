PREEN-DUMP(1)

# NAME

preen-dump - print every record

# SYNOPSIS

*preen dump* [_option_...] _input_...

# DESCRIPTION

Prints the records of captures, overhead and sched_trace files and alog logs,
stream after stream, as they stand in the raw files.

In overhead records, _time_ is in clock ticks, or is a latency in ns. _gap_ is how
many sequence numbers were skipped before the record; it is negative for one
that came late. A rejected record is MARKED, and an id that is not in the event
table is EVENT\_ and its number. In the other kinds, times are in ns.

The table format has a table for each kind of record. CSV and JSON have a single
one with the columns of all kinds present, where each sched_trace field has a
column of its own.

# OPTIONS

*--clean*
	Show the records as a clean file has them, after the cleaning rules.

*--input-format* _format_
	Say what an ambiguous file is: *overheads* or *sched*, either with *-le* or
	*-be* for its byte order, *float32*, *alog* or *trace-cmd*.

*--clock-rate* _rate_
	The rate of the timestamps with its unit, such as 2.6GHz, where no manifest
	gives it.

*--event-table* _file_
	Add a kernel fork's events.

*--format* table|csv|json
	How to print.

*--json*
	The same as *--format json*.

# EXIT STATUS

0 on success; 1 on failure; 2 for wrong usage.

# EXAMPLES

```
preen dump run1/cpu0.raw | less
preen dump --clean run1 | grep -B2 -A2 MARKED
```

# SEE ALSO

*preen*(1), *preen-sql*(1), and _capture-format.md_ in the manual for the fields.
