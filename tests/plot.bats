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
        ctbn-expm -t 0:5:0.5 --match "$choice" "$MODELS/weather.ctbn" | shows "${FILES[1]}" "${FILES[3]}" "${FILES[5]}"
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
