"""Writes a pyAgrum CTBN as a model file.

From Python:

    from pyagrum_to_ctbn import model_text
    Path("weather.ctbn").write_text(model_text(ctbn), encoding="utf-8")

From the shell, given a script that makes the network; if it makes several, name the variable:

    python pyagrum_to_ctbn.py make_weather.py [VARIABLE] >weather.ctbn
"""

import contextlib
import itertools
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path

from pyagrum.ctbn import CTBN


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def cim_lines(ctbn: CTBN, name: str) -> Iterator[str]:
    parents = sorted(ctbn.parentNames(name))
    labels = ctbn.labels(name)
    for states in itertools.product(*(ctbn.labels(parent) for parent in parents)):
        given = dict(zip(parents, states))
        terms = " ".join(f"{quoted(parent)}={quoted(state)}" for parent, state in given.items())
        yield f"cim {quoted(name)}" + (f" | {terms}" if terms else "")
        # By position: pyAgrum would read a label such as "1" as a position.
        positions = {parent: ctbn.labels(parent).index(state) for parent, state in given.items()}
        for i, j in itertools.permutations(range(len(labels)), 2):
            rate = float(ctbn.CIM(name)[{**positions, f"{name}#i": i, f"{name}#j": j}])
            if rate != 0:
                yield f"  {quoted(labels[i])} -> {quoted(labels[j])} {rate!r}"


def model_text(ctbn: CTBN) -> str:
    """The model, with the uniform start that pyAgrum assumes."""
    names = [ctbn.name(node) for node in sorted(ctbn.nodes())]
    lines = ["variable " + " ".join(map(quoted, (name, *ctbn.labels(name)))) for name in names]
    for name in names:
        lines.extend(cim_lines(ctbn, name))
    return "\n".join(lines) + "\n"


def run_script(path: str) -> tuple[dict[str, object], list[CTBN]]:
    """Runs it as Python would. Returns its globals, and the networks that it made anywhere."""
    made: list[CTBN] = []
    construct = CTBN.__init__

    def record(network: CTBN) -> None:
        construct(network)
        made.append(network)

    CTBN.__init__ = record
    sys.argv = [path]
    sys.path.insert(0, str(Path(path).resolve().parent))
    scope = {}
    try:
        with contextlib.redirect_stdout(sys.stderr):
            scope = runpy.run_path(path, run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise
    return scope, made


def main(arguments: list[str]) -> None:
    if len(arguments) not in (1, 2):
        sys.exit("usage: pyagrum_to_ctbn.py SCRIPT.py [VARIABLE]")
    scope, made = run_script(arguments[0])
    if arguments[1:]:
        found = [scope.get(arguments[1])]
    else:
        found = [network for network in made if any(network is v for v in scope.values())] or made
    if len(found) != 1 or not isinstance(found[0], CTBN):
        sys.exit(f"{arguments[0]}: name the one global variable that holds the CTBN")
    sys.stdout.buffer.write(model_text(found[0]).encode())


if __name__ == "__main__":
    main(sys.argv[1:])
