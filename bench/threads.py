"""Two threads against one."""

import os
from functools import partial

from jobs import JOBS, Job
from suite import Bench, Row, SkipError, Suite, against, duration, require


def compare(bench: Bench, job: Job) -> Row:
    if len(os.sched_getaffinity(0)) < 2:
        raise SkipError("only one core")
    measure = job.prepare(bench)
    one = measure(threads=1)
    two = measure(threads=2, runs=len(one.times))
    require(one.result == two.result, "two threads give another result")
    times = [duration(one.best()), duration(two.best())]
    return [*times, str(len(one.times)), *against(one.best() / two.best(), job.two_threads)]


def suite(bench: Bench) -> Suite:
    columns = ["One thread", "Two threads", "Runs", "Ratio", "Target", "Verdict"]
    return Suite("Threads", columns, {name: partial(compare, bench, job) for name, job in JOBS.items()})
