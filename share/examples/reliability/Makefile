# Two pumps share a load. How do availability and the mean time to failure depend on the failure rate?
MODEL = ../../models/pumps.ctbn
RATES = 1e-4 2e-4 5e-4 1e-3 2e-3 5e-3 1e-2
FAILED = --event 'A=down B=down'

all: out/sweep.csv out/sweep.png

# The first row of each result is the event's "no": the share of time, and the time, without it.
out/rate-%.csv: $(MODEL) | out
	ctbn-expm -D lambda=$* $(FAILED) -t inf $< >$@.share
	ctbn-expm -D lambda=$* $(FAILED) -t inf --first-passage --dwell $< >$@.time
	awk -F, 'FNR == 2 { row = row "," $$4 } END { print "$*" row }' $@.share $@.time >$@
	rm $@.share $@.time

out/sweep.csv: $(RATES:%=out/rate-%.csv)
	echo lambda,availability,mttf | cat - $^ >$@

out/sweep.png: sweep.gp out/sweep.csv
	gnuplot -d $< >$@

include ../common.mk
