# shellcheck disable=SC2030,SC2031 # each test sets its own FILES
load common

# shows TEXT...: the SVG on standard input has each as a label.
shows() {
    ctbn-plot -o picture.svg "${FILES[@]}"
    for text; do grep -qF -- ">$text<" <(sed 's/> */>/g' picture.svg) || fail "no label '$text'"; done
}

@test "each kind of table, with its axes and legend" {
    model=$MODELS/weather.ctbn
    ctbn-expm -t 0:5:0.5,inf "$model" | shows time probability cloudy yes
    ctbn-expm -t 1e-3,1,1e3,1e6 --dwell "$model" | shows 'expected time'
    ctbn-expm --joint "$model" | shows state 'cloudy, rain at time 5000' 'yes, no'
    ctbn-sample -n 2 -T 9 --seed 1 "$model" | shows time state rain 'sample 1'
    printf 'time,A\n0,u\n1,d\n' | shows A d
    ctbn-sample --seed 1 "$model" | ctbn-learn --stats | shows moves 'no>yes rain=no' 2000
    ctbn-expm --loglik --evidence "$DATA"/evidence/jump.{evidence.csv,ctbn} | shows log-likelihood -2.5
    rsample --density 'exp(-x^2)' --curves -3:3:0.1 | shows x density 'target q' 'envelope M g'
    rsample --density 'exp(-x^2)' --proposal normal:0,2 --trace -n 50 | shows accepted rejected
    rsample --density 'exp(-x^2)' | shows x density
}

@test "exact over sampled, with error bands or bars" {
    FILES=(exact.csv sampled.csv)
    for times in 0:5:0.5 2; do
        ctbn-expm -t "$times" "$MODELS/weather.ctbn" >exact.csv
        ctbn-sample -n 50 -T 5 --seed 1 "$MODELS/weather.ctbn" | ctbn-posterior -t "$times" >sampled.csv
        shows exact sampled '± 2 s.e.'
    done
}

@test "text, PNG and PDF" {
    ctbn-expm -t 0:5:0.5 "$MODELS/weather.ctbn" >'-a=b c.csv'
    ctbn-plot -- '-a=b c.csv' | grep cloudy
    ctbn-plot -o "it's.png" './-a=b c.csv'
    head -c 4 "it's.png" | grep PNG
    ctbn-plot './-a=b c.csv' -o p.pdf
    head -c 4 p.pdf | grep PDF
    refused 2 'svg' ctbn-plot -o p.gif
    refused 1 'stdin:1: this is a model.*expected results' ctbn-plot <"$MODELS/weather.ctbn"
}

@test "names appear as typed and are never run" {
    name="a_b \`touch $PWD/ran\` 'q' @x \$1 100%d \\n {é}^2"
    printf 'variable "%s" "%s" "z""z"\ncim "%s"\n. 1\n1 .\n' "$name" "$name" "$name" >m.ctbn
    ctbn-expm -t 0,1 m.ctbn | shows "$name" 'z"z'
    ctbn-expm -t 1 m.ctbn | shows "$name" 'z"z'
    ctbn-sample -T 9 --seed 1 m.ctbn | shows "$name" 'z"z'
    [ ! -e ran ]
}

@test "titles, labels and sizes" {
    FILES=(--title "Rain: 5.5% - it's +/=, 'so'" --xlabel 'days, 0.5' --ylabel 'P(x=1)' --size 640x333)
    for choice in rain '.'; do
        ctbn-expm -t 0:5:0.5 --match "$choice" --dwell "$MODELS/weather.ctbn" | shows "${FILES[1]}" "${FILES[3]}" "${FILES[5]}"
        grep -q 'viewBox="0 0 640 333"' picture.svg
    done
    grep -o 'dasharray="[^"]*"\|dasharray='"'[^']*'" picture.svg | count . | awk '{ exit !$1 }'
    ctbn-expm "$MODELS/weather.ctbn" | ctbn-plot --size 40x30 | awk '{ wide += length($0) > 40 } END { exit wide || NR < 25 }'
    refused 2 WIDTHxHEIGHT ctbn-plot --size 800
}

# data N: the N-th block of numbers in the script for the tables on standard input.
data() {
    ctbn-plot -o picture.gp "${FILES[@]}"
    sed -n "/^.D$1 <</,/^END/p" picture.gp | sed '1d; $d'
}

@test "tables are read as by the other tools" {
    printf 'My results\n\nTime;Var;State;Probability\n0;A;up;1\n1,5;A;up;0,25\n' | data 1 | is '0 1 NaN NaN 1.5 0.25 NaN NaN'
    log=$'time,var,state\n0,A,u\n2,A,d\n3,A,u\n5,A,u'
    refused 1 'use --entered' ctbn-plot <<<"$log"
    FILES=(--entered)
    data 1 <<<"$log" | is '0 2 2 2 2 1 3 1 3 2 5 2'
}

@test "means with bands, parameters with intervals, and observations on a curve" {
    ctbn-sample -n 50 --seed 1 --totals -t 0:5:1 --mean jobs "$MODELS/queue.ctbn" | ctbn-posterior | shows jobs mean '± 2 s.e.'
    printf 'param,estimate,stderr,lower,upper\nq12,0.1,0.01,0.08,0.12\nb,-20,nan,nan,nan\n' | shows q12 'b (not determined)'
    printf 'time,until,var,state\n1,2,rain,yes\n3,,cloudy,no\n' >e.csv
    FILES=(e.csv -)
    ctbn-expm -t 0:5:0.5 --var rain --evidence e.csv "$MODELS/weather.ctbn" | shows 'seen yes' cloudy observed
    ctbn-sample -n 9 -T 9 --seed 1 "$MODELS/weather.ctbn" >e.csv
    ctbn-expm -t 0,1 "$MODELS/weather.ctbn" | refused 1 'cannot share' ctbn-plot - e.csv
}

@test "a scatter, a histogram under curves, and heights that no double holds" {
    printf 'dose,t\n0.5,1.5\n0.25,0.75\n' | shows dose t
    printf 'a,b\n0.5,1.5\n0.25,-0.75\n' | data 1 | is '0.5 1.5 0.25 -0.75'
    rsample --density 6*x --support 0:1 --curves 0:1:0.1 >curves.csv
    rsample --density 6*x --support 0:1 -n 100000 --seed 1 >draws.txt
    FILES=(draws.txt curves.csv)
    data 1 | awk '{ slope += $2 / $1 / 50 * (NR > 47) } END { print slope }' | is 6 0.05
    FILES=()
    rsample --log-density '1437*log(x)+1543*log1p(-x)' --support 0:1 --trace --seed 1 >trace.csv
    shows 'density, in units of 1e-897' <trace.csv
    data 1 <trace.csv | awk '$5 > top { top = $5 } END { exit top < 1 || top > 10 }'
}

@test "a long curve is thinned, and keeps its spikes" {
    awk 'BEGIN { print "time,name,mean"; for (t = 0; t <= 1e5; t++) print t ",m," (t == 31415 ? 9 : t == 27182 ? -9 : t % 2) }' | data 1 >rows
    awk '$2 == 9 || $2 == -9 || $1 == 0 || $1 == 1e5 { print $1 } END { exit NR > 6000 }' rows | is '0 27182 31415 100000'
}

@test "lower and upper are a band" {
    printf '%s\n' time,name,mean,lower,upper 0,m,2,1,4 1,m,3,2,7 >band.csv
    data 1 <band.csv | is '0 2 1 4 1 3 2 7'
    grep -q 'D1 .* filledcurves' picture.gp
    shows interval <band.csv
}

# script ARGUMENT...: the script for gnuplot.
script() {
    ctbn-plot -o picture.gp "$@" && cat picture.gp
}

# range AXIS: its ends in each panel of the script on standard input.
range() {
    sed -n "s/^$1low = \(.*\); $1high = \([^;]*\);.*/\1 \2/p"
}

event() {
    printf '%s\n' time,var,state,probability 0,event,no,1 0,event,yes,0
    awk -v p="$1" 'BEGIN { for (t = 1; t < 3; t++) print t ",event,no," 1 - t * p "\n" t ",event,yes," t * p }'
}

@test "an event is one curve, on a logarithmic axis if it is rare" {
    event 0.3 | script | count 'using 1:2|logscale y' | is 1
    event 0.3 | sed 's/no/0/; s/yes/1/' | data 1 | cut -d' ' -f2 | is '0 0.3 0.6'
    event 2e-4 | script | range y | is '1e-4 1e-3'
    grep -q '^set logscale y' picture.gp
    event 2e-4 | script --yrange 0:1e-3 | count '^set logscale' | is 0
    event 0.3 | script --log xy --yrange 0.01:2 | range y | is '0.01 2'
    count '^set logscale' <picture.gp | is 2
    refused 2 'x, y or xy' ctbn-plot --log z
    refused 2 'rising order' ctbn-plot --yrange 1:0
    refused 2 'above 0' ctbn-plot --log y --yrange -1:1
}

@test "states are chosen by name, and files are named without .csv or by labels" {
    event 0.3 >wild.csv
    event 0.1 >mutant.csv
    FILES=(--state event=no wild.csv)
    data 1 | cut -d' ' -f2 | is '1 0.7 0.4'
    refused 1 "no state 'maybe'.*'no', 'yes'" ctbn-plot --state maybe wild.csv
    FILES=(wild.csv mutant.csv)
    shows wild mutant
    FILES+=(--label "a_b @xlow \`touch ran\` \"" --label "it's \\" --title "''1\`touch ran\`")
    shows "${FILES[3]}" "${FILES[5]}" "${FILES[7]}"
    [ ! -e ran ]
    refused 2 'one --label for each file' ctbn-plot --label a wild.csv mutant.csv
}

@test "a count is a distribution over its mass, or its quantiles over time" {
    # Uniform on 10t..10t+100, of 501 states.
    awk 'BEGIN { print "time,var,state,probability"
        for (t = 0; t < 9; t++) for (n = 0; n <= 500; n++) print t ",n," n "," (n >= 10 * t && n <= 10 * t + 100) / 101 }' >n.csv
    grep '^time\|^8,' n.csv | script | range x | is '79.5 180.5'
    data 1 <n.csv | tail -1 | is '8 130 105 155'
    data 2 <n.csv | tail -1 | is '8 130 82 178'
}

@test "parameters of very different sizes get axes of their own" {
    printf '%s\n' param,estimate,stderr,lower,upper a,2e-4,1,1e-4,3e-4 b,50,1,40,60 c,-20,1,-30,-10 d,0,1,-1e-3,1e-3 |
        script | range x | is '1e-4 100 -30 -10 -1e-3 1e-3'
    printf '%s\n' draw,a,set,b 1,1e-4,7,500 2,2e-4,7,600 3,3e-4,7,900 | script | range x | is '1e-4 3e-4 500 900'
}

@test "the rows of --each are curves of one panel, a curve against a parameter, or a list" {
    printf '%s\n' k,fixed,time,name,mean 1,7,1,m,10 1,7,2,m,11 4,7,1,m,40 4,7,2,m,41 2,7,1,m,20 2,7,2,m,21 >k.csv
    shows 'k = 1' 'k = 4' <k.csv
    script k.csv | count '^set origin' | is 1
    grep -v ',2,m' k.csv | data 1 | cut -d' ' -f1,2 | is '1 10 2 20 4 40'
    sed '1s/k/draw/' k.csv | data 1 | cut -d' ' -f2 | is '10 11 NaN 40 41 NaN 20 21'
    printf '%s\n' label,clamp,time,name,mean wild,,1,m,0.25 ,A=0,1,m,inf | shows wild 'clamp A=0' 0.25 inf
    FILES=(--x k)
    data 2 <k.csv | cut -d' ' -f1,2 | is '1 11 2 21 4 41'
    refused 1 "k.csv:1: .*not 'q'.*time, k, fixed" ctbn-plot --x q k.csv
}

@test "at the size of a column, the plot fills most of the picture" {
    event 0.3 | script --size 340x240 >column.gp
    echo 'print (GPVAL_TERM_XMAX - GPVAL_TERM_XMIN) * (GPVAL_TERM_YMAX - GPVAL_TERM_YMIN) / (1. * GPVAL_TERM_XSIZE * GPVAL_TERM_YSIZE) * GPVAL_TERM_SCALE**2' >>column.gp
    gnuplot column.gp 2>share >picture.svg
    awk '{ share = $1 } END { exit share < 0.5 || share > 1 }' share
}

@test "a table that is not known is told how to be listed" {
    printf '%s\n' part,a,b,c valve,0.5,1,2 motor,0.1,2,3 >rank.csv
    refused 1 'rank.csv:2: .valve. is not.*param,estimate' ctbn-plot rank.csv
    sed '1s/part,a/param,estimate/' rank.csv | cut -d, -f 1,2 | ctbn-plot | count 'valve|motor' | is 2
}
