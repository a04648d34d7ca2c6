# What the three figures share.
set encoding utf8
set datafile separator comma
set border 3 linecolor rgb 0x555555
set tics nomirror out scale 0.6
set xlabel 'x'
set ylabel 'density'
set xrange [-3:3]
set key top right Left reverse samplen 3
set style line 1 linewidth 2.5 linecolor rgb 0x0072b2
set style line 2 linewidth 2 dashtype 2 linecolor rgb 0x444444
set style line 3 pointtype 7 linecolor rgb 0x009e73
set style line 4 pointtype 2 linewidth 2 linecolor rgb 0xd55e00
set style fill solid 0.12 noborder
