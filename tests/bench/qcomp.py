"""The group that times two chains of the QComp set. PRISM exports them, so it is needed."""

import os
from pathlib import Path

import prism
from checks import agree
from measure import shell, show, timed
from models import ROOT

# Substrate, enzyme and product of each step in the cascade of Huang and Ferrell (1996).
STEPS = [
    ("kkk", "e1", "kkkp"),
    ("kkkp", "e2", "kkk"),
    ("kk", "kkkp", "kkp"),
    ("kkp", "kkase", "kk"),
    ("kkp", "kkkp", "kkpp"),
    ("kkpp", "kkase", "kkp"),
    ("k", "kkpp", "kp"),
    ("kp", "kase", "k"),
    ("kp", "kkpp", "kpp"),
    ("kpp", "kase", "kp"),
]


def mapk(n):
    """With n = 4 it has the 99,535 states and 910,872 moves of QComp's."""
    start = {"kkk": n, "kk": n, "k": n, "e1": 1, "e2": 1, "kkase": 1, "kase": 1}
    species = dict.fromkeys(x for i, step in enumerate(STEPS) for x in (*step, f"c{i}"))
    lines = [f"{x}: [0..{n}] init {start.get(x, 0)};" for x in species]
    for i, (s, e, p) in enumerate(STEPS):
        c = f"c{i}"
        bind = f"({s}'={s}-1) & ({e}'={e}-1) & ({c}'={c}+1)"
        lines.append(f"[] {s}>0 & {e}>0 & {c}<{n} -> {s}*{e}/{n}: {bind};")
        for x in s, p:
            part = f"({x}'={x}+1) & ({e}'={e}+1) & ({c}'={c}-1)"
            lines.append(f"[] {c}>0 & {x}<{n} & {e}<{n} -> 150*{c}: {part};")
    Path("mapk.sm").write_text("\n".join(["ctmc", "module m", *lines, "endmodule"]))
    return "mapk.sm"


def compare(name, model, states, ours, theirs, least):
    """`model` is PRISM's file with its options. Our time includes reading the matrix."""
    path, _, options = model.partition(" ")
    Path("chain.sm").write_text(f'{Path(path).read_text()}\nlabel "goal" = {states};\n')
    shell(f"prism chain.sm {options} -exportmodel chain.tra,lab")
    shell("ctbn-import chain.tra chain.lab >chain.mtx")
    cpu, table = timed(f"ctbn-expm -j 1 --event goal {ours} chain.mtx")
    peer, found = prism.check(f"chain.sm {options} {theirs}")
    agree(f"PRISM against ours, {name}", found, float(table.rpartition(",")[2]), 1e-5)
    show(name, cpu, "s")
    show("  over PRISM", peer / cpu, "x", least=least)


def qcomp():
    if not prism.has_examples():
        print("NOT RUN: it needs prism on the PATH, and PRISM_EXAMPLES")
        return
    passage = "-sparse -pf 'P=? [ F<=30 \"goal\" ]'"
    compare("mapk, first passage by 30", mapk(4), "kpp=4", "-t 30 --first-passage", passage, 10)
    tandem = ROOT / os.environ["PRISM_EXAMPLES"] / "ctmcs/tandem/tandem.prism"
    limit = "-sparse -bgs -maxiters 100000 -pf 'S=? [ \"goal\" ]'"
    compare("tandem 511 at inf", f"{tandem} -const c=511", "sm=0", "-t inf", limit, 2)
