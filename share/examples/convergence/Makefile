# The error of a sampled probability falls as 1 / sqrt(n), and its standard error says by how much.
MODEL = out/random.ctbn
SIZES = 30 100 300 1000 3000 10000 30000 100000

all: out/errors.csv out/errors.png

out/random.ctbn: | out
	ctbn-random -n 8 --states 3 --max-parents 2 --rates 0.1:2 --seed 1 >$@

out/exact.csv: $(MODEL) | out
	ctbn-expm -t 2 $< >$@
out/sampled-%.csv: $(MODEL) | out
	ctbn-sample -n $* -T 2 --seed $* $< | ctbn-posterior -t 2 --model $< >$@

# Root mean squares over all states; the two tables have the same rows.
out/error-%.csv: out/exact.csv out/sampled-%.csv
	paste -d, $^ | awk -F, 'NR > 1 { error += ($$8 - $$4)^2; claimed += $$9^2 } \
	    END { print "$*," sqrt(error / (NR - 1)) "," sqrt(claimed / (NR - 1)) }' >$@
out/errors.csv: $(SIZES:%=out/error-%.csv)
	echo n,error,stderr | cat - $^ >$@

out/errors.png: errors.gp out/errors.csv
	gnuplot -d $< >$@

out: ; mkdir -p out
clean: ; rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
