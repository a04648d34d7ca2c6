# A bearing wears out of sight. From the noise and the temperature, how worn was it, and when?
EVIDENCE = --evidence observed.csv machine.ctbn
QUERY = -t 0:100:0.5 --var bearing
# The same question for one roller in a long line, which is far too large to solve.
ROLLERS = 40
ROLLER = 12

all: out/smoothed.png out/filtered.png out/line.png

# With hindsight, exactly and by sampling; and as it seemed at the time.
out/smoothed.csv: machine.ctbn observed.csv | out
	ctbn-expm $(QUERY) $(EVIDENCE) >$@
out/sampled.csv: machine.ctbn observed.csv | out
	ctbn-sample -n 2000 -T 100 --seed 1 $(EVIDENCE) | ctbn-posterior $(QUERY) --model machine.ctbn >$@
out/filtered.csv: machine.ctbn observed.csv | out
	ctbn-expm $(QUERY) --filter $(EVIDENCE) >$@

out/smoothed.png: out/smoothed.csv out/sampled.csv
	ctbn-plot -o $@ --xlabel day $^ observed.csv
out/filtered.png: out/filtered.csv
	ctbn-plot -o $@ --xlabel day $^ observed.csv

out/line.ctbn: line.awk | out
	awk -v n=$(ROLLERS) -f line.awk >$@
out/rounds.csv: out/line.ctbn rounds.awk
	ctbn-sample -T 100 --seed 3 out/line.ctbn | awk -f rounds.awk >$@
out/line.csv: out/line.ctbn out/rounds.csv
	ctbn-sample -n 1000 -T 100 --seed 1 --evidence out/rounds.csv out/line.ctbn \
	    --totals -t 0:100:1 --var bearing$(ROLLER) | ctbn-posterior --model out/line.ctbn >$@
out/line.png: out/line.csv out/rounds.csv
	grep -E '^time|(bearing|noise)$(ROLLER),' out/rounds.csv | ctbn-plot -o $@ --xlabel day out/line.csv -

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
