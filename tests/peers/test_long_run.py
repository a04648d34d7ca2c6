"""Limits, mean times and rare events on large chains, beside mpmath.

A chain that mpmath can eliminate is narrow, and ctbn-expm would eliminate it too. So most of these
are wide chains that lump into narrow ones: the law of each lump is then known exactly.
"""

import itertools
import math
import unittest
from collections import defaultdict
from typing import NamedTuple

import mpmath
import numpy as np
from networks import column, run
from numpy.testing import assert_allclose

mpmath.mp.dps = 60
SEEDS = range(12)


class Case(NamedTuple):
    moves: (
        list  # (from, to, rate); the start is state 0, which is a lump of its own or mixes in one
    )
    lump: np.ndarray  # by state
    lumped: dict  # (from, to): rate

    def solve(self, rng, *options, name="probability", target=None):
        """By state in the order here, though the solver gets them shuffled. None if refused."""
        n = len(self.lump)
        number = rng.permutation(n) + 1
        lines = [f"{number[i]} {number[j]} {float(rate)!r}" for i, j, rate in self.moves]
        head = f"%%MatrixMarket matrix coordinate real general\n{n} {n} {len(lines)}\n"
        if target is not None:
            states = "|".join(map(str, number[self.lump == target]))
            options = (*options, "--event", f"state={states}")
        try:
            table = run(
                "ctbn-expm",
                "--initial",
                f"state={number[0]}",
                *options,
                text=head + "\n".join(lines),
            )
        except RuntimeError as error:
            if "cannot bring" not in str(error):
                raise
            return None
        values = column(table, name)
        return values if target is not None else values.reshape(-1, n)[:, number - 1]


def eliminate(rates):
    """The stationary law, by Grassmann, Taksar and Heyman, from the last state down."""
    n = 1 + max(map(max, rates))
    out, into = defaultdict(dict), defaultdict(set)
    for (i, j), rate in rates.items():
        if i != j:
            out[i][j] = mpmath.mpf(rate)
            into[j].add(i)
    shares = [[] for _ in range(n)]
    for k in range(n - 1, 0, -1):
        total = sum(out[k].values())
        for i in (i for i in into[k] if i < k):
            share = out[i].pop(k) / total
            shares[k].append((i, share))
            for j in out[k].keys() - {i}:
                out[i][j] = out[i].get(j, 0) + share * out[k][j]
                into[j].add(i)
    weights = [mpmath.mpf(1)]
    for k in range(1, n):
        weights.append(sum(weights[i] * share for i, share in shares[k]))
    total = sum(weights)
    return [weight / total for weight in weights]


def mean_time(rates, target):
    """From state 0, by returning from the target at rate 1."""
    law = eliminate({**{move: r for move, r in rates.items() if move[0] != target}, (target, 0): 1})
    return float(sum(p for i, p in enumerate(law) if i != target) / law[target])


def band(rng):
    """Wells along a line, with moves of up to three places."""
    n = int(300 * (20000 / 300) ** rng.random())
    height = rng.uniform(2, 40) * np.cos(np.arange(n) / n * 2 * np.pi * rng.integers(1, 6))
    rates = {
        (i, j): math.exp((height[j] - height[i]) / 2 + rng.normal(0, 0.3))
        for i in range(n)
        for j in range(max(i - 3, 0), min(i + 4, n))
        if i != j
    }
    return Case([(*move, rate) for move, rate in rates.items()], np.arange(n), rates)


def spins(groups, flip):
    """Like spins in groups; flip(group, counts, up) is the rate of one of them."""
    group = np.repeat(range(len(groups)), groups)
    shape, states = [size + 1 for size in groups], np.arange(2 ** len(group))
    bits = states[:, None] >> np.arange(len(group)) & 1
    counts = np.stack([bits[:, group == g].sum(axis=1) for g in range(len(groups))], axis=1)
    lump, table, lumped = np.ravel_multi_index(counts.T, shape), {}, {}
    for a, count in enumerate(itertools.product(*map(range, shape))):
        for g, up in itertools.product(range(len(groups)), (0, 1)):
            able = groups[g] - count[g] if up else count[g]
            table[a, g, up] = flip(g, np.array(count), up)
            if able:
                step = math.prod(shape[g + 1 :]) * (1 if up else -1)
                lumped[a, a + step] = able * mpmath.mpf(table[a, g, up])
    moves = [
        (i, i ^ 1 << v, table[lump[i], g, 1 - bits[i, v]])
        for i in states
        for v, g in enumerate(group)
    ]
    return Case(moves, lump, lumped)


def two_groups(rng):
    first = int(rng.integers(1, 3))
    return [first, int(rng.integers(9, 15)) - first]


def coupled(rng, decades=6):
    """Each rate depends on all the spins, and the two groups are decades apart."""
    pace = 10 ** rng.uniform(-decades / 2, decades / 2, 2)
    return spins(two_groups(rng), lambda g, count, up: pace[g] * math.exp(rng.normal(-up, 1)))


def metastable(rng):
    """A magnet, whose two wells lie up to 1e30 mean waits apart."""
    groups, pull, field = two_groups(rng), rng.uniform(1, 10), rng.normal(0, 0.2, 2)

    def flip(g, count, up):
        force = pull * (2 * count.sum() / sum(groups) - 1) + field[g]
        return math.exp(min(0, 2 * force if up else -2 * force) + rng.normal(0, 0.1))

    return spins(groups, flip)


def repairable(rng):
    """Parts that seldom fail, and more often once others have."""
    failure, repair = 10 ** rng.uniform(-7, -2, 2), 10 ** rng.uniform(-1, 1, 2)
    return spins(
        two_groups(rng), lambda g, count, up: failure[g] * (1 + count.sum()) if up else repair[g]
    )


def decomposable(rng):
    """Blocks joined by rates of 1e-3 to 1e-18. Each state of that small chain is a crowd of states,
    and each of its moves takes them to another crowd by a random map."""
    blocks, size, rates = int(rng.integers(2, 6)), 6, {}
    for block in range(blocks):
        for i in range(size):
            for j in {(i + 1) % size, *rng.integers(size, size=2)} - {i}:
                rates[block * size + i, block * size + int(j)] = math.exp(rng.normal())
        onward = (block + 1) % blocks * size + int(rng.integers(size))
        rates[block * size + int(rng.integers(size)), onward] = 10 ** rng.uniform(-18, -3)
    crowd = int(300 * (20000 / 300) ** rng.random()) // (blocks * size) + 1
    moves = [
        (a * crowd + i, b * crowd + int(j), rate)
        for (a, b), rate in rates.items()
        for i, j in enumerate(rng.integers(crowd, size=crowd))
    ]
    return Case(moves, np.arange(blocks * size * crowd) // crowd, rates)


def laws(rates, first, doublings, stop=None):
    """At the first time and, by squaring, after each number of doublings of it."""
    q = mpmath.zeros(1 + max(map(max, rates)))
    for (i, j), rate in rates.items():
        if i != stop:
            q[i, j] += rate
            q[i, i] -= rate
    with mpmath.workdps(200):
        powers = [mpmath.expm(q * first)]
        while len(powers) <= max(doublings):
            powers.append(powers[-1] * powers[-1])
    return np.array([list(powers[k][0, :]) for k in doublings], float)


def times_option(first, doublings):
    return "-t", ",".join(repr(first * 2.0**k) for k in doublings)


class LongRun(unittest.TestCase):
    def each(self, families, check, seeds=SEEDS):
        """Every answer must be right, and under one in twenty refused."""
        answers = []
        for family, seed in itertools.product(families, seeds):
            with self.subTest(family=family.__name__, seed=seed):
                rng = np.random.default_rng(seed)
                answers.append(check(family(rng), rng))
        print(f"{answers.count(False)} of {len(answers)} refused", end=" ", flush=True)
        self.assertLess(20 * answers.count(False), len(answers))

    def test_limits(self):
        def check(case, rng):
            ours = case.solve(rng, "-t", "inf")
            if ours is not None:
                ours, right = (
                    np.bincount(case.lump, ours[0]),
                    np.array(eliminate(case.lumped), float),
                )
                self.assertLess(abs(ours - right).sum(), 1e-10)
                assert_allclose(ours, right, rtol=1e-6, atol=1e-290)
            return ours is not None

        self.each([band, coupled, metastable, repairable, decomposable], check)

    def test_mean_times(self):
        def check(case, rng):
            target = int(case.lump.max())
            options = "-t", "inf", "--first-passage", "--dwell"
            ours = case.solve(rng, *options, name="duration", target=target)
            if ours is not None:
                assert_allclose(ours, [mean_time(case.lumped, target), np.inf], rtol=1e-6)
            return ours is not None

        self.each([band, coupled, metastable, repairable, decomposable], check)

    def test_rare_first_passages(self):
        def check(case, rng):
            target, when = int(case.lump.max()), (0.01, [0, 11, int(rng.integers(17, 47))])
            ours = case.solve(rng, *times_option(*when), "--first-passage", target=target)
            if ours is not None:
                law = laws(case.lumped, *when, stop=target)
                right = np.stack([law[:, :-1].sum(axis=1), law[:, -1]], axis=1).ravel()
                assert_allclose(ours, right, rtol=1e-6, atol=1e-290)
                assert_allclose(ours, right, rtol=0, atol=1e-10)
            return ours is not None

        self.each([metastable, repairable], check, range(8))

    def test_stiff_coupled_chains_in_time(self):
        def check(case, rng):
            when = 0.1, [0, 10, 20]
            ours = case.solve(rng, *times_option(*when))
            for law, right in [] if ours is None else zip(ours, laws(case.lumped, *when)):
                self.assertLess(abs(np.bincount(case.lump, law) - right).sum(), 1e-10)
            return ours is not None

        self.each([lambda rng: coupled(rng, 8), decomposable], check, range(6))
