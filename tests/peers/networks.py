"""Networks held in Python, with their generators built here and not by the toolkit."""

import csv
import io
import itertools
import math
import subprocess
from dataclasses import dataclass

import numpy as np
import pyagrum
import scipy.sparse
from pyagrum.ctbn import CTBN


@dataclass
class Network:
    """Variable v is Xv, with states s0, s1, ...; rates[v] is indexed [*parents, from, to]."""

    parents: list
    rates: list
    starts: list

    @property
    def sizes(self):
        return [len(start) for start in self.starts]

    def configurations(self, v):
        return itertools.product(*(range(self.sizes[p]) for p in self.parents[v]))

    def text(self):
        lines = []
        for v, size in enumerate(self.sizes):
            lines.append(f"variable X{v} " + " ".join(f"s{s}" for s in range(size)))
            lines.append(f"initial X{v} " + " ".join(repr(float(p)) for p in self.starts[v]))
            for given in self.configurations(v):
                terms = " ".join(f"X{p}=s{s}" for p, s in zip(self.parents[v], given))
                lines.append(f"cim X{v}" + (f" | {terms}" if terms else ""))
                table = self.rates[v][given]
                lines += [f"s{i} -> s{j} {float(table[i, j])!r}" for i, j in zip(*table.nonzero())]
        return "\n".join(lines) + "\n"

    def states(self):
        """Each variable's state in each joint state; the first varies fastest."""
        return np.unravel_index(np.arange(math.prod(self.sizes)), self.sizes, order="F")

    def generator(self):
        state = self.states()
        index = np.arange(len(state[0]))
        rows, columns, values, exits = [index], [index], [], 0
        for v, size in enumerate(self.sizes):
            for step in range(1, size):
                to = (state[v] + step) % size
                values.append(self.rates[v][(*(state[p] for p in self.parents[v]), state[v], to)])
                exits = exits + values[-1]
                rows.append(index)
                columns.append(index + (to - state[v]) * math.prod(self.sizes[:v]))
        places = np.concatenate(rows), np.concatenate(columns)
        return scipy.sparse.csr_array((np.concatenate([-exits, *values]), places))

    def start(self):
        p = np.ones(1)
        for start in self.starts:
            p = np.kron(start, p)
        return p

    def marginals(self, p):
        cube = p.reshape(self.sizes, order="F")
        axes = set(range(cube.ndim))
        return np.concatenate([cube.sum(axis=tuple(axes - {v})) for v in sorted(axes)])

    def pyagrum(self):
        ctbn = CTBN()
        for v, size in enumerate(self.sizes):
            ctbn.add(pyagrum.LabelizedVariable(f"X{v}", "", [f"s{s}" for s in range(size)]))
        for v, parents in enumerate(self.parents):
            for p in parents:
                ctbn.addArc(f"X{p}", f"X{v}")
            for given in self.configurations(v):
                table = self.rates[v][given] - np.diag(self.rates[v][given].sum(axis=1))
                for (i, j), rate in np.ndenumerate(table):
                    where = {f"X{p}": s for p, s in zip(parents, given)}
                    ctbn.CIM(f"X{v}")[{**where, f"X{v}#i": i, f"X{v}#j": j}] = float(rate)
        return ctbn


def ring(n):
    field = np.add.outer([-1, 1], [-1, 1])
    rates = np.zeros((2, 2, 2, 2))
    rates[:, :, 0, 1] = 1 / (1 + np.exp(-field))
    rates[:, :, 1, 0] = 1 / (1 + np.exp(field))
    return Network([[(v - 1) % n, (v + 1) % n] for v in range(n)], [rates] * n, [[1, 0]] * n)


def random_network(rng, sizes, decades=0, zeros=0):
    """Each variable depends on the one before, round a cycle, and perhaps on one more. Their time
    scales spread over some decades, and a share of the rates are zero."""
    n, parents, rates = len(sizes), [], []
    for v, size in enumerate(sizes):
        parents.append(sorted({(v - 1) % n, int(rng.integers(n))} - {v}))
        shape = (*(sizes[p] for p in parents[v]), size, size)
        table = np.exp(rng.uniform(-1, 1, shape)) * 10 ** (decades * rng.uniform(-0.5, 0.5))
        rates.append(table * (rng.random(shape) >= zeros) * (1 - np.eye(size)))
    return Network(parents, rates, [rng.dirichlet(np.ones(size)) for size in sizes])


def run(*command, text=None):
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def column(table, name):
    values = np.array([float(row[name]) for row in csv.DictReader(io.StringIO(table))])
    if not len(values) or np.isnan(values).any() or (name == "stderr" and np.isinf(values).any()):
        raise ValueError(f"the column {name} is empty, or not all numbers")
    return values
