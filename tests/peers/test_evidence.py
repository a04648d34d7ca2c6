"""Evidence beside a forward-backward pass in SciPy, and both samplers beside the exact answer."""

import tempfile
import unittest

import numpy as np
import scipy.linalg
from networks import column, random_network, run
from numpy.testing import assert_allclose

TIMES = [0, 0.2, 0.5, 0.75, 1, 1.3, 1.5, 1.8, 2.5]
WHEN = ("-t", ",".join(map(str, TIMES)))


def random_evidence(rng, sizes, jump):
    """Rows of time, until, variable, set of states."""
    first, last = (int(rng.integers(sizes[v])) for v in (0, -1))
    others = [s for s in range(sizes[0]) if s != first]
    rows = [(0.5, 1, 0, others), (0.3, None, len(sizes) - 1, [last]), (1.5, None, 1, [0, 1])]
    return [*rows, (1, 1.4, 0, [first]) if jump else (1.8, None, 0, [first])]


def write_evidence(file, rows):
    file.write("time,until,var,state\n")
    for time, until, v, states in rows:
        file.write(f"{time},{until or ''},X{v},{'|'.join(f's{s}' for s in states)}\n")
    file.flush()


def forward_backward(net, rows):
    """Returns the smoothed and filtered marginals at TIMES, and the log-likelihood."""
    q, state = net.generator().toarray(), net.states()
    moments = sorted({*TIMES, *(t for row in rows for t in row[:2] if t is not None)})

    def allowed(applies):
        masks = [np.isin(state[v], states) for t, u, v, states in rows if applies(t, u)]
        return np.all([np.ones(len(q), bool), *masks], axis=0)

    steps = []
    for a, b in zip(moments, moments[1:]):
        held = allowed(lambda t, u, a=a: u is not None and t <= a < u)
        seen = allowed(lambda t, u, b=b: t == b or (u is not None and t < b < u))
        step = scipy.linalg.expm(q * np.outer(held, held) * (b - a)) * np.outer(held, held)
        steps.append((step if (held & seen).any() else step @ q) * seen)
    alphas, betas = [net.start()], [np.ones(len(q))]
    for ahead, back in zip(steps, reversed(steps)):
        alphas.append(alphas[-1] @ ahead)
        betas.insert(0, back @ betas[0])
    at = [moments.index(t) for t in TIMES]
    smoothed = [net.marginals(alphas[i] * betas[i]) / alphas[-1].sum() for i in at]
    filtered = [net.marginals(alphas[i]) / alphas[i].sum() for i in at]
    return np.ravel(smoothed), np.ravel(filtered), np.log(alphas[-1].sum())


class Evidence(unittest.TestCase):
    def test_exact(self):
        for seed, sizes in enumerate(
            [[2, 3], [3, 2, 4], [4, 3, 2, 5], [3, 5, 3, 4, 3], [2] * 9] * 2
        ):
            rng = np.random.default_rng(seed)
            net, rows = random_network(rng, sizes, decades=2), random_evidence(rng, sizes, seed % 2)
            smoothed, filtered, loglik = forward_backward(net, rows)
            with tempfile.NamedTemporaryFile("w") as file:
                write_evidence(file, rows)
                command = ("ctbn-expm", "--evidence", file.name, *WHEN)
                for text in net.text(), run("ctbn-amalgamate", text=net.text()):
                    for flags, name, expected in (
                        ([], "probability", smoothed),
                        (["--filter"], "probability", filtered),
                        (["--loglik"], "loglik", loglik),
                    ):
                        ours = column(run(*command, *flags, text=text), name)
                        assert_allclose(ours, expected, rtol=0, atol=1e-10)

    def test_sampled_within_five_standard_errors(self):
        for seed, sizes in enumerate([[2, 3], [3, 2, 4], [4, 3, 2], [2, 2, 2, 2]] * 2):
            rng, jump = np.random.default_rng(seed), seed % 2
            net, rows = random_network(rng, sizes), random_evidence(rng, sizes, jump)
            with tempfile.NamedTemporaryFile("w") as file:
                write_evidence(file, rows)
                for method in ["blocks", "rejection"][: 2 - jump]:
                    draw = (
                        "ctbn-sample",
                        "-n",
                        50000,
                        "-T",
                        2.5,
                        "--seed",
                        seed,
                        "--method",
                        method,
                    )
                    paths = run(*draw, "--evidence", file.name, text=net.text())
                    with tempfile.NamedTemporaryFile("w") as model:
                        model.write(net.text())
                        model.flush()
                        table = run("ctbn-posterior", *WHEN, "--model", model.name, text=paths)
                    error = np.abs(column(table, "probability") - forward_backward(net, rows)[0])
                    self.assertTrue((error <= 5 * column(table, "stderr") + 1e-9).all(), method)
