# The three figures of the rejection sampling demo in Bayesian Data Analysis (chapter 10, demo 1),
# whose data and knots these are; and the posterior of its bioassay (section 3.7), with the data of
# Racine, Grieve, Fluhler and Smith (1986).
TARGET = --kde demo-data.txt --bw-factor 0.48
NORMAL = $(TARGET) --proposal normal:0,1.1
LINEAR = $(TARGET) --proposal linear:demo-knots.txt --support -3:3
FORMAT = png

all: out/principle.$(FORMAT) out/proposals.$(FORMAT) out/linear.$(FORMAT) \
    out/bioassay.$(FORMAT) out/ld50.$(FORMAT) out/ld50.csv

# Each script draws to standard output.
GNUPLOT = gnuplot -d -e "set terminal $(TERMINAL.$(FORMAT))" frame.gp $< >$@
TERMINAL.png = pngcairo size 900,520
TERMINAL.svg = svg size 900,520 background 'white'
TERMINAL.pdf = pdfcairo size 7,4

out/normal.csv: demo-data.txt | out
	rsample $(NORMAL) --curves -3:3:0.01 >$@
out/linear.csv: demo-data.txt demo-knots.txt | out
	rsample $(LINEAR) --curves -3:3:0.01 >$@
out/trace.csv: demo-data.txt | out
	rsample $(NORMAL) --proposals 200 --trace --seed 1 >$@

out/principle.$(FORMAT): principle.gp out/normal.csv
	$(GNUPLOT)
out/proposals.$(FORMAT): proposals.gp out/normal.csv out/trace.csv
	$(GNUPLOT)
out/linear.$(FORMAT): linear.gp out/linear.csv
	$(GNUPLOT)

# The log odds of death are a + b * dose, under a flat prior.
out/bioassay.csv: bioassay.csv | out
	rsample --data $< --log-likelihood 'deaths*(a+b*dose) - animals*softplus(a+b*dose)' \
	    --support a=-5:10 --support b=-10:60 -n 10000 --seed 1 >$@
# The dose that kills half is -a / b, if the drug is harmful.
out/ld50.txt: out/bioassay.csv
	awk -F, 'NR > 1 && $$2 > 0 { print -$$1 / $$2 }' $< >$@
out/ld50.csv: out/ld50.txt
	LC_ALL=C sort -g $< | awk '{ x[NR] = $$1 } END { print "low,median,high"; \
	    print x[int(0.025 * NR)] "," x[int(0.5 * NR)] "," x[int(0.975 * NR)] }' >$@

out/bioassay.$(FORMAT): out/bioassay.csv
	ctbn-plot --title 'The posterior of the bioassay' -o $@ $<
out/ld50.$(FORMAT): out/ld50.txt
	ctbn-plot --xlabel 'LD50 (log g/ml)' -o $@ $<

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
