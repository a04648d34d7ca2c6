set terminal pngcairo size 1000,420
set datafile separator comma
set border 3
set tics nomirror out
set grid linecolor rgb 0xcccccc
set logscale xy
set autoscale xfix
set format '10^{%T}'
set xlabel 'failure rate of one pump (per hour)'
unset key
set multiplot layout 1, 2 title 'Two pumps that share a load'
set ylabel 'unavailability (both pumps down)'
plot 'out/sweep.csv' using 1:(1 - $2) skip 1 with linespoints pointtype 7 linewidth 2 linecolor rgb 0xd55e00
set ylabel 'mean time to failure (hours)'
plot 'out/sweep.csv' using 1:3 skip 1 with linespoints pointtype 7 linewidth 2 linecolor rgb 0x0072b2
unset multiplot
