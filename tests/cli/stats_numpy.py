# SPDX-License-Identifier: GPL-2.0-only
"""stats_numpy.py make | check STATS.json MHZ FILE...: sample files, and NumPy's view of them."""
import json
import re
import sys

import numpy

if sys.argv[1] == "make":
    random = numpy.random.default_rng(1)
    shapes = {
        "one": [7], "two": [3, 10], "zeros": [0, 0, 0], "constant": [1234] * 200000,
        "narrow": 1e7 + random.integers(0, 3, 5001),
        "tail": numpy.floor(random.pareto(0.7, 300007) * 100),
        "distinct": random.random(1000003) * 1e9,
        "wide": 10 ** random.uniform(-20, 20, 999),
    }
    for shape, values in shapes.items():
        numpy.float32(values).tofile(f"shape={shape}_overhead=CXS.float32")
    sys.exit()

with open(sys.argv[2]) as file:
    rows = json.load(file)
paths = sys.argv[4:]
assert len(rows) == len(paths) > 0
for path in paths:
    keys = dict(re.findall(r"([a-z]+)=([^_.]+)", path))
    [row] = [row for row in rows if row["overhead"] == keys["overhead"].replace("-", "_")
             and row.get("shape") == keys.get("shape")]
    ticks = numpy.loadtxt(path, delimiter=",")[:, 2] if path.endswith(".csv") else numpy.fromfile(path, "f4")
    values = ticks.astype(float) / (1000 if "LATENCY" in path else float(sys.argv[3]))
    assert row["samples"] == len(values), path
    for name, percent in dict(min=0, median=50, p95=95, p99=99, p99_9=99.9, max=100).items():
        assert row[name] == numpy.percentile(values, percent), (path, name)
    assert abs(row["mean"] - values.mean()) <= 1e-12 * values.mean(), path
    if len(values) == 1:
        assert row["stddev"] is None
    else:
        assert numpy.isclose(row["stddev"], values.std(ddof=1), 1e-7, 1e-12), path
