ST-DRAW(1)

# NAME

st-draw - draw a schedule as a PDF

# SYNOPSIS

*st-draw* [_option_...] _file_...

# DESCRIPTION

```
st-draw -l 100 schedule_trace=x_cpu=*.bin
```

draws 100 ms of that run into schedule_trace=x.pdf, with *gnuplot*(1). The window
begins at time zero: the release of the task set, or else the first record.

# OPTIONS

Times are in ms on the schedule's own clock, as *st-dump*(1) shows them.

*-o*, *--output* _file_
	Where to write. The default is in the current directory, and is what the
	files' names begin with, less "\_cpu=". One file lends its name without the
	last letter.

*-f*, *--from* _time_; *-u*, *--until* _time_
	The start and the end of the window.

*-l*, *--length* _time_
	Its length, unless both of those are given. The default is 1000.

*-r*, *--relative*
	Count *-f* and *-u* from time zero.

*-q*, *--start-on-multiple* _time_
	Round the start down to a multiple of this.

*-j*, *--show-job-ids*
	Put job numbers at releases and completions.

*-v*, *--verbose*
	Print the file's name and the window.

*-x*, *--xscale*; *-y*, *--yscale*; *--margin*; *--major-ticks*; *--minor-ticks*
	Each takes a value, and has no effect.

# DIFFERENCES FROM THE ORIGINAL

The chart is that of *preen plot --kind schedule*, 7 to 60 inches wide as the window
grows. It has no marks for suspensions and wake-ups, and no time labels of the
schedule's own clock. A window outside the schedule is an error, and so is one with
more than 100,000 slices and jobs. An existing file is replaced only if preen drew
it.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*preen-plot*(1), *st-job-stats*(1)
