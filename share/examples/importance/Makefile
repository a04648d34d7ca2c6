# From a fault tree to a ranking of its parts: which matters most to the top event at a given time?
# For a tree of your own:
#     make clean all TREE=mine.dft TIME=8760
TREE = plant.dft
TIME = 1000

all: out/importance.csv

out/tree.ctbn: $(TREE) | out
	ctbn-import $< >$@

out/cases.csv: out/tree.ctbn cases.awk
	awk -f cases.awk $< >$@
out/risks.csv: out/cases.csv out/tree.ctbn
	ctbn-expm --each $< -t $(TIME) --mean top out/tree.ctbn >$@

out/importance.csv: out/risks.csv importance.awk
	awk -f importance.awk $< >$@

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
