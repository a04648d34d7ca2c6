# From a clinic's visits to fitted rates, and the course that they predict with and without treatment.
PATIENTS = 500

all: out/estimates.csv out/predicted.png

out/visits.csv: truth.ctbn visits.awk | out
	echo patient,treated,years,status >$@
	ctbn-sample -n $(PATIENTS) -T 8 --seed 1 $< | awk -v treated=0 -f visits.awk >>$@
	ctbn-sample -n $(PATIENTS) -T 8 --seed 1 --first $(PATIENTS) -D treated=1 $< | awk -v treated=1 -f visits.awk >>$@

out/evidence.csv: out/visits.csv
	ctbn-tidy --as panel --id patient --time years --var health=status --keep treated --exact health=dead $< >$@

# The fit starts from guesses, as it would with real data.
out/guess.ctbn: truth.ctbn | out
	sed 's/0[.][0-9]* in/1 in/; s/benefit -0.7/benefit 0/' $< >$@
out/fitted.ctbn: out/guess.ctbn out/evidence.csv
	ctbn-fit --model $^ >$@
out/estimates.csv: out/guess.ctbn out/evidence.csv
	ctbn-fit --table --model $^ >$@

out/treated-%.csv: out/fitted.ctbn
	ctbn-expm -D treated=$* -t 0:15:0.1 $< >$@
out/predicted.png: out/treated-0.csv out/treated-1.csv
	ctbn-plot -o $@ $^

.SECONDARY:
include ../common.mk
