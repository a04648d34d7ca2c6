# One variable over time: a line for each state, and for a sample a band of two standard errors.
set title Title[p]
set xlabel 'time'
set ylabel YLabel
set autoscale xfix
if (YLabel eq 'probability') { set yrange [0:1] } else { set yrange [*<0:*] }
if (LogTime) { set logscale x; set format x '%g' }
Exact = int(sum [t = 1:Sources] !Sampled[t])
Named = States[p] <= 10
# The first exact table has solid lines.
dash(t) = 1 + (Sampled[t] ? Exact : 0) + (sum [k = 1:t - 1] Sampled[k] == Sampled[t])
if (Text) {
    plot for [t = 1:Sources] for [s = 1:States[p]] law(s, t) using 1:2 smooth unique \
        with lines linetype s title (t == 1 && Named ? name(s) : '')
} else {
    plot for [t = 1:Sources] for [s = 1:States[p] * Sampled[t]] law(s, t) using 1:($2 - 2 * $3):($2 + 2 * $3) \
            with filledcurves fillstyle transparent solid 0.25 noborder fillcolor rgb colour(s) notitle, \
        for [t = 1:Sources] for [s = 1:States[p]] law(s, t) using 1:2 smooth unique with lines \
            linewidth (Sampled[t] && Exact ? 1 : 2) dashtype int(dash(t)) linecolor rgb colour(s) notitle, \
        for [s = 1:States[p] * Named] keyentry with lines linewidth 2 linecolor rgb colour(s) title name(s), \
        for [t = 1:Sources * (Sources > 1)] keyentry with lines dashtype int(dash(t)) \
            linewidth (Sampled[t] && Exact ? 1 : 2) linecolor rgb 0x444444 title Source[t], \
        for [i = 1:(Exact < Sources)] keyentry with boxes fillstyle solid 0.25 noborder \
            fillcolor rgb 0x444444 title '± 2 s.e.'
}
