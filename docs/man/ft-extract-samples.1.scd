FT-EXTRACT-SAMPLES(1)

# NAME

ft-extract-samples - write the samples of overhead traces as float32 files

# SYNOPSIS

*ft-extract-samples* _file_...

# DESCRIPTION

For each overhead in each X.bin, writes X_overhead=NAME.float32 into the current
directory, with "-" for "\_" in NAME. The samples are those of *ft2csv -r*, with
*-b* for SEND_RESCHED, SEND_XCALL and QUANTUM_BOUNDARY. Each output is logged on
standard output, and its counters on standard error.

The files are not cleaned: run *ft-sort-traces*(1) on them first.

*--event-table* adds a kernel fork's events: see *preen*(1).

# DIFFERENCES FROM THE ORIGINAL

A rerun replaces the files, where the original appends to them and so doubles
every sample. Two traces of one name in different directories are refused.

Only pairs and latencies get a file. LOCK_SUSPEND, LOCK_RESUME and marked records
get none, and an unknown id gets a note. *ft2csv*(1) says how the samples differ.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*ft2csv*(1), *ft-combine-samples*(1), *preen-export*(1)
