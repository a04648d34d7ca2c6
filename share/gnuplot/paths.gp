# One variable's trajectories as steps, each shifted a little so that none hides another.
set title Title[p] offset 0, -0.5
set xlabel (p == Panels ? 'time' : '')
set ylabel 'state'
set autoscale xfix
set yrange [0.6:States[p] + 0.4]
Widest = 0
do for [i = 1:Panels] { Widest = Longest[i] > Widest ? Longest[i] : Widest }
set lmargin Widest + 8
set ytics ()
do for [s = 1:States[p]] {
    if ((Rank[Before[p] + s] - 1) % stride(6) == 0) { set ytics add (tic(name(s)) Rank[Before[p] + s]) }
}
plot for [i = 1:Paths] sprintf('path-%d-%d', p, i) using 1:(Rank[Before[p] + int($2)] + 0.07 * !Text * (i - (Paths + 1) / 2.0)) \
    with lines linewidth 1.5 linecolor rgb colour(i) title (Paths > 1 ? 'sample ' . Path[i] : '')
