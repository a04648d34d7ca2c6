"""ctbn-fit beside R's msm, on msm's own data (C. Jackson, GPL 2 or later)."""

import contextlib
import csv
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
FITS = {
    "looks": "cav",
    "deaths": "cav",
    "sex": "cav-sex",
    "misread": "cav-misread",
    "psor": "psor",
    "fev": "fev",
}


def msm(*words):
    command = [Path(sys.executable).with_name("Rscript"), HERE / "msm.R", *words]
    return [
        float(word.replace("NA", "nan"))
        for word in subprocess.check_output(command, text=True).split()
    ]


def fit_command(name):
    return f"ctbn-fit --start first --model {HERE}/../data/fit/{FITS[name]}.ctbn {name}.csv"


class Fit(unittest.TestCase):
    def test_likelihoods_rates_and_errors(self):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            msm("data")
            for name in FITS:
                with self.subTest(name):
                    _, deviance, *rates = msm(name, "1e-15")
                    model = subprocess.getoutput(fit_command(name))
                    loglik = float(model.partition("log-likelihood ")[2].split()[0])
                    self.assertLess(-2 * loglik, deviance + 0.001)
                    self.assertEqual(model.count("is not determined"), 2 * (name == "sex"))
                    if name == "sex":
                        continue  # msm stops short, on the way to an infinite b24
                    self.assertAlmostEqual(-2 * loglik, deviance, delta=0.001)
                    table = subprocess.getoutput(f"{fit_command(name)} --table 2>/dev/null | cat")
                    ours = [row for row in csv.reader(table.splitlines()) if row[0][0] == "q"]
                    self.assertEqual(2 * len(ours), len(rates))
                    for row, rate, error in zip(ours, rates[::2], rates[1::2]):
                        self.assertAlmostEqual(float(row[1]) / rate, 1, delta=0.005)
                        self.assertAlmostEqual(float(row[2]) / error, 1, delta=0.03)
