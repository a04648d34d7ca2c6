# One run of ctbn-sample, in shards on several machines, by GNU parallel:
#     make HOSTS=:,node1,node2        (":" is this machine)
# Each host needs ssh access without a password, rsync, and ctbn-sample on its PATH or at SAMPLE.
MODEL = drug.ctbn
HOSTS = :
SAMPLE = ctbn-sample
SHARDS = 8
EACH = 1000
OPTIONS = -T 100 --seed 1
TRIES = 3
PARALLEL_FLAGS =

all: out/result.csv

# A trajectory depends only on the seed and its id, so the shards add up to one run, wherever and
# however often each is tried. parallel copies the model to a scratch folder on each host, keeps only
# the output of a shard's last try, and fails if any shard fails on every try. With --quote
# the shell that runs a shard gets each word as it is, so an option may hold > or a space.
out/totals.csv: $(MODEL) | out
	cp $< out/model.ctbn
	awk 'BEGIN { for (i = 0; i < $(SHARDS); i++) printf "%.0f\n", i * $(EACH) }' >out/firsts
	cd out && parallel --quote -I @FIRST@ --sshlogin '$(HOSTS)' --retries $(TRIES) --keep-order --joblog jobs.log \
	    $(if $(filter-out :,$(HOSTS)),--workdir ... --transferfile model.ctbn --cleanup) $(PARALLEL_FLAGS) \
	    $(SAMPLE) -j 1 --totals --first @FIRST@ -n $(EACH) $(OPTIONS) model.ctbn :::: firsts >totals.csv

# Totals end with a closing row, so a shard that was cut short is refused here.
out/result.csv: out/totals.csv
	ctbn-posterior --model $(MODEL) $< >$@

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
