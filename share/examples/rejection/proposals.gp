stats [*:*] 'out/trace.csv' using 5 skip 1 nooutput
set title sprintf('Of %d proposals under the envelope, the %d under the target are draws from it', \
    STATS_records, STATS_sum)
Strip = -0.05
set yrange [-0.08:0.7]
set ytics 0, 0.1
set ytics add ('draws' Strip)
set object rectangle from graph 0, first Strip - 0.018 to graph 1, first Strip + 0.018 \
    fillcolor rgb 0xeeeeee fillstyle solid noborder behind
only(verdict) = $5 == verdict ? $1 : NaN
plot 'out/trace.csv' using (only(1)):2:(0):(Strip - $2) skip 1 with vectors nohead linecolor rgb 0xb8e0d2 notitle, \
    'out/normal.csv' using 1:2 skip 1 with lines linestyle 1 title 'target q(x)', \
    '' using 1:3 skip 1 with lines linestyle 2 title 'envelope M g(x)', \
    'out/trace.csv' using (only(1)):2 skip 1 with points linestyle 3 pointsize 0.8 title 'accepted', \
    '' using (only(0)):2 skip 1 with points linestyle 4 pointsize 0.8 title 'rejected', \
    '' using (only(1)):(Strip) skip 1 with points linestyle 3 pointsize 0.6 notitle
