# SPDX-License-Identifier: GPL-2.0-only
"""Usage: compare_jobs.py LOG JOBS [SPARE]

Compares what rt_workload logged with `preen jobs --format csv`. Prints each disagreement and fails,
or else prints the counts and the median differences as JSON. SPARE of each thread's jobs may be
absent, for gaps in the records. No job may be wrong or made up.

No check depends on how fast the machine is. The kernel sees a job complete after the workload's
last reading of the clock and before its next job's first. Where the deadline lies between those
two, either verdict is right.
"""
import csv
import json
import statistics
import sys
from collections import defaultdict

faults = []
spare = int(sys.argv[3]) if len(sys.argv) > 3 else 0


def read(path):
    threads = defaultdict(list)
    with open(path, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            threads[row["pid"]].append(
                {key: value if key == "name" else int(value) if value else None
                 for key, value in row.items()})
    return threads


def match(own, jobs):
    """Pairs each logged job with the one of preen's during which it started."""
    for number, logged in enumerate(own):
        found = [job for job in jobs if job["release"] + job["wakeup"] <= logged["start"]
                 <= job["release"] + job["response"]]
        if len(found) == 1:
            yield logged, found[0], own[number + 1] if number + 1 < len(own) else None
        elif found:
            faults.append(f"{len(found)} jobs for {logged}")


def check(logged, job, following):
    name, period = logged["name"], logged["period"]
    completion = job["release"] + job["response"]
    latest = following["start"] if following else completion
    if name == "yield":
        deadline = job["release"] + period * 3 // 4
    elif period:
        deadline = logged["release"] + period
    holds = {
        "name": job["name"] == name,
        "completion": logged["end"] <= completion <= latest,
        "release": name == "yield" or job["release"] == logged["release"] or
        not period and job["release"] >= logged["release"],
        "period": job["period"] == period if period else
        (job["period"] is None) == (name == "woken"),
        "missed": job["missed"] == (completion > deadline) if period else
        (job["missed"] is None) == (name == "woken"),
    }
    faults.extend(f"{what}: {logged} {job}" for what, is_right in holds.items() if not is_right)
    return bool(period) and logged["end"] > deadline


def compare(own, jobs):
    pairs = list(match(own, jobs))
    late = sum(check(*pair) for pair in pairs)
    # Before its first wait and as it exits, a thread can be woken for other reasons, and those are jobs too.
    during = [job for job in jobs if job["release"] + job["response"] >= own[0]["start"]
              and job["release"] <= own[-1]["start"]]
    if [job for _, job, _ in pairs] != during or len(pairs) < len(own) - spare:
        faults.append(f"{own[0]['name']}: {len(own)} jobs logged, {len(during)} found, {len(pairs)} alike")
    result = {"jobs": len(pairs), "late": late, "skipped": sum(job["skipped"] for job in own),
              "missed": sum(job["missed"] or 0 for _, job, _ in pairs),
              "migrations": sum(job["migrations"] for _, job, _ in pairs)}
    for column, stamp in ("wakeup", "start"), ("response", "end"):
        result[column] = statistics.median(
            [abs(logged[stamp] - (logged["release"] or job["release"]) - job[column])
             for logged, job, _ in pairs] or [0])
    return result


log, found_jobs = read(sys.argv[1]), read(sys.argv[2])
results = {own[0]["name"]: compare(own, found_jobs[pid]) for pid, own in log.items()}
print("\n".join(faults[:20]) if faults else json.dumps(results))
sys.exit(bool(faults))
