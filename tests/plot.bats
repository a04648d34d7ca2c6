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
    refused 1 'stdin:1: expected results' ctbn-plot <"$MODELS/weather.ctbn"
}

@test "names appear as typed and are never run" {
    name="a_b \`touch $PWD/ran\` 'q' @x \$1 100%d \\n {é}^2"
    printf 'variable "%s" "%s" "z""z"\ncim "%s"\n. 1\n1 .\n' "$name" "$name" "$name" >m.ctbn
    ctbn-expm -t 0,1 m.ctbn | shows "$name" 'z"z'
    ctbn-expm -t 1 m.ctbn | shows "$name" 'z"z'
    ctbn-sample -T 9 --seed 1 m.ctbn | shows "$name" 'z"z'
    [ ! -e ran ]
}

@test "wide.awk gives a column to each state" {
    run -0 awk -f "$ROOT/share/awk/wide.awk" <<<$'time,var,state,probability,stderr\n0,A,"u, v",1,0\n0,A,d,0,0\n1,A,"u, v",0.25,0.1\n1,A,d,0.75,0.1'
    assert_output $'time,"A=u, v",A=d\n0,1,0\n1,0.25,0.75'
}
