"""The groups that time ctbn-expm without evidence."""

import itertools
import subprocess
from pathlib import Path

import chains
import numpy as np
import prism
import scipy.io
import scipy.sparse.linalg
from checks import agree, same_law
from measure import cost, count, megabytes, output, shell, show, timed, timed_call
from models import (
    DRUG,
    ROOT,
    STIFF,
    ring_file,
    ring_limit,
    ring_marginals,
    sample_ring,
    sis_file,
    solve_ring,
)
from networks import column, random_network, ring
from pyagrum.ctbn import SimpleInference
from yardstick import not_run, yardstick


def random_file(name, sizes, decades=0):
    Path(name).write_text(random_network(np.random.default_rng(1), sizes, decades).text())
    return name


def per_nonzero(model):
    command = f"ctbn-expm -t 10 {model}"
    size = subprocess.getoutput(f"ctbn-amalgamate {model} | grep -m 1 -v %").split()[2]
    return cost(command).cpu / count(command, "products") / float(size)


def piped(model, options=""):
    return f"ctbn-amalgamate {model} | ctbn-expm -j 1 {options}"


def ring_8():
    def in_pyagrum():
        inference = SimpleInference(ring(8).pyagrum())
        inference.makeInference()
        return inference

    ours, marginals = solve_ring(piped(ring_file(8)), 8, 5000)
    theirs, inference = timed_call(in_pyagrum)
    found = np.concatenate([inference.posterior(f"X{v}")[:] for v in range(8)])
    agree("pyAgrum against ours, ring 8", found, marginals, 1e-9)
    show("ring 8 through the pipe, over pyAgrum", theirs / ours, "x", least=100)


def ring_20():
    net, model = ring(20), ring_file(20)
    ours, marginals = solve_ring(f"ctbn-expm -j 1 -t 10 {model}", 20, 10)
    through, _ = solve_ring(piped(model, "-t 10"), 20, 10)
    show("ring 20 at t=10", ours, "s", most=0.4 * yardstick())
    show("  its memory", megabytes(f"ctbn-expm -t 10 {model}"), "MB", most=100)
    if prism.installed():
        peer, (theirs, law) = "PRISM", prism.solve(prism.ring(20), prism.TRANSIENT)
        # Its last variable varies fastest, which only mirrors the ring.
        agree("PRISM against ours, ring 20 at t=10", net.marginals(law), marginals, 1e-8)
    else:
        peer, theirs = not_run("PRISM", 10.6)
    show(f"  over {peer}", theirs / ours, "x", least=20)
    show(f"  through the pipe, over {peer}", theirs / through, "x", least=4)
    loosely = cost(f"ctbn-expm -j 1 -t 10 --tolerance 1e-4 {model}").cpu
    show("  with a tolerance of 1e-4, over that of 1e-10", loosely / ours, "x", most=0.9)
    theirs, law = timed_call(
        lambda: scipy.sparse.linalg.expm_multiply(10 * net.generator().T.tocsr(), net.start()), 1
    )
    agree("SciPy against ours, ring 20 at t=10", net.marginals(law), marginals, 1e-9)
    show("  over SciPy", theirs / ours, "x", least=20)
    show("ring 20 at t=5000", solve_ring(f"ctbn-expm -j 1 {model}", 20, 5000)[0], "s")


def exact():
    ring_8()
    ring_20()
    mixing = random_file("mixing.ctbn", [3, 4, 5, 5, 4, 5, 2, 5, 5])
    show("300,000 states at inf through the pipe", cost(piped(mixing, "-t inf")).cpu, "s")
    ours, table = timed(piped(STIFF, "--tolerance 1e-7 -t 1,100,5000"))
    right = column(STIFF.with_suffix(".csv").read_text(), "probability")
    agree("stiff14", column(table, "probability"), right, 1e-7)
    show("stiff14 at t=1,100,5000 through the pipe", ours, "s")
    memory = megabytes(f"ctbn-expm -t 1 {ring_file(24)} >ring24.csv")
    found = column(Path("ring24.csv").read_text(), "probability")
    agree("ring 24 at t=1", found, ring_marginals(24, 1), 1e-10)
    show("ring 24 at t=1, memory", memory, "MB", most=1000)
    mixed = random_file("mixed.ctbn", [3, 4, 5, 3, 4, 5, 3, 4, 5, 5])
    ratio = per_nonzero(mixed) / per_nonzero(ring_file(20))
    show("time per non-zero, 3 to 5 states over ring 20", ratio, "x", most=2)
    Path("many.mk").write_text(
        f"all: $(shell seq -f %g.run 1000)\n%.run:\n\t@ctbn-expm -t $* {DRUG}\n"
    )
    serial, parallel = (cost(f"MAKEFLAGS= make -j{jobs} -f many.mk").wall for jobs in (1, 4))
    show("1,000 small runs, make -j4 over make -j1", parallel / serial, "x", most=1)


def limit(name, rates):
    """Our CPU seconds for the stationary law of a matrix, and that law."""
    scipy.io.mmwrite(f"{name}.mtx", rates, symmetry="general")
    cpu, table = timed(f"ctbn-expm -t inf {name}.mtx")
    return cpu, column(table, "probability")


def ring_20_in_the_long_run():
    command = f"ctbn-expm -t inf -j 1 {ring_file(20)}"
    ours, _ = solve_ring(command, 20, np.inf)
    # Symmetry alone gives the marginals, so the joint laws are compared.
    joint = column(output(f"{command} --joint | cut -d, -f22"), "probability")
    same_law("ring 20 at inf", joint, ring_limit(20), 1e-9)
    if prism.installed():
        peer, (theirs, law) = "PRISM", prism.solve(prism.ring(20), prism.STATIONARY)
        same_law("PRISM against ours, ring 20 at inf", law, joint, 1e-7)
    else:
        peer, theirs = not_run("PRISM", 9.46)
    show(f"ring 20 at inf, over {peer}", theirs / ours, "x", least=2)


def standard_chain(system, there):
    name, (rates, measured, right) = system.__name__, chains.build(system)
    ours, law = limit(name, rates)
    agree(name, law[measured].sum(), right, 1e-10)
    if prism.has_examples():
        peer, (theirs, found) = "PRISM", prism.long_run_measure(name)
        agree(f"PRISM against ours, {name}", found, law[measured].sum(), 1e-8)
    else:
        peer, theirs = not_run("PRISM", there)
    show(f"{name} at inf, over {peer}", theirs / ours, "x", least=2)
    order = np.random.default_rng(1).permutation(len(measured))
    shuffled, law = limit(f"{name}-shuffled", rates[order][:, order])
    agree(f"{name}, shuffled", law[measured[order]].sum(), right, 1e-10)
    show("  its time with the states shuffled, over that in order", shuffled / ours, "x", most=3)


def tandem():
    rates, _, _ = chains.build(chains.tandem)
    ours, law = limit("tandem", rates)
    balance = (rates - scipy.sparse.diags_array(rates.sum(axis=1))).T.tocsc()
    inflow = -balance[1:, [0]].toarray()
    theirs, rest = timed_call(lambda: scipy.sparse.linalg.spsolve(balance[1:, 1:], inflow))
    same_law("SciPy against ours, tandem", np.r_[1, rest] / (1 + rest.sum()), law, 1e-9)
    show("two queues of 500 in tandem, over SciPy's spsolve", theirs / ours, "x", least=2)


def long_run():
    ring_20_in_the_long_run()
    for system, there in (chains.polling, 1.24), (chains.kanban, 5.55), (chains.cluster, 4.43):
        standard_chain(system, there)
    tandem()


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


def fault_tree():
    shell(f"awk -v n=10 -f {ROOT}/tests/fault-tree.awk >tree.ctbn")
    ours, table = timed("ctbn-expm -j 1 -t 10 --event top --first-passage tree.ctbn")
    # The sum over the supplies in tests/parts.bats.
    agree("fault tree of 100 events", column(table, "probability")[1], 1.0998175834e-5, 1e-14)
    show("fault tree of 100 events, first passage", ours, "s", most=0.03 * yardstick())


def copies_of_tree(gate, copies, module):
    """Imports and solves a gate over copies of a module, in whose names # stands for the copy."""
    tops = " ".join(f"M{i}" for i in range(copies))
    modules = "".join(module.replace("#", str(i)) for i in range(copies))
    Path(f"{gate}.dft").write_text(f"toplevel T; T {gate} {tops};\n{modules}")
    ours, table = timed(f"ctbn-import {gate}.dft | ctbn-expm -j 1 -t 1 --event top")
    return ours, column(table, "probability")[1]


def dynamic_trees():
    """Trees of the shapes of QComp's hecs and sf, with the chance that one module fails."""
    rates = {"A B S": 1e-4, "C D E F G W": 6e-5, "U V": 1e-6, "H": 5e-5}
    computer = "M# or P# N# BUS# H# W#; P# and PA# PB#; PA# wsp A# S#; PB# wsp B# S#;"
    computer += "N# 3of5 C# D# E# F# G#; BUS# and U# V#;"
    computer += "".join(f"{e}# lambda={rates[k]} dorm=0;\n" for k in rates for e in k.split())
    ours, chance = copies_of_tree("and", 8, computer)
    agree("eight computers", chance, 1.09993954e-4**8, 1e-6 * chance)
    show("dynamic fault tree of eight computers", ours, "s", most=0.1 * yardstick())
    rates = {"A B C D E G H": 0.2, "F": 0.25, "K": 0.3}
    sensor = "M# or N# AG# FH# K#; N# and AB# BC# CD# DE#;"
    sensor += "".join(f"{a}{b}# pand {a}# {b}#;" for a, b in ["AB", "BC", "CD", "DE", "AG", "FH"])
    sensor += "".join(f"{e}# lambda={rates[k]};\n" for k in rates for e in k.split())
    ours, chance = copies_of_tree("or", 9, sensor)
    agree("nine filters", chance, 1 - (1 - 0.2860835554) ** 9, 1e-9)
    show("dynamic fault tree of nine filters", ours, "s", most=0.1 * yardstick())


def formulas():
    fault_tree()
    dynamic_trees()
    shell(f"awk -v n=40 -f {ROOT}/tests/data/formulas/crews.awk >crews.ctbn")
    ours, table = timed("ctbn-expm --event 'failed >= 4' --first-passage --dwell -t inf crews.ctbn")
    mean = column(table, "duration")[0]
    agree("mean time to 4 failures", mean, 3289046.501, 1e-6 * mean)
    theirs, found = timed_call(crews_in_scipy, 1)
    agree("SciPy against ours, mean time to 4 failures", found, mean, 1e-6 * mean)
    show("mean time to 4 failures of 40, over a SciPy script", theirs / ours, "x", least=10)

    shell(f"awk -v n=20 -f {ROOT}/share/awk/ring.awk >formulas20.ctbn")
    models = "formulas20.ctbn", ring_file(20)
    written, tables = (solve_ring(f"ctbn-expm -t 10 {model}", 20, 10)[0] for model in models)
    show("solving ring 20, time with formulas over tables", written / tables, "x", most=1.1)
    written, tables = (cost(sample_ring(model, 20, 1, 3000000)[0]).cpu for model in models)
    show("sampling ring 20, time with formulas over tables", written / tables, "x", most=1.1)

    ends = np.random.default_rng(1).integers(1, 100001, (500000, 2))
    np.savetxt("random.edges", ends[ends[:, 0] != ends[:, 1]], "%d", ",")
    ours = cost(f"ctbn-dot {sis_file('random', 'random.edges')}").cpu
    show(
        "ctbn-dot on 500,000 edges, over ring 100,000 in tables",
        ours / cost(f"ctbn-dot {ring_file(100000)}").cpu,
        "x",
        most=1.5,
    )
