"""Times peers, each in a child process that can be stopped."""

import multiprocessing
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection

from suite import Row, against, duration, verdict

TIMEOUT = 40.0
MOST_RUNS = 9
RUNS_BUDGET = 3.0  # seconds after which no further run of a workload starts
COLUMNS = ["tacit", "Fastest right peer (tolerance)", "Runs", "Ratio", "Target", "Verdict", "Other peers"]


@dataclass(frozen=True)
class Peer[Answer]:
    """A solver, which takes one of its tolerances. They are listed loosest first."""

    name: str
    solve: Callable[[float], Answer]
    tolerances: Sequence[float] = (0.0,)


@dataclass(frozen=True)
class Timing:
    """A peer's best time out of some runs. One without a right answer counts as TIMEOUT."""

    name: str
    seconds: float = TIMEOUT
    runs: int = 1
    fault: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.fault or duration(self.seconds)}"


def wants_more(times: Sequence[float]) -> bool:
    return len(times) < MOST_RUNS and sum(times) < RUNS_BUDGET


def race[Answer](peers: Sequence[Peer[Answer]], right: Callable[[Answer], bool]) -> tuple[Timing, list[Timing]]:
    """Return the fastest right peer, and all of them. A peer is stopped once it cannot win."""
    best, timings = Timing("none right"), []
    for peer in peers:
        patience = min(TIMEOUT, 1.1 * best.seconds + 0.5)  # a first run is cold, and may be slower than the next
        timing = tune(peer, right, patience)
        timings.append(timing)
        if timing.seconds < best.seconds:
            best = timing
    return best, timings


def tune[Answer](peer: Peer[Answer], right: Callable[[Answer], bool], patience: float) -> Timing:
    """Time a peer at its loosest tolerance that gives a right answer."""
    for tolerance in peer.tolerances:
        name = f"{peer.name} ({tolerance:g})" if tolerance else peer.name
        ours, theirs = multiprocessing.Pipe()
        child = multiprocessing.get_context("fork").Process(target=serve, args=(theirs, peer, tolerance))
        child.start()
        theirs.close()
        try:
            if not ours.poll(patience):
                return Timing(name, fault=f"stopped at {duration(patience)}")
            seconds, answer = ours.recv()
            if not right(answer):
                continue
            times = [seconds]
            while wants_more(times):
                ours.send(None)
                times.append(ours.recv()[0])
            return Timing(name, min(times), len(times))
        except EOFError:
            return Timing(name, fault="crashed")
        finally:
            child.kill()
            child.join()
            ours.close()
    return Timing(peer.name, fault="not right")


def serve[Answer](pipe: Connection, peer: Peer[Answer], tolerance: float) -> None:
    """Solve once, and again on each request."""
    warnings.simplefilter("ignore")  # the answer is checked, whatever the peer thinks of it
    while True:
        began = time.perf_counter()
        answer = peer.solve(tolerance)
        pipe.send((time.perf_counter() - began, answer))
        pipe.recv()


def cells(seconds: float, best: Timing, timings: list[Timing], target: float) -> Row:
    """Return the COLUMNS of tacit's seconds against a race."""
    others = "; ".join(str(timing) for timing in timings if timing is not best)
    return [duration(seconds), str(best), str(best.runs), *against(best.seconds / seconds, target), others]


def deadline_cells(times: Sequence[float], deadline: float) -> Row:
    """Return the COLUMNS of a workload that has a time to beat, and no peer."""
    return [duration(min(times)), "", str(len(times)), "", duration(deadline), verdict(min(times) < deadline), ""]
