"""Times the toolkit beside its peers in one run, and prints each ratio with its target.

    bench.py [sampling] [networks] [exact] [formulas] [long_run] [qcomp] [large]
             [evidence] [fitting] [rsample] [learning] [corners]

Our tools, PRISM and MaBoSS are taken from the PATH. A peer's time counts only if its answer agrees
with ours or with a known one. A wrong answer ends its group, and makes the exit status 1.
"""

import os
import shutil
import sys
import tempfile

from checks import Failure
from drawing import rsample
from inferring import evidence, fitting, learning
from measure import cost, shell, show
from models import ROOT
from qcomp import qcomp
from scaling import large
from simulating import networks, sampling
from solving import exact, formulas, long_run


def corners():
    """Every tool and mode, with no peer: see corners.txt."""
    os.environ["ROOT"] = str(ROOT)
    for line in (ROOT / "tests/bench/corners.txt").read_text().splitlines():
        name, _, command = line.rpartition(" :: ")
        if name:
            show(name, cost(command).cpu, "s")
        elif command:
            shell(command)


GROUPS = {
    group.__name__: group
    for group in (
        sampling,
        networks,
        exact,
        formulas,
        long_run,
        qcomp,
        large,
        evidence,
        fitting,
        rsample,
        learning,
        corners,
    )
}


def main():
    names, failed = sys.argv[1:] or GROUPS, []
    for name in names:
        if name not in GROUPS:
            sys.exit(f"bench.py: no group is named {name}; there are {', '.join(GROUPS)}")
    if not shutil.which("ctbn-expm"):
        sys.exit("bench.py: ctbn-expm is not on the PATH; run make bench")
    print(f"timing the tools in {os.path.dirname(shutil.which('ctbn-expm'))}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in names:
            print(f"\n{name}", flush=True)
            try:
                GROUPS[name]()
            except Failure as failure:
                print(f"FAILED: {failure}", flush=True)
                failed.append(name)
    if failed:
        sys.exit(f"bench.py: FAILED, with figures left out: {', '.join(failed)}")


if __name__ == "__main__":
    main()
