FT2CSV(1)

# NAME

ft2csv - print the samples of one overhead

# SYNOPSIS

*ft2csv* [_option_...] _event_ _file_++
*ft2csv* *-l* _file_

# DESCRIPTION

```
ft2csv CXS trace.bin >cxs.csv
```

prints "START, END, DURATION" for each context switch, in ticks of the trace's
clock. A latency is "0, 0, VALUE", in ns. _file_ is not cleaned: run *ftsort*(1)
on it first.

_event_ is a name such as CXS or CXS_START, or the id of a START. An id below 199
that no event has is taken for a fork's pair, and *--event-table* gives such pairs
names: see *preen*(1). System calls and locks are matched by pid, and all else by
CPU.

Standard error gets the counters below, or "Event _event_ not present." if _file_
has no END of that pair.

[[ *Total*
:[ records in _file_
|  *Skipped*
:  always 0
|  *Avoided*
:  STARTs on a CPU that *-a* or *-o* leaves out
|  *Complete*
:  samples printed
|  *Incomplete*
:  STARTs without an END that can be trusted, or dropped by *-i*
|  *Non RT*
:  pairs and latencies without a real-time task
|  *Interleaved*
:  records of a pair's own CPU inside it
|  *Interrupted*
:  pairs that an interrupt disturbed; with *-x*, those whose END says so

# OPTIONS

*-r*
	Write only the durations, as native float32.

*-b*
	Keep pairs that involve no real-time task. Latencies still need one.

*-x*
	Keep pairs that an interrupt disturbed.

*-i*
	Drop pairs matched by CPU that have another record of that CPU inside.

*-s* _n_
	In a pair matched by pid, pass over the first _n_ other records of the
	task, up to 255. A suspension that is passed over counts as overhead.

*-a* _cpu_, *-o* _cpu_
	Leave out this CPU, or all others.

*-p*, *-e*
	Match START and END by pid, or by CPU.

*-l*
	Only list the kinds of record in _file_, in the order of their first
	appearance.

# DIFFERENCES FROM THE ORIGINAL

The samples are preen's. These are kept: pairs before the first END of their
kind, pairs across a wrap of the clock, and lock pairs with scheduler records
inside. These give none: a pair across a marked record, and a SYSCALL_IN_START
with the time 0. An END or a marker is refused as _event_. _statistics.md_ in the
manual has the whole list.

Every START is counted. The original counts none that has an interrupt between
START and END, and by pid it calls a START interrupted even if its END never
comes. Options are not echoed on standard error.

Samples come in the order of their STARTs, as in the original, unless more than
1024 others end while one is open, or the file begins with one CPU alone for 8192
records.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*ft-extract-samples*(1), *preen-export*(1), *preen-stats*(1)
