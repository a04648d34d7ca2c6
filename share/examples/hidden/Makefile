# A bearing wears out of sight. From the noise and the temperature, how worn was it, and when?
EVIDENCE = --evidence observed.csv machine.ctbn
QUERY = -t 0:100:0.5 --var bearing

all: out/smoothed.png out/filtered.png

# With hindsight, exactly and by weighted samples; and as it seemed at the time.
out/smoothed.csv: machine.ctbn observed.csv | out
	ctbn-expm $(QUERY) $(EVIDENCE) >$@
out/sampled.csv: machine.ctbn observed.csv | out
	ctbn-sample -n 20000 -T 100 --seed 1 $(EVIDENCE) | ctbn-posterior $(QUERY) --model machine.ctbn >$@
out/filtered.csv: machine.ctbn observed.csv | out
	ctbn-expm $(QUERY) --filter $(EVIDENCE) >$@

out/smoothed.png: out/smoothed.csv out/sampled.csv
	ctbn-plot -o $@ $^
out/filtered.png: out/filtered.csv
	ctbn-plot -o $@ $^

include ../common.mk
