# rsample's draws as a histogram. Far outliers are left off, so that heavy tails do not flatten it.
stats 'draws' nooutput
Spread = STATS_up_quartile - STATS_lo_quartile
Low = STATS_min > STATS_lo_quartile - 5 * Spread ? STATS_min : STATS_lo_quartile - 5 * Spread
High = STATS_max < STATS_up_quartile + 5 * Spread ? STATS_max : STATS_up_quartile + 5 * Spread
Bins = STATS_records > 1e5 ? 100 : 5 + int(2 * STATS_records**(1 / 3.0))
Step = High > Low ? (High - Low) * 1.000001 / Bins : 1
set xlabel 'x'
set ylabel 'density'
set xrange [Low:Low + Bins * Step]
set yrange [0:*]
set boxwidth Step absolute
plot 'draws' using (Low + Step * (floor(($1 - Low) / Step) + 0.5)):(1.0 / Step / STATS_records) smooth frequency \
    with boxes fillstyle solid 0.7 border rgb 'white' fillcolor rgb colour(1) notitle
