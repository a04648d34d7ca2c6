# A reaction network, solved exactly and sampled. It is case 003-01 of T. W. Evans, C. S. Gillespie
# and D. J. Wilkinson, "The SBML discrete stochastic models test suite", Bioinformatics 24 (2008),
# 285-286. published.csv has six of its means, from case 00030 of the SBML Test Suite.
RUNS = 1000
QUESTION = -t 0:50:1 --mean P --mean P2

all: out/check.csv out/species.png

out/exact.csv: dimers.ctbn | out
	ctbn-expm $(QUESTION) $< >$@
out/sampled.csv: dimers.ctbn | out
	ctbn-sample -n $(RUNS) --seed 1 --totals $(QUESTION) $< | ctbn-posterior >$@

out/check.csv: check.awk published.csv out/exact.csv out/sampled.csv
	awk -f $^ >$@

out/species.png: out/exact.csv out/sampled.csv
	ctbn-plot -o $@ --xlabel seconds --ylabel molecules $^

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
