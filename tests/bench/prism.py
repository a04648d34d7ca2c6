"""Runs PRISM from the PATH, and reads its answers."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
from checks import Failure
from measure import cost
from models import ROOT

# With a smaller epsilon, its transient solver gives up.
TRANSIENT = "-tr 10 -epsilon 1e-9 -exporttr"
GAUSS_SEIDEL = "-gs -maxiters 100000 -epsilon 1e-10"
STATIONARY = f"{GAUSS_SEIDEL} -ss -exportss"

# Its own models of the systems in chains.py, and the states of each one's measure.
EXAMPLES = {
    "polling": ("poll14.prism", "s1=1 & !(s=1 & a=1)"),
    "kanban": ("kanban.prism -const t=4", "w1<t"),
    "cluster": ("cluster.prism -const N=128", '"premium"'),
}


def installed():
    return shutil.which("prism") is not None


def has_examples():
    return installed() and "PRISM_EXAMPLES" in os.environ


def run(arguments):
    """Its CPU seconds and its log. It exits with 0 after some errors, and logs them all."""
    command = f"prism {arguments}"
    cpu = cost(f"{command} >prism.log || echo Error: exit status $? >>prism.log").cpu
    log = Path("prism.log").read_text()
    if error := re.search(r"(?m)^\S*Error.*", log):
        raise Failure(f"{command}: {error[0]}")
    return cpu, log


def solve(model, question):
    """Its CPU seconds and the joint law. Each line is PROBABILITY or INDEX=PROBABILITY."""
    answer = Path("prism.txt")
    answer.write_text("")
    cpu, _ = run(f"{model} {question} {answer}")
    return cpu, np.array([float(line.rpartition("=")[2]) for line in answer.read_text().split()])


def check(arguments):
    """Its CPU seconds, and the results of its properties."""
    cpu, log = run(arguments)
    return cpu, [float(result) for result in re.findall(r"(?m)^Result: (\S+)", log)]


def long_run_measure(name):
    """Its CPU seconds and the result, on one of its examples."""
    model, states = EXAMPLES[name]
    folder = ROOT / os.environ["PRISM_EXAMPLES"] / "ctmcs" / name
    return check(f"{folder}/{model} -sparse {GAUSS_SEIDEL} -pf 'S=? [ {states} ]'")


def ring(n):
    lines = ["ctmc"]
    for i in range(n):
        near = f"(2*(x{(i - 1) % n}+x{(i + 1) % n})-2)"
        up, down = (f"1/(1+pow({np.e},{sign}{near}))" for sign in ("-", ""))
        lines += [f"module m{i}", f"x{i}: [0..1];", f"[] x{i}=0 -> {up}: (x{i}'=1);"]
        lines += [f"[] x{i}=1 -> {down}: (x{i}'=0);", "endmodule"]
    Path("ring.sm").write_text("\n".join(lines))
    return "ring.sm -sparse"
