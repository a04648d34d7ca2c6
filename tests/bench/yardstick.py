"""The unit of time in which targets are given, and which stands in for peers that are not run.

It is the CPU time of release 0.1.0 for ring 20 at t=10, so it stays as the tools get faster.
That release is built from the history, unless the variable YARDSTICK gives the seconds.
"""

import functools
import os

from measure import shell
from models import ROOT, ring_file, solve_ring

RELEASE = "ee562d4"
THERE = 1.45  # on the machine where the listed times of peers were taken


@functools.cache
def yardstick():
    if "YARDSTICK" in os.environ:
        return float(os.environ["YARDSTICK"])
    shell(f"mkdir release && git -C {ROOT} archive {RELEASE} | tar -x -C release")
    shell("MAKEFLAGS= make -C release -j 2 BUILD=build build/bin/ctbn-expm")
    return solve_ring(f"release/build/bin/ctbn-expm -j 1 -t 10 {ring_file(20)}", 20, 10)[0]


def not_run(peer, seconds_there):
    """The peer's name with a mark, and its scaled time."""
    seconds = seconds_there * yardstick() / THERE
    print(
        f"* {peer} was NOT RUN for the next figure: its listed {seconds_there:g} s"
        f" is scaled to {seconds:.3g} s by the yardstick ({yardstick():.3g} s here, {THERE} there)"
    )
    return f"{peer}*", seconds
