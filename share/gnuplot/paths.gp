# One variable's trajectories as steps, each shifted a little so that none hides another.
set title Title[p] offset 0, -0.5
set xlabel (p == Panels ? 'time' : '')
set ylabel 'state' offset -1, 0
set autoscale xfix
set yrange [0.6:States[p] + 0.4]
set lmargin Widest + 10
unset ytics
set ytics nomirror scale 0 ()
rank(s) = Rank[Before[p] + int(s)]
plot for [i = 1:Paths] sprintf('path-%d-%d', p, i) using 1:(rank($2) + 0.07 * !Text * (i - (Paths + 1) / 2.0)) \
    with lines linewidth 1.5 linecolor rgb colour(i) title (Paths > 1 ? 'sample ' . Path[i] : ''), \
    for [s = 1:States[p]] sprintf('path-%d-1', p) every ::0::0 \
        using 1:(rank(s)):ytic((rank(s) - 1) % stride(6) ? '' : name(s)) with points pointtype -1 notitle
