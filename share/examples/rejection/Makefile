# The three figures of the rejection sampling demo in Bayesian Data Analysis (chapter 10, demo 1),
# whose data and knots these are.
TARGET = --kde demo-data.txt --bw-factor 0.48
NORMAL = $(TARGET) --proposal normal:0,1.1
LINEAR = $(TARGET) --proposal linear:demo-knots.txt --support -3:3
FORMAT = png

all: out/principle.$(FORMAT) out/proposals.$(FORMAT) out/linear.$(FORMAT)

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

include ../common.mk
