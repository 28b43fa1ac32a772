# SPDX-License-Identifier: GPL-2.0-only
"""stats_ft2csv.py FT2CSV FILE.clean DIRECTORY [OPTION...]

Compares the samples that preen exported to DIRECTORY with ft2csv's. Each difference must be one of
the mended faults. Prints as JSON how many samples were equal, and how many differed by each fault.
"""
import collections
import glob
import json
import re
import subprocess
import sys

import numpy

ft2csv, path, directory, *options = sys.argv[1:]
with open(sys.path[0] + "/../../include/preen/events.h") as header:
    EVENTS = {name: (int(id), kind, tasks) for name, id, kind, tasks in
              re.findall(r"X\((\w+), (\d+), (\w+), \w+, (\w+),", header.read())}
records = numpy.fromfile(path, [("stamp", "<u8"), ("seq", "<u4"), ("cpu", "u1"), ("event", "u1"),
                                ("rest", "<u2")])
events, cpus = records["event"].tolist(), records["cpu"].tolist()
times, pids = (records["stamp"] % 2**48).astype(int).tolist(), (records["stamp"] >> 48).tolist()
places = collections.defaultdict(list)
for index, key in enumerate(zip(events, times)):
    places[key].append(index)


def spans(id, sample):
    return [(first, last) for first in places[id, sample[0]] for last in places[id + 1, sample[1]]]


def why_only_ours(id, kind, sample):
    for first, last in spans(id, sample):
        inside = [events[i] for i in range(first + 1, last) if pids[i] == pids[first]]
        if first < events.index(id + 1):
            return "first"
        if kind == "LOCK_PAIR" and 100 in inside and inside != [38, 100, 101, 39]:
            return "scheduler inside"
    return "unexplained"


def why_only_theirs(id, sample):
    for first, last in spans(id, sample):
        if any(events[i] == 255 and cpus[i] == cpus[first] for i in range(first, last)):
            return "marked"
    return "unexplained"


def samples(lines):
    return collections.Counter(tuple(map(int, line.split(", "))) for line in lines)


counts = collections.Counter()
for name, (id, kind, tasks) in EVENTS.items():
    if kind == "MARKER" or id not in events:
        continue
    [exported] = glob.glob(f"{directory}/*overhead={name.replace('_', '-')}.csv")
    with open(exported) as lines:
        ours = samples(lines)
    # The reference's scripts pass -b for the events that need no real-time task.
    command = [ft2csv, *options, *(["-b"] if tasks == "ANY" else []), name, path]
    theirs = samples(subprocess.run(command, capture_output=True, text=True).stdout.splitlines())
    counts["equal"] += (ours & theirs).total()
    if kind == "LOCK_PAIR":
        counts["equal suspended"] += sum(end - start > length for start, end, length in ours & theirs)
    counts.update(why_only_ours(id, kind, sample) for sample in ours - theirs)
    counts.update(why_only_theirs(id, sample) for sample in theirs - ours)
print(json.dumps(counts))
