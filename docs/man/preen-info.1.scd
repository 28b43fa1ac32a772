PREEN-INFO(1)

# NAME

preen-info - say what a capture or a file holds

# SYNOPSIS

*preen info* [_option_...] _input_...

# DESCRIPTION

Says what each _input_ is and how it was made, and gives the counters of its
streams. An _input_ is a capture directory, an overhead or sched_trace file, a
sample file, an alog log, or *-*.

A capture is _incomplete_ while it is being recorded, after its recorder was
killed, or if its files are not as long as its manifest says. Where no manifest
has a stream's counters, its records are read to find them. Nothing is changed.
A counter that does not apply or cannot be known is *-*, or null.

A file that was joined from several, by *cat* or *>>*, also gets a table of its
_parts_: the stray bytes before each, its offset, its records and its loss. Event
ids that no table knows are counted on standard error.

JSON is one object for each input, with _input_, _type_ and _bytes_; captures and
traces also have the keys of a manifest, and a joined stream has _parts_.
CSV has one row for each stream.

# OPTIONS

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

0 on success, also for an incomplete capture; 1 on failure; 2 for wrong usage.

# EXAMPLES

```
preen info run1
preen info --json run* | jq 'select(.complete | not).input'
```

# SEE ALSO

*preen*(1), *preen-clean*(1), *preen-list*(1), and _capture-format.md_ in the
manual.
