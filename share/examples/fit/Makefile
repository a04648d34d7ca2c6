# From a clinic's visits to fitted rates, a check of the fit, and the course that it predicts with
# and without treatment. The visits are simulated, unless you name a table:
#     make clean all VISITS=clinic.csv
VISITS = out/visits.csv
PATIENTS = 500
DRAWS = 1000
# When to compare the observed prevalence with the expected.
YEARS = 0:6:1

all: out/estimates.csv out/prevalence.png out/treated-0.csv out/treated-1.csv out/predicted.png

out/visits.csv: truth.ctbn visits.awk | out
	echo patient,treated,years,status >$@
	ctbn-sample -n $(PATIENTS) -T 8 --seed 1 $< | awk -v treated=0 -f visits.awk >>$@
	ctbn-sample -n $(PATIENTS) -T 8 --seed 1 --first $(PATIENTS) -D treated=1 $< | awk -v treated=1 -f visits.awk >>$@

out/evidence.csv: $(VISITS) | out
	ctbn-tidy --as panel --id patient --time years --var health=status --keep treated --exact health=dead $< >$@

# The fit starts from guesses, as it would with real data.
out/guess.ctbn: truth.ctbn | out
	sed 's/0[.][0-9]* in/1 in/; s/benefit -0.7/benefit 0/' $< >$@
out/fitted.ctbn: out/guess.ctbn out/evidence.csv
	ctbn-fit --model $^ >$@
out/estimates.csv: out/guess.ctbn out/evidence.csv
	ctbn-fit --table --model $^ >$@

# Observed against expected prevalence. Each patient's forecast starts from the first visit alone.
out/forecasts.csv: out/evidence.csv out/fitted.ctbn
	awk -F, '!seen[$$1]++' $< | ctbn-expm --evidence - --ahead -t $(YEARS) out/fitted.ctbn >$@
out/prevalence.csv: prevalence.awk out/evidence.csv out/forecasts.csv
	awk -v absorbing=dead -f $^ >$@
out/observed.csv out/expected.csv: out/%.csv: out/prevalence.csv
	awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) column[$$i] = i } \
	    { print $$1, $$2, $$3, (NR == 1 ? "probability" : $$column["$*"] / $$4) }' $< >$@
out/prevalence.png: out/expected.csv out/observed.csv
	ctbn-plot -o $@ --xlabel years --ylabel prevalence $^

# The course at the estimates. Then its 95% band, from the course at each draw of the parameters.
out/treated-%.csv: out/fitted.ctbn
	ctbn-expm -D treated=$* -t 0:15:0.1 $< >$@
out/draws.csv: out/fitted.ctbn out/evidence.csv
	ctbn-fit --draws $(DRAWS) --seed 1 --model $^ >$@
out/untreated.csv out/treated.csv: out/%.csv: out/draws.csv out/fitted.ctbn
	ctbn-expm --each $< -D treated=$(if $(filter treated,$*),1,0) -t 0:15:0.25 out/fitted.ctbn | ctbn-summary >$@
out/predicted.png: out/untreated.csv out/treated.csv
	ctbn-plot -o $@ --xlabel years $^

.SECONDARY:
out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
