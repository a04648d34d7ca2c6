stats 'out/linear.csv' using 2:3 skip 1 nooutput
set title sprintf('A piecewise-linear envelope fits more closely: %.0f%% of proposals are kept', \
    100 * STATS_sum_x / STATS_sum_y)
set yrange [0:0.5]
plot 'out/linear.csv' using 1:2:3 skip 1 with filledcurves linestyle 4 title 'rejected area', \
    '' using 1:2 skip 1 with filledcurves x1 linestyle 1 notitle, \
    '' using 1:2 skip 1 with lines linestyle 1 title 'target q(x)', \
    '' using 1:3 skip 1 with lines linestyle 2 title 'envelope M g(x)'
