# One variable at one time: a bar for each state and table, with two standard errors for a sample.
set title Title[p] . When
set xlabel (YLabel eq 'log-likelihood' ? 'subject' : YLabel eq 'moves' ? 'move' : 'state')
set ylabel YLabel
set xrange [0.4:States[p] + 0.6]
if (YLabel ne 'log-likelihood') { set yrange [0:*] }
if (YLabel eq 'probability' && States[p] <= 10) { set yrange [0:1] }
Shown = stride(Text ? 8 : 24)
unset xtics
set xtics nomirror out scale 0 ()
if (!Text && Longest[p] * States[p] / Shown > 50) { set xtics rotate by 45 right } else { set xtics norotate center }
set boxwidth 0.76 / Sources absolute
place(s, t) = s + 0.8 * (t - (Sources + 1) / 2.0) / Sources
plot for [t = 1:Sources] for [s = 1:States[p]] law(s, t) using (place(s, t)):2 with boxes \
        fillstyle solid 0.7 noborder fillcolor rgb colour(t) title (s == 1 && Sources > 1 ? Source[t] : ''), \
    for [t = 1:Sources] for [s = 1:States[p] * Sampled[t] * !Text] law(s, t) using (place(s, t)):($2 - 2 * $3):(0):(4 * $3) \
        with vectors heads size screen 0.005, 90 fixed linecolor rgb 0x222222 title (s == 1 ? '± 2 s.e.' : ''), \
    for [s = 1:States[p]:Shown] '+' every ::0::0 using (s):(0):xtic(name(s)) with points pointtype -1 notitle
