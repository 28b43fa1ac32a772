PREEN-CLEAN(1)

# NAME

preen-clean - apply the cleaning rules to captures and overhead files

# SYNOPSIS

*preen clean* [_option_...] _input_...

# DESCRIPTION

Puts records in sequence, marks those with impossible times or latencies, and
prints the counters of each stream. All cores are used, and no raw file is
changed. An _input_ is a capture directory, an overhead file, a directory of
those, or *-*. A packed input needs *-o* or *--check*.

A file _X.bin_ gets _X.clean_ beside it, in the same byte order. If two inputs
would share that name, the second gets _X-2.clean_. An existing file is replaced
only if it was cleaned from the same recording, so after recording _X.bin_ again,
delete or rename _X.clean_. The _.json_ file that
*ft-trace-overheads*(1) left beside it is brought up to date.

A capture gets new clean files and counters. If its recorder was killed, this
finishes it: the manifest then has _complete_ and _recovered_. A capture that is
still being recorded can only be checked.

Schedule files, sample files and files named _\*.clean_ are refused before anything
is written. So is a file with stray bytes between its records, and the message
gives their offset.

# OPTIONS

*-o*, *--output* _dir_
	Make _dir_ a capture, with a copy of each raw file. Among several inputs,
	each capture gets a directory of its own in _dir_. The same command can be
	run again, but another capture is never replaced.

*--check*
	Only count; write nothing.

*--clock-rate* _rate_
	The rate of the timestamps with its unit, such as 2.6GHz, where no manifest
	gives it. Without a rate, latencies are not judged. A manifest that had none
	keeps this one.

*--input-format* _format_
	Say what an ambiguous file is: *overheads*, *overheads-le* or *overheads-be*.

*--event-table* _file_
	Add a kernel fork's events to the manifests that are written. The rules do
	not depend on them.

*--format* table|csv|json
	How to print the table of streams. CSV and JSON have a row for each stream,
	with its input, and no total.

*--json*
	Print an object whose _streams_ are as in a manifest, each with its _input_.

# EXIT STATUS

0 on success, whatever the counters say; 1 on failure; 2 for wrong usage.

# EXAMPLES

```
preen clean --clock-rate 2.6GHz overheads_*.bin
preen clean --check run1
preen clean --clock-rate 996MHz -o old old.bin.gz
```

# SEE ALSO

*preen*(1), *preen-record*(1), *ftsort*(1), and _cleaning.md_ in the manual for
the rules.
