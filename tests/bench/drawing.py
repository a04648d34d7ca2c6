"""The group that times rsample."""

import functools
import io

import numpy as np
import scipy.integrate
import scipy.special
import scipy.stats.sampling
from checks import agree, follow, have_means
from measure import cost, output, show, timed, timed_call
from models import ROOT
from yardstick import yardstick

DEMO = ROOT / "share/examples/rejection/demo-data.txt"
CHECKED = 10**6  # of a long stream of draws


class KernelEstimate:
    def __init__(self):
        self.data = np.loadtxt(DEMO)
        self.width = 0.48 * self.data.std(ddof=1)

    def pdf(self, x):
        """Without the factor 1 / sqrt(2 pi)."""
        z = np.subtract.outer(x, self.data) / self.width
        return np.exp(-0.5 * z**2).mean(axis=-1) / self.width


def table_of(text):
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)


def kernel_estimate(rng):
    kde = KernelEstimate()

    def cdf(x):
        return scipy.special.ndtr(np.subtract.outer(x, kde.data) / kde.width).mean(axis=-1)

    def our_rate(options, n):
        command = f"rsample --seed 1 --kde {DEMO} --bw-factor 0.48 {options} -n {n}"
        agree(f"lines from {command}", int(output(f"{command} | wc -l")), n, 0)
        follow(command, np.array(output(f"head -n {CHECKED} <({command})").split(), float), cdf)
        return n / cost(command).cpu

    def reject():
        x = rng.normal(0, 1.1, 10**5)
        return x[rng.random(len(x)) * 1.766 * np.exp(-0.5 * (x / 1.1) ** 2) / 1.1 < kde.pdf(x)]

    pinv = scipy.stats.sampling.NumericalInversePolynomial(kde, random_state=rng)
    cpu, draws = timed_call(lambda: pinv.rvs(10**7))
    follow("UNU.RAN, the demo's KDE", draws[:CHECKED], cdf)
    theirs = len(draws) / cpu
    show("UNU.RAN PINV, the demo's KDE, into memory", theirs / 1e6, "M/s")
    ours = our_rate("-j1", 2 * 10**8)
    show("automatic envelope, as text, over that", ours / theirs, "x", least=2)
    cpu, draws = timed_call(reject, 9)
    follow("NumPy, the demo's KDE", draws, cdf)
    ours = our_rate("--proposal normal:0,1.1", 5 * 10**7)
    show("normal proposal, over NumPy's rejection", ours * cpu / len(draws), "x", least=5)


def set_ups(rng):
    np.savetxt("million.txt", rng.standard_t(5, 10**6))
    show("a KDE of a million points: set-up", cost("rsample --kde million.txt -n 1").cpu, "s")
    cases = (
        line.split("\t") for line in (ROOT / "tests/data/densities.tsv").read_text().splitlines()
    )
    slowest = max(
        cost(f"rsample {flag} '{q}' --support {on} -n 1").cpu for _, flag, q, on, _ in cases
    )
    show("slowest set-up of the hard densities", slowest, "s", most=0.2)


def bioassay(rng):
    path = DEMO.with_name("bioassay.csv")
    dose, animals, deaths = np.loadtxt(path, delimiter=",", skiprows=1).T[:, :, None]
    means, deviations = [1.314681, 11.635282], [1.102010, 5.771910]  # by quadrature

    def height(a, b):
        logit = a + b * dose
        return (deaths * logit - animals * np.log1p(np.exp(logit))).sum(axis=0)

    def reject(n=10**4):
        a, b = rng.uniform(-5, 10, n), rng.uniform(-10, 60, n)
        kept = rng.random(n) < np.exp(height(a, b) - height(0.8466, 7.7488))
        return a[kept], b[kept]

    cpu, batches = timed_call(lambda: [reject() for _ in range(200)])
    draws = np.hstack(batches).T
    have_means("NumPy, the bioassay", draws, means, deviations)
    theirs = 1e6 * cpu / len(draws)
    logit = "'deaths*(a+b*dose)-animals*softplus(a+b*dose)' --support a=-5:10 --support b=-10:60"
    command = f"rsample --seed 1 --data {path} --log-likelihood {logit} -n 1e6"
    draws = table_of(output(command))
    agree("draws of the bioassay", len(draws), 1e6, 0)
    have_means("the bioassay", draws, means, deviations)
    ours = cost(command).cpu
    show("the bioassay, a million draws", ours, "s", most=yardstick() / 2)
    show("  over NumPy's rejection from the box", theirs / ours, "x", least=5)


def cauchy_location(rng):
    y, grid = rng.standard_cauchy(1000), np.linspace(-1, 1, 2001)
    np.savetxt("cauchy.txt", y)
    ours, text = timed("rsample --seed 1 --data cauchy.txt --log-likelihood '-log(1+(y-x)^2)'")
    height = -np.log1p(np.subtract.outer(grid, y) ** 2).sum(axis=1)
    mass = scipy.integrate.cumulative_trapezoid(np.exp(height - height.max()), initial=0)
    draws = np.array(text.split(), float)
    follow("a Cauchy location", draws, lambda x: np.interp(x, grid, mass / mass[-1]))
    show("a Cauchy location from 1,000 points, 1,000 draws", ours, "s", most=yardstick() / 2)


def laplace_and_metropolis(height, start, rng, n):
    """The peer: proposals from the normal law at the mode, kept by the rule of Metropolis.

    `height` takes points as rows. Its derivatives come from differences.
    """
    mode, steps = np.array(start, float), 1e-4 * np.eye(len(start))

    def slope(x):
        return (height(x + steps) - height(x - steps)) / 2e-4

    for _ in range(50):
        hessian = np.array([slope(mode + step) - slope(mode - step) for step in steps]) / 2e-4
        move = np.linalg.solve(-hessian, slope(mode))
        mode += move
        if move @ -hessian @ move < 1e-4:
            break
    z = rng.standard_normal((n, len(mode)))
    x = mode + 1.1 * z @ np.linalg.cholesky(np.linalg.inv(-hessian)).T
    weight = height(x) + (z**2).sum(axis=1) / 2
    chain, at = np.empty(n, int), 0
    for i, level in enumerate(np.log(rng.random(n))):
        chain[i] = at = i if level < weight[i] - weight[at] else at
    return x[chain]


def moments_by_quadrature(height, draws):
    """Gauss and Hermite's rule. The draws only tell where to put its points."""
    dims = draws.shape[1]
    nodes, weights = np.polynomial.hermite_e.hermegauss(7)
    index = np.indices((7,) * dims).reshape(dims, -1).T
    z = nodes[index]
    x = draws.mean(axis=0) + z @ np.linalg.cholesky(np.cov(draws.T)).T
    logs = height(x) + (z**2).sum(axis=1) / 2
    mass = weights[index].prod(axis=1) * np.exp(logs - logs.max())
    means = np.average(x, axis=0, weights=mass)
    return means, np.sqrt(np.average((x - means) ** 2, axis=0, weights=mass))


def summed(terms, rows):
    """A log-likelihood of many points, a few at a time so that the terms stay in the cache."""
    each = max(1, 10**5 // rows)
    return lambda x: np.concatenate(
        [terms(*x[i : i + each].T[:, :, None]).sum(axis=1) for i in range(0, len(x), each)]
    )


def regressions_on(rng, n):
    u, v = rng.standard_normal((2, n)).round(6)
    y = 1.0 * (rng.random(n) < scipy.special.expit(u - 0.5 - 0.7 * v))
    z = (u - 0.5 + 1.5 * rng.standard_normal(n)).round(6)
    k, year = rng.poisson(np.exp(0.5 + 0.4 * u - 0.3 * v)), 2000 + 10 * u
    columns = np.c_[u, v, y, z, k, year]
    np.savetxt(f"{n}.csv", columns, "%.12g", ",", header="u,v,y,z,k,year", comments="")

    def logistic(eta):
        return y * eta - np.log(1 + np.exp(eta))

    def poisson(eta):
        return k * eta - np.exp(eta)

    # The name, our formula, the third variable, NumPy's terms, and its start if it is timed.
    logit = "y*({0})-softplus({0})"
    jobs = (
        ("logistic in 2", logit.format("a+b*u"), "", lambda a, b: logistic(a + b * u), (0, 0)),
        (
            "logistic in 3",
            logit.format("a+b*u+c*v"),
            "c=-10:10",
            lambda a, b, c: logistic(a + b * u + c * v),
            (0, 0, 0),
        ),
        (
            "linear in 3",
            "-log(s)-(z-a-b*u)^2/(2*s^2)",
            "s=0:10",
            lambda a, b, s: -np.log(s) - (z - a - b * u) ** 2 / (2 * s**2),
            (-0.3, 0.8, 1.4),
        ),
        (
            "logistic by year",
            logit.format("a+b*year+c*v"),
            "c=-inf:inf",
            lambda a, b, c: logistic(a + b * year + c * v),
            None,
        ),
        (
            "Poisson in 3",
            "k*(a+b*u+c*v)-exp(a+b*u+c*v)",
            "c=-10:10",
            lambda a, b, c: poisson(a + b * u + c * v),
            None,
        ),
        (
            "Student in 3",
            "-log(s)-2.5*log1p(((z-a-b*u)/s)^2/4)",
            "s=0:10",
            lambda a, b, s: -np.log(s) - 2.5 * np.log1p(((z - a - b * u) / s) ** 2 / 4),
            None,
        ),
    )
    for name, formula, third, terms, start in jobs:
        wide = "-inf:inf" if "inf" in third else "-10:10"
        support = " --support ".join(filter(None, [f"a={wide}", f"b={wide}", third]))
        command = f"rsample -j1 --seed 1 -n 1e4 --data {n}.csv --log-likelihood '{formula}'"
        ours, text = timed(f"{command} --support {support}")
        what, height, draws = f"{name}, {n:,} rows", summed(terms, n), table_of(text)
        moments = moments_by_quadrature(height, draws)
        have_means(what, draws, *moments)
        most = (0.055 if start else 0.22) * yardstick() if n == 1000 else None
        show(f"{what}, 10,000 draws", ours, "s", most=most)
        if start:
            peer = functools.partial(laplace_and_metropolis, height, start, rng, 10**4)
            theirs, chain = timed_call(peer, 1)
            have_means(f"NumPy, {what}", chain[::4], *moments)  # thinned, as it repeats itself
            show("  over NumPy's Laplace and Metropolis", theirs / ours, "x", least=2 * (n > 1000))


def regressions(rng):
    for n in 1000, 100_000:
        regressions_on(rng, n)


def removable_singularity(_):
    data = ROOT / "tests/data/faults/pareto.csv"
    pareto = "'-(1+1/k)*log1p(k*y/s)-log(s)' --support k=0:1 --support s=0:30"
    ours, text = timed(f"rsample -j1 --seed 1 --data {data} --log-likelihood {pareto} -n 1e4")
    have_means(
        "Pareto's law", table_of(text), [0.41892, 4.988], [0.27595, 2.71553]
    )  # by quadrature
    show("Pareto's shape and scale from 8 rows, 10,000 draws", ours, "s", most=yardstick())


def rsample():
    rng = np.random.default_rng(1)
    jobs = kernel_estimate, set_ups, bioassay, cauchy_location, regressions, removable_singularity
    for job in jobs:
        job(rng)
