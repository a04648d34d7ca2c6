# An SIS epidemic on a graph with hubs, below and above its threshold.
NODES = 1000
BETAS = 0.05 0.2 0.6

all: out/infected.png

out/edges.csv: graph.awk | out
	awk -v n=$(NODES) -f $< >$@
out/sis.ctbn: out/edges.csv model.awk
	awk -f model.awk $< >$@

out/beta-%.csv: out/sis.ctbn
	ctbn-sample -n 100 --seed 1 -D beta=$* --totals -t 0:20:0.25 --mean infected $< | ctbn-posterior >$@

out/infected.png: $(BETAS:%=out/beta-%.csv)
	ctbn-plot -o $@ $^

.SECONDARY:
out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
