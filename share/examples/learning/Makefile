# Make a model, simulate it, learn it back, and compare the graphs and the predictions.
SEED = 3
START = --initial 'X0=s0 X1=s0 X2=s0 X3=s0'

all: out/arcs.txt out/compare.png

out/true.ctbn: | out
	ctbn-random -n 4 --states 3 --max-parents 2 --rates 0.2:5 --seed $(SEED) >$@
out/data.csv: out/true.ctbn
	ctbn-sample -n 100 -T 50 --seed $(SEED) $< >$@
out/learnt.ctbn: out/data.csv
	ctbn-learn $< >$@

out/%.dot: out/%.ctbn
	ctbn-dot $< >$@
out/arcs.txt: out/true.dot out/learnt.dot
	awk '/->/ { seen[$$0] += FILENAME == ARGV[1] ? 1 : 2 } \
	    END { for (arc in seen) n[seen[arc]]++; print n[3] + 0, "found,", n[1] + 0, "missed,", n[2] + 0, "spurious" }' $^ >$@

out/true.csv out/learnt.csv: out/%.csv: out/%.ctbn
	ctbn-expm $(START) -t 0:2:0.02 $< >$@
out/compare.png: out/true.csv out/learnt.csv
	ctbn-plot -o $@ $^

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
