set terminal pngcairo size 800,450
set datafile separator comma
set border 3
set tics nomirror out
set logscale xy
set title 'Sampled against exact, at time 2'
set xlabel 'trajectories'
set ylabel 'error of a probability (root mean square)'
set key outside right top Left reverse
plot 'out/errors.csv' using 1:3 skip 1 with lines linewidth 2 linecolor rgb 0x0072b2 title 'standard error', \
    '' using 1:2 skip 1 with points pointtype 7 pointsize 1.2 linecolor rgb 0xd55e00 title 'actual error'
