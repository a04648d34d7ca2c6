"""Times the toolkit beside its peers in one run, and prints each ratio with its target.

    bench.py [sampling] [networks] [exact] [formulas] [long_run]
             [evidence] [fitting] [rsample] [learning] [corners]

Ours are whole commands, start-up included: the median of three runs, or one run if it is long.
Peers in Python are calls inside this process, after their imports. All times are CPU seconds.
"""

import functools
import itertools
import os
import re
import resource
import shutil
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
from test_fit import FITS, fit_command, msm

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
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return statistics.median(times)


def show(what, value, unit="", least=None, most=None):
    target = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    missed = (least and value < least) or (most and value > most)
    print(f"{what:<62}{value:>9.4g} {unit:<6}{target}{'  MISSED' if missed else ''}", flush=True)


@functools.cache
def ring_file(n):
    shell(f"awk -v n={n} -f {ROOT}/tests/data/ring-tables.awk >ring{n}.ctbn")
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
    piped = cost(f"{whole} | ctbn-posterior").cpu / count(whole, "events")
    show("ring 10 into ctbn-posterior, per CPU second", peer / piped, "x")
    show(
        "cost of an event, ring 1000 over ring 10",
        per_event(f"-T 1e5 {ring_file(1000)}") / ours,
        "x",
        most=1.5,
    )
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
    return cost(command).cpu / count(command, "products") / float(size)


def exact():
    def piped(model, options=""):
        return cost(f"ctbn-amalgamate {model} | ctbn-expm -j 1 {options}").cpu

    small = seconds(lambda: SimpleInference(ring(8).pyagrum()).makeInference())
    show("ring 8 through the pipe, over pyAgrum", small / piped(ring_file(8)), "x", least=100)
    model = ring_file(20)
    ours, through = cost(f"ctbn-expm -j 1 -t 10 {model}").cpu, piped(model, "-t 10")
    peer = scaled(10.6)
    if shutil.which("prism"):
        peer = cost(f"prism {prism_ring(20)} -tr 10 -epsilon 1e-10 -exporttr /dev/null").cpu
    show("ring 20 at t=10", ours, "s")
    show("  its memory", megabytes(f"ctbn-expm -t 10 {model}"), "MB", most=100)
    show("  over SciPy", scipy_ring(20, 1) / ours, "x", least=20)
    show("  over PRISM", peer / ours, "x", least=2)
    show("  through the pipe, over PRISM", peer / through, "x", least=2)
    show("ring 20 at t=5000", cost(f"ctbn-expm -j 1 {model}").cpu, "s")
    mixing = random_file("mixing.ctbn", [3, 4, 5, 5, 4, 5, 2, 5, 5])
    show("300,000 states at inf through the pipe", piped(mixing, "-t inf"), "s")
    show(
        "stiff14 at t=1,100,5000 through the pipe",
        piped(STIFF, "--tolerance 1e-7 -t 1,100,5000"),
        "s",
    )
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


def scaled(seconds_there):
    """A peer that is not run has CPU seconds from a machine where ring 20 at t=10 took us 1.45."""
    return seconds_there * cost(f"ctbn-expm -j 1 -t 10 {ring_file(20)}").cpu / 1.45


def prism(files, seconds_there):
    """Its CPU seconds for the stationary law."""
    if not shutil.which("prism"):
        return scaled(seconds_there)
    return cost(f"prism {files} -ss -gs -maxiters 100000 -epsilon 1e-10 -exportss /dev/null").cpu


def prism_ring(n):
    lines = ["ctmc"]
    for i in range(n):
        near = f"(2*(x{(i - 1) % n}+x{(i + 1) % n})-2)"
        up, down = (f"1/(1+pow({np.e},{sign}{near}))" for sign in ("-", ""))
        lines += [f"module m{i}", f"x{i}: [0..1];", f"[] x{i}=0 -> {up}: (x{i}'=1);"]
        lines += [f"[] x{i}=1 -> {down}: (x{i}'=0);", "endmodule"]
    Path("ring.sm").write_text("\n".join(lines))
    return "ring.sm -sparse"


def prism_chain(name, rates):
    moves = rates.tocoo()
    rows = (f"{i} {j} {rate:.17g}\n" for i, j, rate in zip(moves.row, moves.col, moves.data))
    Path(f"{name}.tra").write_text(f"{rates.shape[0]} {moves.nnz}\n" + "".join(rows))
    return f"-importtrans {name}.tra -ctmc -explicit -javamaxmem 4g"


def long_run():
    if not shutil.which("prism"):
        print("PRISM is not on the PATH: the times of version 4.9 are scaled from another machine")
    ours = cost(f"ctbn-expm -t inf -j 1 {ring_file(20)}").cpu
    show("ring 20 at inf, over PRISM", prism(prism_ring(20), 9.46) / ours, "x", least=2)
    for system, there in (chains.polling, 1.24), (chains.kanban, 5.55), (chains.cluster, 4.43):
        name, (rates, measured, right) = system.__name__, chains.build(system)
        order = np.random.default_rng(1).permutation(len(measured))
        scipy.io.mmwrite(f"{name}.mtx", rates, symmetry="general")
        scipy.io.mmwrite(f"{name}-shuffled.mtx", rates[order][:, order], symmetry="general")
        assert abs(limit_of(f"{name}.mtx")[measured].sum() - right) < 1e-10
        assert abs(limit_of(f"{name}-shuffled.mtx")[measured[order]].sum() - right) < 1e-10
        ours = cost(f"ctbn-expm -t inf {name}.mtx").cpu
        show(
            f"{name} at inf, over PRISM",
            min(prism(prism_chain(name, rates), there), scaled(there)) / ours,
            "x",
            least=2,
        )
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


def maboss(bnd, cfg, outputs, settings, seconds_there):
    """Its CPU seconds, with the smallest build that holds the network."""
    nodes = re.findall(rb"(?im)^\s*node\s+(\w+)", bnd.read_bytes())
    builds = ["MaBoSS"] * (len(nodes) <= 64) + [
        f"MaBoSS_{n}n" for n in (128, 256, 512) if n >= len(nodes)
    ]
    found = next(filter(shutil.which, builds), None)
    if not found:
        print(f"{builds[0]} is not on the PATH: the time of 2.6.6 is scaled from another machine")
        return scaled(seconds_there)
    lines = [
        f"{node}.is_internal = {int(node not in outputs)};" for node in map(bytes.decode, nodes)
    ]
    quiet = "thread_count = 1; use_physrandgen = 0; statdist_traj_count = 0; display_traj = 0;"
    Path("job.cfg").write_text("\n".join([*lines, quiet, settings]))
    return cost(f"{found} -c {cfg} -c job.cfg -o maboss {bnd}").cpu


def boolean_networks(folder):
    for name, runs, end, step, outputs, there, least in (
        ("cellfate", 200000, 50, 0.5, "NonACD Apoptosis Survival", 3.57, 4),
        (
            "metastasis",
            200000,
            100,
            0.5,
            "Metastasis Migration Invasion Apoptosis CellCycleArrest",
            11.8,
            10,
        ),
        ("prostate", 10000, 50, 0.1, "Apoptosis Metastasis Proliferation", 10.3, 20),
    ):
        bnd, cfg = folder / f"{name}.bnd", folder / f"{name}.cfg"
        settings = f"sample_count = {runs}; max_time = {end}; time_tick = {step};"
        question = f"-t 0:{end}:{step} --joint --var " + " --var ".join(outputs.split())
        job = (
            f"ctbn-import {bnd} {cfg} | ctbn-sample -n {runs} --totals {question} | ctbn-posterior"
        )
        peer = maboss(bnd, cfg, outputs.split(), settings, there)
        show(f"{name}, over MaBoSS", peer / cost(job).cpu, "x", least=least)


def sis_file(name, edges):
    shell(f"awk -f {ROOT}/share/awk/sis.awk {edges} >{name}.ctbn")
    return f"{name}.ctbn"


def graph_with_hubs(n):
    """By preferential attachment, with two edges from each new node."""
    rng, ends = np.random.default_rng(1), [1, 2]
    for v, draws in enumerate(rng.random((n - 2, 2)), 3):
        for u in {ends[int(draw * len(ends))] for draw in draws}:
            ends += [u, v]
    np.savetxt(f"hubs{n}.edges", np.reshape(ends, (-1, 2)), "%d", ",")
    return sis_file(f"hubs{n}", f"hubs{n}.edges")


def networks():
    if "NETWORKS" in os.environ:
        boolean_networks(ROOT / os.environ["NETWORKS"])
    else:
        print("set NETWORKS to a folder with MaBoSS's cellfate, metastasis and prostate")
    print("dynSIS and rebop are not run: their times are scaled from another machine")
    for name, there, least in ("regular", 0.68, 3), ("hubs", 2.66, 10):
        model = sis_file(name, ROOT / f"tests/data/formulas/{name}.edges")
        job = f"ctbn-sample -n 100 --totals -t 0:100:1 --mean infected {model} | ctbn-posterior"
        show(f"SIS on {name}.edges, over dynSIS", scaled(there) / cost(job).cpu, "x", least=least)
    job = f"ctbn-sample -n 100000 --totals -t 0:50:1 {ring_file(10)} | ctbn-posterior"
    show("ring 10 on a grid, over rebop", scaled(1.57) / cost(job).cpu, "x", least=4)

    job = f"ctbn-sample --seed 1 --totals --mean infected {graph_with_hubs(10**6)}"
    start = cost(f"{job} -t 0").cpu
    show("SIS on a million nodes with hubs: reading it", start, "s")
    show("  its memory", megabytes(f"{job} -t 0"), "MB")
    for what, run in ("above", "-t 0:100:1"), ("below", "-n 19 -t 0:1000:10 -D beta=0.005"):
        each = (cost(f"{job} -j 1 {run}").cpu - start) / count(f"{job} {run}", "events")
        show(f"  an event {what} the threshold", 1e9 * each, "ns")

    def each_event(n, horizon):
        shell(f"ctbn-random -n {n} --states 2:4 --rates 0.001:1000 --seed 1 >wide{n}.ctbn")
        job = f"ctbn-sample --seed 1 wide{n}.ctbn"
        return (cost(f"{job} -T {horizon}").cpu - cost(f"{job} -T 0").cpu) / count(
            f"{job} -T {horizon}", "events"
        )

    ratio = each_event(100000, 5.5) / each_event(100, 9300)
    show("an event with rates over 6 decades, 100,000 variables over 100", ratio, "x", most=3)


def crews_in_scipy(n=40):
    """The mean time to four failures, as a script would find it."""
    states = [s for k in range(4) for s in itertools.combinations(range(1, n + 1), k)]
    index = {frozenset(s): i for i, s in enumerate(states)}
    entries = []
    for down, i in index.items():
        for c in range(1, n + 1):
            rate = (
                0.1 * min(1, 2 / len(down))
                if c in down
                else 1e-4 * (1 + c / n) * n / (n - len(down))
            )
            entries.append((rate, i, i))
            if down ^ {c} in index:
                entries.append((-rate, i, index[down ^ {c}]))
    rate, row, column = zip(*entries)
    return scipy.sparse.linalg.spsolve(
        scipy.sparse.csc_array((rate, (row, column))), np.ones(len(states))
    )[0]


def formulas():
    shell(f"awk -v n=40 -f {ROOT}/tests/data/formulas/crews.awk >crews.ctbn")
    ours = cost("ctbn-expm --event 'failed >= 4' --first-passage --dwell -t inf crews.ctbn").cpu
    show(
        "mean time to 4 failures of 40, over a SciPy script",
        seconds(crews_in_scipy, 1) / ours,
        "x",
        least=10,
    )
    shell(f"awk -v n=20 -f {ROOT}/share/awk/ring.awk >formulas20.ctbn")
    for what, tool in ("solving", "ctbn-expm -t 10"), ("sampling", "ctbn-sample --seed 1 -T 3e6"):
        ratio = cost(f"{tool} formulas20.ctbn").cpu / cost(f"{tool} {ring_file(20)}").cpu
        show(f"{what} ring 20, time with formulas over tables", ratio, "x", most=1.1)
    ends = np.random.default_rng(1).integers(1, 100001, (500000, 2))
    np.savetxt("random.edges", ends[ends[:, 0] != ends[:, 1]], "%d", ",")
    ours = cost(f"ctbn-dot {sis_file('random', 'random.edges')}").cpu
    show(
        "ctbn-dot on 500,000 edges, over ring 100,000 in tables",
        ours / cost(f"ctbn-dot {ring_file(100000)}").cpu,
        "x",
        most=1.5,
    )


def evidence():
    def write(name, n):
        rows = (f"{i / 2},X{i % n},{'+1' if i % 3 else '-1'}\n" for i in range(1, 21))
        Path(name).write_text("time,var,state\n" + "".join(rows))

    write("e18.csv", 18)
    smoothed = cost(f"ctbn-expm -t 5.2 --evidence e18.csv {ring_file(18)}").cpu
    show(
        "smoothing ring 18 over the same span without evidence",
        smoothed / cost(f"ctbn-expm -t 10 {ring_file(18)}").cpu,
        "x",
        most=4,
    )
    averaged = cost(f"ctbn-expm --average -t 10 --evidence e18.csv {ring_file(18)}").cpu
    curve = cost(f"ctbn-expm -t 0:10:0.5 --evidence e18.csv {ring_file(18)}").cpu
    show("the average over the span, over that smoothing", averaged / smoothed, "x")
    show("  over smoothing at 21 times", averaged / curve, "x", most=4)
    costs = []
    for n in 100, 1000:
        look = f"awk -v count={5 * n} -v horizon=10 -v seed=1 -f {ROOT}/tests/glimpses.awk"
        shell(f"ctbn-sample -T 10 --seed 1 {ring_file(n)} | {look} >seen.csv")
        draw = f"ctbn-sample -n 10000 -T 10 --seed 2 --evidence seen.csv {ring_file(n)}"
        costs.append(cost(f"{draw} | ctbn-posterior -t 0:10:0.5 >ring{n}.csv").cpu)
    show("ring 100 given 500 observations, 10,000 draws", costs[0], "s", most=10 * scaled(1.45))
    errors = np.loadtxt("ring100.csv", delimiter=",", skiprows=1, usecols=4)
    show("  the greatest standard error", errors.max(), most=0.012)
    show("ring 1000 given 5,000, over that", costs[1] / costs[0], "x", most=12)


def fitting():
    msm("data")
    for name in FITS:
        peer = msm(name)[0]
        show(
            f"{name}, over msm ({peer:.2f} s)",
            peer / cost(fit_command(name)).cpu,
            "x",
            least=10 * (peer > 1),
        )
    copies = (
        "NR == 1 { print; next } { id = $1; for (i = 0; i < 161; i++) { $1 = id 1000 + i; print } }"
    )
    shell(f"awk -F, -v OFS=, '{copies}' deaths.csv >many.csv")
    many, few = (
        cost(fit_command("deaths").replace("deaths.csv", "many.csv")),
        cost(fit_command("deaths")),
    )
    show("cost of a subject, 100,142 over 622", many.cpu / few.cpu / 161, "x", most=1.5)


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
    peer, ours = n / seconds(lambda: pinv.rvs(n)), 2e8 / cost(f"{KDE} -j1 -n 2e8").cpu
    show("UNU.RAN PINV, the demo's KDE, into memory", peer / 1e6, "M/s")
    show("automatic envelope, as text, over that", ours / peer, "x", least=2)
    normal = 5e7 / cost(f"{KDE} --proposal normal:0,1.1 -n 5e7").cpu
    show(
        "normal proposal, over NumPy's rejection",
        normal / (len(reject()) / seconds(reject, 9)),
        "x",
        least=5,
    )
    np.savetxt("million.txt", rng.standard_t(5, 10**6))
    show("a KDE of a million points: set-up", cost("rsample --kde million.txt -n 1").cpu, "s")
    cases = (
        line.split("\t") for line in (ROOT / "tests/data/densities.tsv").read_text().splitlines()
    )
    slowest = max(
        cost(f"rsample {flag} '{q}' --support {on} -n 1").cpu for _, flag, q, on, _ in cases
    )
    show("slowest set-up of the hard densities", slowest, "s", most=0.2)
    posteriors(rng)


def posteriors(rng):
    path = DEMO.with_name("bioassay.csv")
    dose, animals, deaths = np.loadtxt(path, delimiter=",", skiprows=1).T[:, :, None]

    def height(a, b):
        logit = a + b * dose
        return (deaths * logit - animals * np.log1p(np.exp(logit))).sum(axis=0)

    def reject(n=10**4):
        a, b = rng.uniform(-5, 10, n), rng.uniform(-10, 60, n)
        return np.count_nonzero(rng.random(n) < np.exp(height(a, b) - height(0.8466, 7.7488)))

    peer = seconds(lambda: [reject() for _ in range(200)]) / sum(reject() for _ in range(200))
    logit = "'deaths*(a+b*dose)-animals*softplus(a+b*dose)' --support a=-5:10 --support b=-10:60"
    ours = cost(f"rsample --data {path} --log-likelihood {logit} -n 1e6").cpu
    show("the bioassay, a million draws", ours, "s", most=scaled(1.45) / 2)
    show("  over NumPy's rejection from the box", peer * 1e6 / ours, "x", least=5)
    np.savetxt("cauchy.txt", rng.standard_cauchy(1000))
    cauchy = cost("rsample --data cauchy.txt --log-likelihood '-log(1+(y-x)^2)'").cpu
    show("a Cauchy location from 1,000 points, 1,000 draws", cauchy, "s", most=scaled(1.45) / 2)
    x = rng.normal(2, 1, 1000)
    np.savetxt("line.txt", np.c_[x, rng.normal(1 + 2 * x, 1.5)], header="x y", comments="")
    line = "'-log(s)-(y-a-b*x)^2/(2*s^2)' --support a=-9:9 --support b=-9:9 --support s=0:9"
    line = cost(f"rsample --data line.txt --log-likelihood {line} -n 1e4").cpu
    show("a line and its noise from 1,000 rows, 10,000 draws", line, "s")


def learning():
    for n, most in (10, 5), (100, 100):
        shell(f"ctbn-sample --seed 1 -T {3.1e6 / n} {ring_file(n)} >events.{n}")
        shell(f"cmp <(ctbn-learn events.{n} | ctbn-dot) <(ctbn-dot {ring_file(n)})")
        ratio = cost(f"ctbn-learn events.{n}").cpu / cost(f"ctbn-posterior events.{n}").cpu
        show(f"learning ring {n} from 1e6 events, over reading them", ratio, "x", most=most)


def corners():
    """Every tool and mode, with no peer: see corners.txt."""
    os.environ["ROOT"] = str(ROOT)
    for line in (ROOT / "tests/bench/corners.txt").read_text().splitlines():
        name, _, command = line.rpartition(" :: ")
        if name:
            show(name, cost(command).cpu, "s")
        elif command:
            shell(command)


def main():
    groups = {
        f.__name__: f
        for f in (
            sampling,
            networks,
            exact,
            formulas,
            long_run,
            evidence,
            fitting,
            rsample,
            learning,
            corners,
        )
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or groups:
            print(f"\n{name}")
            groups[name]()


if __name__ == "__main__":
    main()
