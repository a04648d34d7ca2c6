# A Boolean network: how does the cell's fate change when one node is held off?
START = --initial 'Damage=1 Sensor=0 Guard=0 Brake=0 Repair=0 Death=0 Growth=0'
QUESTION = -t 0:12:0.2 --var Damage --var Death --var Growth
CELLS = wild Guard Repair
clamp = $(if $(filter wild,$1),,--clamp $1=0)

all: $(CELLS:%=out/%.png) out/screen.csv

out/damage.ctbn: damage.bnet | out
	ctbn-import $< >$@

out/%-exact.csv: out/damage.ctbn
	ctbn-expm $(START) $(call clamp,$*) $(QUESTION) $< >$@
out/%-sampled.csv: out/damage.ctbn
	ctbn-sample -n 2000 --seed 1 --totals $(START) $(call clamp,$*) $(QUESTION) $< | ctbn-posterior >$@

out/%.png: out/%-exact.csv out/%-sampled.csv
	ctbn-plot -o $@ $^

# A screen of all single knock-outs, for the chance that the cell dies in the end.
out/knock-outs.csv: out/damage.ctbn
	awk 'BEGIN { print "label,clamp\nwild," } $$1 == "variable" { print $$2 "," $$2 "=0" }' $< >$@
out/screen.csv: out/knock-outs.csv out/damage.ctbn
	ctbn-expm --each $< $(START) -t inf --mean Death out/damage.ctbn >$@

.SECONDARY:
out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
