"""Times the toolkit beside its peers in one run, and prints each ratio with its target.

    bench.py [sampling] [exact] [long_run] [evidence] [rsample] [learning] [corners]

Ours are whole commands, start-up included: the median of three runs, or one run if it is long.
The peers' are calls inside this process, after their imports.
"""

import functools
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import chains
import numpy as np
import scipy.io
import scipy.sparse.linalg
import scipy.stats.sampling
from networks import random_network, ring
from pyagrum.ctbn import ForwardSamplingInference, SimpleInference

ROOT = Path(__file__).resolve().parents[2]
WEATHER, DRUG = (ROOT / f"share/models/{name}.ctbn" for name in ("weather", "drug"))
STIFF = ROOT / "tests/data/stiff14.ctbn"
DEMO = ROOT / "share/examples/rejection/demo-data.txt"
KDE = f"rsample --kde {DEMO} --bw-factor 0.48"


class Cost(NamedTuple):
    wall: float
    cpu: float


def shell(command):
    bash = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(
        bash, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True
    ).stderr


@functools.cache
def cost(command):
    runs = []
    while len(runs) < 3 and sum(run.wall for run in runs) < 6:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        shell(command)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append(Cost(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return Cost(*map(statistics.median, zip(*runs)))


def megabytes(command):
    return int(shell(f"command time -f %M {command}").split()[-1]) / 1024


def count(command, noun):
    """The number before a word in what -v reports."""
    words = shell(f"{command} -v").replace(",", "").split()
    return float(words[words.index(noun) - 1])


def seconds(call, runs=3):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def show(what, value, unit="", least=None, most=None):
    target = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    missed = (least and value < least) or (most and value > most)
    print(f"{what:<62}{value:>9.4g} {unit:<6}{target}{'  MISSED' if missed else ''}", flush=True)


@functools.cache
def ring_file(n):
    shell(f"awk -v n={n} -f {ROOT}/share/awk/ring.awk >ring{n}.ctbn")
    return f"ring{n}.ctbn"


def random_file(name, sizes, decades=0):
    Path(name).write_text(random_network(np.random.default_rng(1), sizes, decades).text())
    return name


def per_event(options):
    command = f"ctbn-sample --seed 1 {options}"
    return cost(command).cpu / count(command, "events")


def sampling():
    sampler = ForwardSamplingInference(ring(10).pyagrum())
    peer = seconds(lambda: sampler.makeInference(timeHorizon=6000, burnIn=0)) / len(
        sampler.trajectory
    )
    show("pyAgrum, ring 10", 1 / peer, "ev/s")
    job = f"-n 100 -T 1e5 {ring_file(10)}"
    ours, whole = per_event(job), f"ctbn-sample --seed 1 {job}"
    show("ring 10 to CSV, per CPU second", peer / ours, "x", least=2050)
    show("ring 10 --totals, per CPU second", peer / per_event(f"--totals {job}"), "x", least=3050)
    show(
        "ring 1000 to CSV, per CPU second",
        peer / per_event(f"-T 1e5 {ring_file(1000)}"),
        "x",
        least=1450,
    )
    piped = cost(f"{whole} | ctbn-posterior").wall / count(whole, "events")
    show("ring 10 into ctbn-posterior, per wall second", peer / piped, "x", least=1550)
    show(
        "two threads over one",
        cost(f"{whole} -j 1").wall / cost(f"{whole} -j 2").wall,
        "x",
        least=1.8,
    )
    show(
        "cost of an event, ring 100,000 over ring 10",
        per_event(f"-T 3000 {ring_file(100000)}") / ours,
        "x",
        most=3,
    )
    for name, options in (
        ("drug", f"-T 1e7 {DRUG}"),
        ("weather", f"-T 2e7 {WEATHER}"),
        ("stiff14", STIFF),
    ):
        show(f"cost of an event, {name} over ring 10", per_event(options) / ours, "x", most=1.5)


def scipy_ring(n, runs):
    net = ring(n)
    return seconds(
        lambda: scipy.sparse.linalg.expm_multiply(10 * net.generator().T.tocsr(), net.start()), runs
    )


def per_nonzero(model):
    command = f"ctbn-expm -t 10 {model}"
    size = subprocess.getoutput(f"ctbn-amalgamate {model} | grep -m 1 -v %").split()[2]
    return cost(command).wall / count(command, "products") / float(size)


def exact():
    def piped(model, options=""):
        return cost(f"ctbn-amalgamate {model} | ctbn-expm {options}").wall

    small = seconds(lambda: SimpleInference(ring(8).pyagrum()).makeInference())
    show("ring 8 through the pipe, over pyAgrum", small / piped(ring_file(8)), "x", least=100)
    show(
        "ring 16 at t=10 through the pipe, over SciPy",
        scipy_ring(16, 3) / piped(ring_file(16), "-t 10"),
        "x",
        least=3,
    )
    peer, model = scipy_ring(20, 1), ring_file(20)
    show("SciPy, ring 20 at t=10", peer, "s")
    show(
        "ring 20 at t=10 from the model, over that",
        peer / cost(f"ctbn-expm -t 10 {model}").wall,
        "x",
        least=20,
    )
    show("  its memory", megabytes(f"ctbn-expm -t 10 {model}"), "MB", most=100)
    show("ring 20 at t=10 through the pipe, over that", peer / piped(model, "-t 10"), "x", least=6)
    show("ring 20 at t=5000, over that", peer / cost(f"ctbn-expm {model}").wall, "x", least=3)
    mixing = random_file("mixing.ctbn", [3, 4, 5, 5, 4, 5, 2, 5, 5])
    show(
        "300,000 states at inf through the pipe, over that",
        peer / piped(mixing, "-t inf"),
        "x",
        least=2,
    )
    for times in "1,100", "1,100,5000":
        ours = piped(STIFF, f"--tolerance 1e-7 -t {times}")
        show(f"stiff14 at t={times} through the pipe, over that", peer / ours, "x", least=1)
    show("ring 24 at t=1, memory", megabytes(f"ctbn-expm -t 1 {ring_file(24)}"), "MB", most=1000)
    mixed = random_file("mixed.ctbn", [3, 4, 5, 3, 4, 5, 3, 4, 5, 5])
    show(
        "time per non-zero, 3 to 5 states over ring 20",
        per_nonzero(mixed) / per_nonzero(model),
        "x",
        most=2,
    )
    Path("many.mk").write_text(
        f"all: $(shell seq -f %g.run 1000)\n%.run:\n\t@ctbn-expm -t $* {DRUG}\n"
    )
    serial, parallel = (cost(f"MAKEFLAGS= make -j{jobs} -f many.mk").wall for jobs in (1, 4))
    show("1,000 small runs, make -j4 over make -j1", parallel / serial, "x", most=1)


def limit_of(file):
    table = subprocess.check_output(["ctbn-expm", "-t", "inf", file], text=True)
    return np.array([float(row.rpartition(",")[2]) for row in table.splitlines()[1:]])


def long_run():
    """PRISM 4.9 is not run. Its CPU seconds are from a machine where ring 20 at t=10 took 1.45."""
    scale = cost(f"ctbn-expm -j 1 -t 10 {ring_file(20)}").cpu / 1.45
    ours = cost(f"ctbn-expm -t inf -j 1 {ring_file(20)}").cpu
    show("ring 20 at inf, over PRISM", 9.46 * scale / ours, "x", least=2)
    for system, prism in (chains.polling, 1.24), (chains.kanban, 5.55), (chains.cluster, 4.43):
        name, (rates, measured, right) = system.__name__, chains.build(system)
        order = np.random.default_rng(1).permutation(len(measured))
        scipy.io.mmwrite(f"{name}.mtx", rates, symmetry="general")
        scipy.io.mmwrite(f"{name}-shuffled.mtx", rates[order][:, order], symmetry="general")
        assert abs(limit_of(f"{name}.mtx")[measured].sum() - right) < 1e-10
        assert abs(limit_of(f"{name}-shuffled.mtx")[measured[order]].sum() - right) < 1e-10
        ours = cost(f"ctbn-expm -t inf {name}.mtx").cpu
        show(f"{name} at inf, over PRISM", prism * scale / ours, "x", least=2)
        shuffled = cost(f"ctbn-expm -t inf {name}-shuffled.mtx").cpu
        show(
            "  its time with the states shuffled, over that in order", shuffled / ours, "x", most=3
        )

    rates, full, _ = chains.build(chains.tandem)
    scipy.io.mmwrite("tandem.mtx", rates, symmetry="general")
    balance = (rates - scipy.sparse.diags_array(rates.sum(axis=1))).T.tocsc()
    inflow = -balance[1:, [0]].toarray()
    peer = seconds(lambda: scipy.sparse.linalg.spsolve(balance[1:, 1:], inflow))
    ours = cost("ctbn-expm -t inf tandem.mtx").cpu
    show("two queues of 500 in tandem, over SciPy's spsolve", peer / ours, "x", least=2)
    show("  the chance that the first is full", limit_of("tandem.mtx")[full].sum())


def evidence():
    def write(name, n):
        rows = (f"{i / 2},X{i % n},{'+1' if i % 3 else '-1'}\n" for i in range(1, 21))
        Path(name).write_text("time,var,state\n" + "".join(rows))

    write("e18.csv", 18)
    write("e10.csv", 10)
    Path("held.csv").write_text("time,until,var,state\n0,5,X0,-1\n5,10,X0,+1\n3,,X4,+1\n8,,X7,+1\n")
    smoothed = cost(f"ctbn-expm -t 5.2 --evidence e18.csv {ring_file(18)}").wall
    show(
        "smoothing ring 18 over the same span without evidence",
        smoothed / cost(f"ctbn-expm -t 10 {ring_file(18)}").wall,
        "x",
        most=4,
    )
    averaged = cost(f"ctbn-expm --average -t 10 --evidence e18.csv {ring_file(18)}").wall
    curve = cost(f"ctbn-expm -t 0:10:0.5 --evidence e18.csv {ring_file(18)}").wall
    show("the average over the span, over that smoothing", averaged / smoothed, "x")
    show("  over smoothing at 21 times", averaged / curve, "x", most=4)
    job = f"-n 300000 -T 10 {ring_file(10)}"
    for what, file in ("20 instants", "e10.csv"), ("intervals and a jump", "held.csv"):
        show(
            f"weighted over plain events a second, {what}",
            per_event(job) / per_event(f"--evidence {file} {job}"),
            "x",
            least=0.5,
        )


def rsample():
    data, rng, n = np.loadtxt(DEMO), np.random.default_rng(1), 10**7
    width = 0.48 * data.std(ddof=1)

    class Kde:
        def pdf(self, x):
            return np.exp(-0.5 * (np.subtract.outer(x, data) / width) ** 2).mean(axis=-1) / width

    def reject():
        x = rng.normal(0, 1.1, n // 100)
        return x[rng.random(len(x)) * 1.766 * np.exp(-0.5 * (x / 1.1) ** 2) / 1.1 < Kde().pdf(x)]

    pinv = scipy.stats.sampling.NumericalInversePolynomial(Kde(), random_state=rng)
    peer, ours = n / seconds(lambda: pinv.rvs(n)), 2e8 / cost(f"{KDE} -n 2e8").wall
    show("UNU.RAN PINV, the demo's KDE", peer / 1e6, "M/s")
    show("automatic envelope, as text, over that", ours / peer, "x", least=2)
    normal = 5e7 / cost(f"{KDE} --proposal normal:0,1.1 -n 5e7").wall
    show(
        "normal proposal, over NumPy's rejection",
        normal / (len(reject()) / seconds(reject, 9)),
        "x",
        least=5,
    )
    np.savetxt("million.txt", rng.standard_t(5, 10**6))
    start = cost("rsample --kde million.txt -n 1").wall
    show("a KDE of a million points: set-up", start, "s", most=2)
    show(
        "  its draws a second, over the demo's",
        2e8 / (cost("rsample --kde million.txt -n 2e8").wall - start) / ours,
        "x",
    )
    cases = (
        line.split("\t") for line in (ROOT / "tests/data/densities.tsv").read_text().splitlines()
    )
    slowest = max(
        cost(f"rsample {flag} '{q}' --support {on} -n 1").wall for _, flag, q, on, _ in cases
    )
    show("slowest set-up of the hard densities", slowest, "s", most=0.2)


def learning():
    for n, most in (10, 5), (100, 100):
        shell(f"ctbn-sample --seed 1 -T {3.1e6 / n} {ring_file(n)} >events.{n}")
        shell(f"cmp <(ctbn-learn events.{n} | ctbn-dot) <(ctbn-dot {ring_file(n)})")
        ratio = cost(f"ctbn-learn events.{n}").wall / cost(f"ctbn-posterior events.{n}").wall
        show(f"learning ring {n} from 1e6 events, over reading them", ratio, "x", most=most)


def corners():
    """Every tool and mode, with no peer: see corners.txt."""
    os.environ["ROOT"] = str(ROOT)
    for line in (ROOT / "tests/bench/corners.txt").read_text().splitlines():
        name, _, command = line.rpartition(" :: ")
        if name:
            show(name, cost(command).wall, "s")
        elif command:
            shell(command)


def main():
    groups = {
        f.__name__: f for f in (sampling, exact, long_run, evidence, rsample, learning, corners)
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or groups:
            print(f"\n{name}")
            groups[name]()


if __name__ == "__main__":
    main()
