"""The groups that time inference from data: evidence, fits and learning."""

from pathlib import Path

import numpy as np
from checks import agree
from measure import cost, rows, shell, show, timed
from models import ROOT, ring_file
from test_draws import CAV_PRIOR, FIT, effective_size, interval
from test_fit import FITS, fit_command, model_text, msm
from yardstick import yardstick

# -2 log L of each fit, from msm 1.8.2.
DEVIANCES = {
    "looks": 3986.087077,
    "deaths": 3968.797881,
    "sex": 3954.777411,
    "misread": 3933.737902,
    "psor": 1114.899461,
    "fev": 51597.890871,
}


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
    show("ring 100 given 500 observations, 10,000 draws", costs[0], "s", most=10 * yardstick())
    errors = np.loadtxt("ring100.csv", delimiter=",", skiprows=1, usecols=4)
    show("  the greatest standard error", errors.max(), most=0.012)
    show("ring 1000 given 5,000, over that", costs[1] / costs[0], "x", most=12)
    epidemic()


def epidemic():
    """The reference is from a long Metropolis run on the times of infection and recovery."""
    data = ROOT / "tests/data"
    rates = "-v beta=0.5 -v gamma=0.5 -v seed=0.02"
    shell(f"awk {rates} -f {data}/sir.awk {data}/formulas/regular.edges >sir.ctbn")
    draw = f"ctbn-sample -j 1 -n 500 -T 5 --seed 1 --evidence {data}/sir-tests.csv sir.ctbn"
    cpu, table = timed(f"{draw} --totals -t 2,5 | ctbn-posterior")
    ours, theirs = (
        {(float(row["time"]), row["var"], row["state"]): float(row["probability"]) for row in law}
        for law in (rows(table), rows((data / "sir-posterior.csv").read_text()))
    )
    error = np.sqrt(np.mean([(ours[key] - theirs[key]) ** 2 for key in ours]))
    agree("SIR on 1,000 nodes, root mean square error", error, 0, 0.025)
    show("SIR on 1,000 nodes given 300 tests, 500 draws", cpu, "s", most=2 * yardstick())
    show("  its root mean square error", error, most=0.02)


def fit(command):
    """Our CPU seconds, and -2 log L."""
    cpu, model = timed(command)
    return cpu, -2 * float(model.partition("log-likelihood ")[2].split()[0])


def fitting():
    msm("data")
    for name in FITS:
        ours, deviance = fit(fit_command(name))
        agree(f"-2 log L of {name}", deviance, DEVIANCES[name], 0.01)
        theirs, found, *_ = msm(name)
        agree(f"msm against ours, -2 log L of {name}", found, deviance, 0.01)
        show(f"{name}, over msm ({theirs:.2f} s)", theirs / ours, "x", least=10 * (theirs > 1))
    # Each copy has a clock of its own, as equal records would be solved once.
    copies = (
        "NR == 1 { print; next } { id = $1; time = $2; for (i = 0; i < 161; i++) "
        '{ $1 = id 1000 + i; $2 = sprintf("%.15g", time * (1 + i / 1e9)); print } }'
    )
    shell(f"awk -F, -v OFS=, '{copies}' deaths.csv >many.csv")
    few, deviance = fit(fit_command("deaths"))
    many, total = fit(fit_command("deaths").replace("deaths.csv", "many.csv"))
    agree("-2 log L of each of 161 copies", total / 161, deviance, 0.001)
    show("cost of a subject, 100,142 over 622", many / few / 161, "x", most=1.5)
    snapshots()
    intervals()


def snapshots():
    """5,000 cells of a gene with 302 states, each seen once. The answer is from SciPy's expm."""
    data = f"{ROOT}/tests/data/fit/messengers"
    shell(f"ctbn-tidy --as panel --keep count {data}.csv >counted.csv")
    each = 'NR == 1 { print "id,time,M"; next } { for (i = 0; i < $4; i++) print ++id, $2, $3 }'
    shell(f"awk -F, -v OFS=, '{each}' {data}.csv | ctbn-tidy --as panel >cells.csv")
    for name, words in ("counted", "--weights count counted.csv"), ("one by one", "cells.csv"):
        cpu, deviance = fit(f"ctbn-fit -j1 --start zero --model {data}.ctbn {words}")
        agree(f"-2 log L of messengers, {name}", deviance, 2 * 19570.438, 0.002)
        show(f"messengers of 5,000 cells, {name}", cpu, "s", most=0.5 * yardstick())


def intervals():
    """The answers are from msm's normal draws, and from importance sampling."""
    Path("m.ctbn").write_text(model_text("cav"))
    draw = f"{FIT} --draws 1000 deaths.csv"
    drawing, draws = timed(draw)
    Path("normal.csv").write_text(draws)
    cpu, table = timed("ctbn-expm -j1 --each normal.csv -t 10 m.ctbn | ctbn-summary")
    for ours, known in zip(interval(table, state="4"), (0.511, 0.465, 0.558)):
        agree("dead by 10 years", ours, known, 0.01)
    show("cav, the fit and 1,000 normal draws", drawing, "s")
    show("  1,000 predictions at -t 10, and their summary", cpu, "s", most=0.03 * yardstick())
    Path("prior.ctbn").write_text(model_text("cav") + CAV_PRIOR)
    cpu, draws = timed(draw.replace("m.ctbn", "prior.ctbn"))
    rates = np.loadtxt(draws.splitlines(), delimiter=",", skiprows=1)[:, 1:]
    for level, known in (0.5, 0.0477), (0.025, 0.0134), (0.975, 0.0965):
        agree("the posterior of q24", np.quantile(rates[:, 4], level), known, 0.007)
    show("cav, 1,000 posterior draws", cpu, "s", most=4 * yardstick())
    show("  their effective number", effective_size(rates), least=800)


def learning():
    for n, most in (10, 5), (100, 100):
        shell(f"ctbn-sample --seed 1 -T {3.1e6 / n} {ring_file(n)} >events.{n}")
        shell(f"cmp <(ctbn-learn events.{n} | ctbn-dot) <(ctbn-dot {ring_file(n)})")
        ratio = cost(f"ctbn-learn events.{n}").cpu / cost(f"ctbn-posterior events.{n}").cpu
        show(f"learning ring {n} from 1e6 events, over reading them", ratio, "x", most=most)
