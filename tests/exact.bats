load common

BOTH_DOWN=(--event 'A=down B=down')

@test "weather at the default time" {
    ctbn-amalgamate "$MODELS/weather.ctbn" | ctbn-expm | pick ,no, | is '0.83340275 0.91628488' 1e-8
}

@test "hard small chains to a relative 1e-9, by both routes" {
    for model in "$DATA"/exact/*.ctbn; do
        answer=${model%.ctbn}.csv
        ctbn-expm -t "$(times_of "$answer")" "$model" | sed "s/,'->,/,->,/" | like "$answer"
        ctbn-amalgamate "$model" | ctbn-expm -t "$(times_of "$answer")" | sed "s/,'->,/,->,/" | like "$answer"
    done
}

@test "closed forms at extreme times and rates" {
    ctbn-expm -t 100:101:0.5,1e18,1e300 <<<$'-1 1\n2 -2' | pick ,1, | is "$(printf '0.666666666666667 %.0s' {1..4})0.666666666666667"
    ctbn-expm -t 1e-6 --initial x=a <<<$'variable x a b c d\ncim x\na -> b 1\nb -> c 1\nc -> d 1' |
        pick ,d, | is 1.66666541667e-19
    printf 'variable x s r a b\ncim x\ns -> r 1\nr -> s 1\ns -> a 1e-120\ns -> b 3e-120\n' >m.ctbn
    ctbn-expm -t 1e130,inf --initial x=s m.ctbn | pick ',[ab],' | is '0.25 0.75 0.25 0.75'
    queue 250 1e30 1e-30 | ctbn-expm -t inf | pick ',24[89],' | is '1e-60 1'
}

@test "events, dwell and first passage of the pumps" {
    pumps() { ctbn-expm "${BOTH_DOWN[@]}" "$@" "$MODELS/pumps.ctbn"; }
    pumps -t 10,inf | pick yes | is '7.909947854e-5 1.960399922e-4'
    pumps -t 8760 --dwell | pick yes | is 1.714389524
    pumps -t 8760 --first-passage | pick yes | is 0.2858609632
    pumps -t inf --first-passage --dwell | pick event | is '26000 inf'
}

@test "averages and totals of a decay" {
    printf 'variable x up dead\ncim x\nup -> dead 1\ninitial x 1 0\n' >m.ctbn
    ctbn-expm -t 0,1e-9,10,1e12,inf --average m.ctbn | pick up | is '1 0.9999999995 0.0999954600070238 1e-12 0'
    ctbn-expm -t 0,1e-9,inf --dwell m.ctbn | pick dead | is '0 4.99999999833333e-19 inf'
}

@test "times keep their order, and a range includes its end" {
    assert_equal "$(ctbn-expm -t 5,0:0.3:0.1,inf,2 "$MODELS/weather.ctbn" >t.csv && times_of t.csv)" 5,0,0.1,0.2,0.3,inf,2
    assert_equal "$(ctbn-expm -t 0:1:0.1 --var rain "$MODELS/weather.ctbn" | wc -l)" 23
}

@test "--var, --match, --joint and --initial" {
    run -0 ctbn-expm -t 0 --joint --var 6 --match '^upt' --initial 'pain=no uptake=no|yes' "$MODELS/drug.ctbn"
    assert_output $'time,uptake,pain,probability\n0,no,no,0.5\n0,yes,no,0.5\n0,no,yes,0\n0,yes,yes,0'
    refused 2 "no variable 'snow'" ctbn-expm --var snow "$MODELS/weather.ctbn"
    refused 2 'no variable matches' ctbn-expm --match z "$MODELS/weather.ctbn"
}

@test "independent parts give what the whole matrix gives" {
    { cat "$MODELS/weather.ctbn" "$MODELS/pumps.ctbn" && ctbn-random -n 3 --states 2:3 --seed 4; } >m.ctbn
    events=(--event 'A=down rain=yes' --event 'X0=s0 cloudy=yes B=up' --event 'X1=s1 X2=s0')
    both() { ctbn-expm -t 0.5,40,inf "$@" m.ctbn | like <(ctbn-amalgamate m.ctbn | ctbn-expm -t 0.5,40,inf "$@") 1e-9 1e-10; }
    both
    both --joint --var rain --var A --var X1
    both --joint --var rain --var A --average
    both "${events[@]}"
    both "${events[@]}" --dwell
    both "${events[@]}" --first-passage
    both --event A=down --event rain=yes --first-passage
}

@test "events over sixty independent parts" {
    awk 'BEGIN { for (i = 0; i < 60; i++) print "variable c" i " up down\ncim c" i "\nup -> down 1\ninitial c" i " 1 0" }' >m.ctbn
    ctbn-expm -t 1 --event "$(printf 'c%d=down ' {0..59})" m.ctbn | pick yes | is "$(awk 'BEGIN { printf "%.15g", (1 - exp(-1))^60 }')"
    ctbn-expm -t 1 --first-passage --event=c{0..59}=down m.ctbn | pick no | is 8.75651076269652e-27
}

@test "only the ancestors are solved" {
    awk 'BEGIN { for (i = 0; i < 1000; i++) {
        print "variable X" i " a b\ncim X" i "\n. 1\n2 ."
        if (i) print "cim X" i " | X" i - 1 "=b\n. 1\n2 ." } }' >m.ctbn
    ctbn-expm -t inf --var 1 m.ctbn | pick X1 | is '0.666666666666667 0.333333333333333'
    refused 1 'too large for memory: .* joint states .*ctbn-sample' ctbn-expm m.ctbn
}

@test "matrices from elsewhere" {
    limit() { printf '%b' "$1" | ctbn-expm -t inf | pick state, | tail -n +2 | is "$2"; }
    limit '%%MatrixMarket matrix array real general\n2 2\n-1\n3\n1\n-3\n' '0.75 0.25'
    limit '%%MatrixMarket matrix coordinate integer general\n%\n2 2 3\n2 1 1\n1 2 1\n2 1 2' '0.75 0.25'
    limit '%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n2 1 5\n' '0.333333333333333 0.333333333333333 0.333333333333333'
    limit '%%MatrixMarket matrix array real symmetric\n2 2\n-1\n1\n-1\n' '0.5 0.5'
    ctbn-amalgamate --dense "$MODELS/weather.ctbn" | ctbn-expm -t 1 | pick '=' |
        is "$(ctbn-expm -t 1 --joint "$MODELS/weather.ctbn" | pick ^1)"
}

@test "a faulty matrix is refused with its line and cause" {
    bad() { printf '%b' "$3" >m && refused 1 "^ctbn-expm: m:$1: .*$2" ctbn-expm m; }
    head='%%MatrixMarket matrix coordinate real general\n2 2'
    bad 3 'cut short: it declares 2 entries and has 1' "$head 2\n1 2 1\n"
    bad 4 'more than the 1 entries' "$head 1\n1 2 1\n2 1 1\n"
    bad 3 'from 1 to 2' "$head 1\n1 3 1\n"
    bad 3 'finite rate' "$head 1\n1 2 nan\n"
    bad 3 'negative' "$head 1\n1 2 -1\n"
    bad 4 'sums to 0' "$head 2\n1 2 1\n1 1 -1.001\n"
    bad 1 'complex' '%%MatrixMarket matrix coordinate complex general\n'
    bad 1 'transpose' '-1,2\n1,-2\n'
    bad 1 'probabilities' '0.9,0.1\n0.5,0.5\n'
    bad 2 'square' '-1,1,0\n1,-1,0\n'
    bad 2 'not a finite number' '-1,1\ninf,-1\n'
    bad 2 'not a finite number' ',a,b\na,-1,NaN\nb,2,-2\n'
    bad 2 'order' ',a,b\nb,-1,1\na,2,-2\n'
}
