"""ctbn-amalgamate and ctbn-expm beside SciPy, mpmath and pyAgrum."""

import io
import sys
import tempfile
import unittest
from pathlib import Path

import mpmath
import numpy as np
import scipy.io
import scipy.linalg
import scipy.sparse
from networks import Network, column, random_network, run
from numpy.testing import assert_allclose
from pyagrum.ctbn import SimpleInference

SHAPES = [[2, 3], [5, 2, 4], [3, 3, 3, 3], [2, 5, 3, 4, 3], [2] * 9, [40, 2, 9], [2, 2, 150]]


def expm(text, *options, name="probability"):
    """By both routes."""
    matrix = run("ctbn-amalgamate", text=text)
    return [column(run("ctbn-expm", *options, text=source), name) for source in (text, matrix)]


def integral(q, t):
    n = len(q)
    return scipy.linalg.expm(t * np.block([[q, np.eye(n)], [np.zeros((n, 2 * n))]]))[:n, n:]


class Exact(unittest.TestCase):
    def check(self, results, expected, **bounds):
        for result in results:
            assert_allclose(result, expected, **(bounds or {"rtol": 0, "atol": 1e-10}))

    def test_scipy_reads_the_matrix(self):
        for seed, sizes in enumerate(SHAPES):
            net = random_network(np.random.default_rng(seed), sizes, zeros=0.3)
            ours = scipy.io.mmread(io.StringIO(run("ctbn-amalgamate", text=net.text())))
            assert_allclose(ours.toarray(), net.generator().toarray(), rtol=1e-14)

    def test_laws_averages_and_joint_laws(self):
        for seed, sizes in enumerate(SHAPES):
            net = random_network(np.random.default_rng(seed), sizes, decades=1, zeros=0.3)
            q, times = net.generator().toarray(), [0.01, 0.7, 30]
            laws = [net.start() @ scipy.linalg.expm(q * t) for t in times]
            dwells = [net.marginals(net.start() @ integral(q, t)) for t in times]
            text, when = net.text(), ("-t", "0.01,0.7,30")
            self.check(expm(text, *when), np.concatenate([net.marginals(p) for p in laws]))
            self.check(expm(text, *when, "--joint"), np.concatenate(laws))
            self.check(expm(text, *when, "--dwell", name="duration"), np.ravel(dwells), atol=3e-9)

    def test_events_and_first_passage(self):
        for seed, sizes in enumerate(SHAPES):
            net = random_network(np.random.default_rng(seed), sizes, decades=1)
            state, q, p = net.states(), net.generator().toarray(), net.start()
            event = ("--event", "X0=s0 X1=s1", "--event", f"X{len(sizes) - 1}=s0 X0=s1")
            no = ~((state[0] == 0) & (state[1] == 1) | (state[-1] == 0) & (state[0] == 1))
            law, inner = p @ scipy.linalg.expm(q * 0.4), q[no][:, no]
            left = (p[no] @ scipy.linalg.expm(inner * 0.4)).sum()
            mean = np.linalg.solve(-inner.T, p[no]).sum()
            text, passage = net.text(), (*event, "--first-passage")
            self.check(expm(text, "-t", 0.4, *event), [law[no].sum(), law[~no].sum()])
            self.check(expm(text, "-t", 0.4, *passage), [left, 1 - left])
            results = expm(text, "-t", "inf", "--dwell", *passage, name="duration")
            self.check(results, [mean, np.inf], rtol=1e-9)

    def test_stiff_small_chains_beside_mpmath(self):
        mpmath.mp.dps = 80
        for seed in range(6):
            net = random_network(np.random.default_rng(seed), [2, 3, 2], decades=20, zeros=0.3)
            q = mpmath.matrix(net.generator().toarray())
            for i in range(q.rows):
                q[i, i] -= sum(q[i, :])
            for t in 1e-12, 1, 1e6, 1e15:
                law = mpmath.matrix(net.start()).T * mpmath.expm(q * t)
                results = expm(net.text(), "-t", t, "--joint")
                self.check(results, [float(p) for p in law], rtol=1e-9, atol=1e-50)

    def test_every_form_that_mmwrite_chooses(self):
        symmetric = np.array([[-3, 1, 2], [1, -1, 0], [2, 0, -2]])
        general = np.array([[-3, 1, 2], [4, -4, 0], [0, 5, -5]])
        for q in symmetric, general, symmetric / 7, general / 7, np.zeros((3, 3)):
            for form in q, scipy.sparse.coo_array(q):
                file = io.BytesIO()
                scipy.io.mmwrite(file, form, comment="from SciPy")
                text = file.getvalue().decode()
                ours = run("ctbn-expm", "-t", 0.5, "--initial", "state=2", text=text)
                assert_allclose(
                    column(ours, "probability"), scipy.linalg.expm(q / 2)[1], atol=1e-13
                )

    def test_scripts_convert_as_people_write_them(self):
        helper = (
            "import pyagrum, pyagrum.ctbn\n"
            "def build():\n"
            "    net = pyagrum.ctbn.CTBN()\n"
            "    net.add(pyagrum.LabelizedVariable('A', '', ['u', 'd']))\n"
            "    net.CIM('A')[:] = [[-1, 1], [1, -1]]\n"
            "    return net\n"
        )
        guard = "import sys\nfrom sibling import build\ndef main():\n    print(build())\n"
        guard += "if __name__ == '__main__':\n    "
        converter = Path(__file__).resolve().parents[2] / "share/pyagrum_to_ctbn.py"
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "sibling.py").write_text(helper)
            for last in "net = build()", "main()", "sys.exit(main())":
                Path(folder, "script.py").write_text(guard + last)
                model = run(sys.executable, converter, f"{folder}/script.py")
                ours = expm(model, "-t", 1, "--initial", "A=u")
                self.check(ours, [(1 + np.exp(-2)) / 2, (1 - np.exp(-2)) / 2])

    def test_pyagrum_agrees_and_converts(self):
        from pyagrum_to_ctbn import model_text

        for seed, sizes in enumerate(SHAPES[:3]):
            net = random_network(np.random.default_rng(seed), sizes)
            net = Network(net.parents, net.rates, [np.ones(size) / size for size in sizes])
            inference = SimpleInference(net.pyagrum())
            inference.makeInference(t=0.3)
            theirs = np.concatenate([inference.posterior(f"X{v}")[:] for v in range(len(sizes))])
            self.check(expm(net.text(), "-t", 0.3), theirs)
            self.check(expm(model_text(net.pyagrum()), "-t", 0.3), theirs)
