PREEN-LIST(1)

# NAME

preen-list - list what this machine or a capture can record

# SYNOPSIS

*preen list* [_option_...] [_capture_]

# DESCRIPTION

Lists the devices with their cores, the event sets that *-e* accepts, and the
counters by category, with whether the source has each and why not. With a
_capture_, it lists the directory stored there. CSV has the counters alone.

Nothing is traced, and no privilege is needed. If the source is missing or its
devices cannot be opened, a message says so and the rest is still listed.

# OPTIONS

*--source* auto|device|bpf
	The source to ask, as for *preen record*.

*--cpus* _list_
	Only these cores, such as 0,2-5. A core above 255 has no counter ids, so a
	larger machine needs this.

*--elf* _file_
	List instead each Feather-Trace call site in a kernel (_vmlinux_), a module or
	a program: its id, event, function and address. A _capture_ lends its event
	names.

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

0 on success; 1 on failure, which includes a file for *--elf* that has no table
of events; 2 for wrong usage.

# EXAMPLES

```
preen list
preen list --json run1
preen list --elf vmlinux --event-table mc2.events
```

# SEE ALSO

*preen*(1), *preen-record*(1), and _events-and-forks.md_ in the manual.
