# SPDX-License-Identifier: GPL-2.0-only
"""Checks a table of ft-compute-stats, on standard input, against NumPy.

statistics CYCLES_PER_US FILE...   0 for none
histogram BIN_SIZE FLAGS FILE...   FLAGS has n, c and % as the options do
percentiles STEP FILE...
"""
import sys

import numpy


def load(path):
    return numpy.fromfile(path, numpy.float32).astype(float)


def check(cells, expected):
    got = [float(cell) for cell in cells if cell]
    assert len(got) == len(expected), (got, expected)
    numpy.testing.assert_allclose(got, expected, rtol=1e-12, atol=0.51e-5)


def statistics(rows, cycles, *paths):
    assert [row[-1] for row in rows] == list(paths)
    for row, path in zip(rows, paths):
        x = load(path) / (1000 if "LATENCY" in path else float(cycles) or 1)
        assert row[3] == ("microseconds" if "LATENCY" in path or float(cycles) else "cycles")
        deviation = x.std(ddof=1) if len(x) > 1 else numpy.nan
        check(row[6:-1], [len(x), *numpy.percentile(x, [100, 99.9, 99, 95]), x.mean(),
                          numpy.median(x), x.min(), deviation, x.var()])


def histogram(rows, size, flags, *paths):
    columns, size = list(zip(*rows)), float(size)
    check(columns[0], numpy.arange(0, max(load(path).max() for path in paths) + size, size))
    assert len(columns) == len(paths) + 1
    for column, x in zip(columns[1:], map(load, paths)):
        counts = numpy.histogram(x, numpy.arange(0, x.max() + size, size))[0]
        assert counts.sum() == len(x)
        counts = counts.cumsum() if "c" in flags else counts
        check(column, counts / len(x) * (100 if "%" in flags else 1) if "n" in flags else counts)


def percentiles(rows, step, *paths):
    columns, percents = list(zip(*rows)), [*numpy.arange(0, 100, float(step)), 100]
    check(columns[0], percents)
    assert len(columns) == len(paths) + 1
    for column, path in zip(columns[1:], paths):
        check(column, numpy.percentile(load(path), percents))


table = [[cell.strip() for cell in line.split(",")] for line in sys.stdin if line[0] != "#"]
assert table
globals()[sys.argv[1]](table, *sys.argv[2:])
