FT-SELECT-SAMPLES(1)

# NAME

ft-count-samples, ft-select-samples, ft-shuffle-truncate - draw equally many
samples from each file

# SYNOPSIS

*ft-count-samples* _file_...++
*ft-select-samples* _counts_ _file_...++
*ft-shuffle-truncate* [_option_...] _file_...

# DESCRIPTION

Maxima compare fairly only at equal numbers of samples.

```
ft-count-samples combined-*.float32 >counts.csv
ft-select-samples counts.csv combined-*.float32
```

*ft-count-samples* prints "OVERHEAD, COUNT" for each overhead= in the files' names,
with the count of its smallest file.

*ft-select-samples* draws that many samples from each X.float32, in random order,
and writes them to X.sf32 beside it. A file that has no more is copied as it is.
An overhead whose count is 0 gets no files. A file must fit in memory.

*ft-shuffle-truncate* draws in the same way, but one count holds for all files.

# OPTIONS

These are *ft-shuffle-truncate*'s.

*-c*, *--cut-off* _n_
	Draw _n_ samples. The default is the count of the smallest file.

*--output-dir* _directory_
	Write there. It must exist.

*--count*
	Only print how many samples each file has.

*--only-min*
	With *--count*, print only the smallest number.

# DIFFERENCES FROM THE ORIGINALS

The draw is seeded by the file's name, so a rerun gives the same files. Counts
come in the order of the arguments, and each file is logged as it is stored. An
input is never written to. A file that is left out gets a note.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*ft-combine-samples*(1), *ft-compute-stats*(1), *preen-stats*(1)
