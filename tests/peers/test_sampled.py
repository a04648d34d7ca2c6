"""Trajectories pass between pyAgrum and the toolkit, and draws follow SciPy's laws."""

import collections
import tempfile
import unittest

import numpy as np
import scipy.stats
from networks import Network, column, random_network, run
from numpy.testing import assert_allclose
from pyagrum.ctbn import ForwardSamplingInference, Learner


class Sampled(unittest.TestCase):
    def test_pyagrum_fits_the_rates_from_our_trajectories(self):
        net = random_network(np.random.default_rng(1), [2, 3])
        fitted = Network(net.parents, [0 * rates for rates in net.rates], net.starts).pyagrum()
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(run("ctbn-sample", "-n", 2, "-T", 8000, "--seed", 1, text=net.text()))
            file.flush()
            Learner(file.name).fitParameters(fitted)
        for v in range(2):
            for (given, i, j), rate in np.ndenumerate(net.rates[v]):
                theirs = fitted.CIM(f"X{v}")[{f"X{1 - v}": given, f"X{v}#i": i, f"X{v}#j": j}]
                if i != j:  # each rate has over 400 events, so this is 4 standard errors or more
                    self.assertAlmostEqual(theirs / rate, 1, delta=0.2)

    def test_we_read_pyagrums_trajectories(self):
        sampler = ForwardSamplingInference(
            random_network(np.random.default_rng(2), [2, 3]).pyagrum()
        )
        with tempfile.NamedTemporaryFile() as file:
            sampler.writeTrajectoryCSV(file.name, n=1, timeHorizon=200)
            ours = column(run("ctbn-posterior", file.name), "probability")
        # From its list of events: pyAgrum's own posterior starts from uninitialised sums.
        since, dwell = collections.Counter(), collections.Counter()
        for time, name, state in sampler.trajectory:
            dwell[name, state] += time - since[name]
            since[name] = time
        assert_allclose(ours, [dwell[key] / 200 for key in sorted(dwell)], atol=1e-12)

    def test_the_kernel_estimate_is_scipys(self):
        data = np.random.default_rng(3).standard_t(3, 20000)
        text = "\n".join(map(str, data))
        table = run("rsample", "--kde", "-", "--curves", "-60:60:0.37", text=text)
        theirs = scipy.stats.gaussian_kde(data)(column(table, "x"))
        assert_allclose(column(table, "target"), theirs, rtol=1e-9, atol=1e-290)
        self.assertTrue((column(table, "envelope") >= column(table, "target")).all())

    def test_draws_pass_kolmogorov_smirnov_at_one_in_ten_thousand(self):
        stats = scipy.stats
        for law, density, support, proposal in (
            (stats.beta(0.5, 2), "(1-x)/sqrt(x)", "0:1", "auto"),
            (stats.gumbel_r(), "exp(-x-exp(-x))", "-inf:inf", "auto"),
            (stats.levy(), "exp(-1/(2*x))/x^1.5", "0:inf", "auto"),
            (stats.lognorm(1), "exp(-log(x)^2/2)/x", "0:inf", "student:2,1,1"),
            (stats.gamma(3), "x^2*exp(-x)", "0:inf", "exponential:0.3"),
            (stats.beta(2, 5), "x*(1-x)^4", "0:1", "uniform:-0.5,1"),
            (stats.norm(1, 2), "exp(-(x-1)^2/8)", "-inf:inf", "normal:0,3"),
        ):
            target = ("--density", density, "--support", support, "--proposal", proposal)
            draws = np.array(run("rsample", *target, "-n", 500000, "--seed", 1).split(), float)
            self.assertGreater(stats.kstest(draws, law.cdf).pvalue, 1e-4, density)
