"""Draws given evidence beside ctbn-expm, on many random networks that are seen along a path."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from networks import column, run

TESTS = Path(__file__).resolve().parent.parent
WHEN = ("-t", "0:10:1")


def awk(script, text="", **values):
    words = [word for item in values.items() for word in ("-v", "{}={}".format(*item))]
    return run("awk", *words, "-f", TESTS / script, text=text)


def errors_off(size, kind, seed):
    """How many standard errors each estimate is from the exact value; None if it is refused."""
    with tempfile.TemporaryDirectory() as folder:
        model, seen = Path(folder, "m.ctbn"), Path(folder, "e.csv")
        model.write_text(awk("random-network.awk", n=size, kind=kind, seed=seed))
        path = run("ctbn-sample", "-T", 10, "--seed", seed, model)
        count = 50 if size > 8 else 10 + seed * 7 % 41
        seen.write_text(awk("glimpses.awk", path, count=count, horizon=10, seed=seed))
        job = (*WHEN, "--evidence", seen, model)
        try:
            totals = run("ctbn-sample", "-n", 2000, "-T", 10, "--seed", 1, "--totals", *job)
        except subprocess.CalledProcessError:
            return None
        table = run("ctbn-posterior", "--model", model, text=totals)
        gap = column(table, "probability") - column(run("ctbn-expm", *job), "probability")
        return np.abs(gap / column(table, "stderr"))[::2]


class Given(unittest.TestCase):
    def check(self, cases):
        results = [errors_off(*case) for case in cases]
        off = np.concatenate([result for result in results if result is not None])
        refused = sum(result is None for result in results)
        print(f"{refused} refused; {(off > 2).mean():.3f} past 2 errors; at most {off.max():.2f}")
        self.assertLess(refused, len(cases) / 20)
        self.assertLess(off.max(), 5)
        self.assertTrue(0.02 < (off > 2).mean() < 0.06)

    def test_in_one_block(self):
        kinds = "plain", "lasting", "logic", "wide"
        self.check([(8, kind, seed) for kind in kinds for seed in range(1, 51)])

    def test_by_sweeps(self):
        kinds = "plain", "lasting", "logic"
        self.check([(18 + seed % 3, kind, seed) for kind in kinds for seed in range(1, 10)])
