FT-COMPUTE-STATS(1)

# NAME

ft-compute-stats - print the statistics of sample files

# SYNOPSIS

*ft-compute-stats* [_option_...] _file_...

# DESCRIPTION

Prints a row of CSV for each file of float32 samples: the keys scheduler, locks, m,
overhead and n from its name, the unit, the number of samples, the maximum, three
percentiles, the mean, the median, the minimum, "std" and "var". "std" divides by
n-1, and "var" by n. Percentiles interpolate as NumPy's do by default.

Latencies are in microseconds, and all else is in cycles unless *-p* is given.

# OPTIONS

*-p*, *--cycles-per-usec* _cycles_
	Convert cycles to microseconds. Give 2600 for a 2.6 GHz clock.

The other two tables have a column for each file, and at most a million rows.
They keep the files' own unit, cycles or ns, whatever *-p* says.

*--hist*
	Print a histogram. A row has the lower edge of its bin, and a file's last
	bin includes its upper edge.

*-b*, *--bin-size* _size_
	The width of a bin. The default is 1000.

*-n*, *--normalize-counts*
	Give each bin's share of the samples. With *--percent*, in percent.

*-c*, *--cumulative*
	Add to each bin all those before it.

*--percentiles*
	Print percentiles from 0 to 100.

*-r*, *--resolution* _step_
	The step between them. The default is 0.1.

# DIFFERENCES FROM THE ORIGINAL

The original calculates in float32, so its figures can differ from the seventh
digit on. A file of zeros has one bin, where the original loses its samples. A
negative or infinite sample, or a NaN, is an error.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*ft-select-samples*(1), *preen-stats*(1)
