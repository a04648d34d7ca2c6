# What do four failures in 3,500 pump-hours, and six repairs in 50 hours, say about a pair of pumps?
# rsample draws the two rates from their posterior, under vague log-normal priors.
DRAWS = 1000
POSTERIOR = dlnorm(lambda, log(1e-3), 2) * lambda^4 * exp(-3500*lambda) \
	* dlnorm(repair, log(0.1), 2) * repair^6 * exp(-50*repair)

all: out/rates.csv out/unreliability.png

out/draws.csv: | out
	rsample --density '$(POSTERIOR)' --support lambda=0:0.02 --support repair=0:1 -n $(DRAWS) --seed 1 >$@

out/rates.csv: out/draws.csv
	ctbn-summary $< >$@

# The chance that both have been down at once, with its 95% band.
out/unreliability.csv: out/draws.csv pair.ctbn
	ctbn-expm --each $< -t 0:8760:365 --event 'A=down B=down' --first-passage pair.ctbn | ctbn-summary >$@
out/unreliability.png: out/unreliability.csv
	ctbn-plot -o $@ --title 'Both pumps have been down at once' --xlabel hours $<

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
