# A k-out-of-n station. What is the best number of repair crews, and will it last through a flood?
PUMPS = 8
CREWS = 1 2 3 4

all: out/crews.csv out/mission.png

out/station.ctbn: station.awk | out
	awk -v n=$(PUMPS) -f $< >$@

# In the long run: the share of time in an outage and the cost of an hour. Then the mean time to the
# first outage, which is the time spent in the event's "no".
out/crews-%.csv: out/station.ctbn
	ctbn-expm -D crews=$* -t inf --mean outage --mean cost $< >$@.means
	ctbn-expm -D crews=$* -t inf --event outage --first-passage --dwell $< >$@.time
	awk -F, 'FNR > 1 && !/yes/ { row = row "," $$NF } END { print "$*" row }' $@.means $@.time >$@
	rm $@.means $@.time

out/crews.csv: $(CREWS:%=out/crews-%.csv)
	echo crews,unavailability,cost,mttf | cat - $^ >$@

# A phased mission: the load, the crews and the number of pumps needed all change.
out/mission.csv: out/station.ctbn mission.csv
	ctbn-expm --schedule mission.csv -t 0:400:1 --event outage --first-passage $< >$@

out/mission.png: out/mission.csv
	ctbn-plot -o $@ --title 'There has been an outage' --xlabel hours $<

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
