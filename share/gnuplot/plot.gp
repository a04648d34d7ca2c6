# For ctbn-plot: sets up the page for Format, and draws each panel with the file for its Kind.
load 'style.gp'
load 'figure.gp'
Text = Format eq 'text'
Columns = Text || Kind eq 'paths' || Panels < 4 ? 1 : 2
Rows = (Panels + Columns - 1) / Columns
Width = Columns == 1 ? 800 : 1300
Widest = 0
do for [i = 1:Panels * (Kind eq 'bars' || Kind eq 'paths')] { Widest = Longest[i] > Widest ? Longest[i] : Widest }
# Bars leave room for slanted names.
Height = Rows * ((Rows == 1 ? 450 : Kind eq 'paths' ? 190 : 270) + (Kind eq 'bars' ? 7 * (Widest < 40 ? Widest : 40) : 0))
if (Text) { set terminal dumb noenhanced size 79, (Rows == 1 ? 24 : 16 * Rows); set tics scale 0 }
if (Format eq 'svg') { set terminal svg noenhanced size Width, Height font 'sans,13' background 'white' }
if (Format eq 'png') { set terminal pngcairo noenhanced size Width, Height font 'sans,11' }
if (Format eq 'pdf') { set terminal pdfcairo noenhanced size Width / 100.0, Height / 100.0 font 'sans,12' }

name(s) = Name[Before[p] + s]
law(s, t) = sprintf('law-%d-%d-%d', p, s, t)
# Of many states, only some are named on an axis. Names go there through xtic() and ytic(), since
# 'set xtics' would take them for formats, and cut them short.
stride(most) = (States[p] + most - 1) / most
set multiplot layout Rows, Columns
do for [p = 1:Panels] { load Kind . '.gp' }
unset multiplot
