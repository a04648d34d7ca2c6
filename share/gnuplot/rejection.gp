# rsample's target and envelope, with any proposals between them.
set xlabel 'x'
set ylabel 'density'
set autoscale xfix
set yrange [0:*]
Size = Accepted + Rejected > 2000 ? 0.25 : 0.6
plot for [i = 1:(Rejected > 0)] 'rejected' with points pointtype 2 pointsize Size linecolor rgb colour(2) title 'rejected', \
    for [i = 1:(Accepted > 0)] 'accepted' with points pointtype 7 pointsize Size linecolor rgb colour(3) title 'accepted', \
    Curves using 1:2 smooth unique with lines linewidth 2 linecolor rgb colour(1) title 'target q', \
    Curves using 1:3 smooth unique with lines linewidth 2 dashtype 2 linecolor rgb colour(7) title 'envelope M g'
