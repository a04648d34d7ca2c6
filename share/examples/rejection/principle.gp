set title 'A proposal x is kept if a uniform height under M g(x) falls under q(x)'
X = -0.8
stats 'out/normal.csv' using (abs($1 - X) < 1e-9 ? $2 : 0):(abs($1 - X) < 1e-9 ? $3 : 0) skip 1 nooutput
Target = STATS_max_x
Envelope = STATS_max_y
set yrange [0:0.7]
set xtics add ('-0.8' X, '' -1)
set arrow from X, 0 to X, Target nohead linestyle 3 linewidth 2 front
set arrow from X, Target to X, Envelope nohead linestyle 4 front
set label 'accepted' at X, 0.5 * Target point linestyle 3 pointsize 1.6 offset 1, 0 front
set label 'rejected' at X, 0.7 * Envelope point linestyle 4 pointsize 1.6 offset 1, 0.3 front
set label sprintf("at x = -0.8 the chance is\nq / (M g) = %.2f / %.2f = %.0f%%", Target, Envelope, \
    100 * Target / Envelope) at -2.9, 0.62
plot 'out/normal.csv' using 1:2 skip 1 with filledcurves x1 linestyle 1 notitle, \
    '' using 1:2 skip 1 with lines linestyle 1 title 'target q(x)', \
    '' using 1:3 skip 1 with lines linestyle 2 title 'envelope M g(x)'
