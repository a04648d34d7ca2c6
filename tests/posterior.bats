load common

# Two trajectories small enough to work out by hand. The second starts late and ends early.
paths() {
    printf '%s\n' IdSample,time,var,state p,0,A,u p,0,B,x p,1,A,u p,3,B,x p,3,A,d p,4,A,u p,4,B,y \
        q,1,A,d q,1,B,x q,2,B,x q,2,A,d >t.csv
}

shares() {
    ctbn-posterior "$@" | pick '^[0-9]' "${FIELD:-4}"
}

@test "shares of time, instants and averages" {
    paths
    shares t.csv | is '0.6 0.4 0.8 0.2'
    shares -t 0,1,3,4 --var A t.csv | is '0 1 1 0 0 1 0 1'
    shares -t 2,4 --average --var A t.csv | is '0.666666666666667 0.333333333333333 0.5 0.5'
    refused 1 'no trajectory covers the time 5' ctbn-posterior -t 5 t.csv
}

@test "the standard error across trajectories, with and without weights" {
    awk -v CONVFMT=%.17g 'BEGIN { print "IdSample,time,x,logweight"
        for (i = 0; i < 100; i++) print i ",0," (i < 80 ? "b,-2000" : "a," log(4) - 2000) }' >t.csv
    ctbn-posterior -t 0 t.csv | tail -n 1 | like <(echo 0,x,b,0.5,0.0628148634537007)
    cut -d, -f1-3 t.csv | ctbn-posterior -t 0 | tail -n 1 | like <(echo 0,x,b,0.8,0.0402015126103685)
}

@test "joint laws list what was visited, or with --model everything" {
    paths
    ctbn-posterior --joint t.csv | cut -d, -f2-4 | like <(printf '%s\n' A,B,probability d,x,0.6 u,x,0.2 d,y,0 u,y,0.2)
    printf 'variable B y x z\nvariable A u d\ncim A\ncim B\n' >m.ctbn
    shares --joint --model m.ctbn t.csv | is '0.2 0.2 0 0 0.6 0'
    refused 1 "t.csv:3: .*no state 'x'" ctbn-posterior --model <(sed 's/ x / w /' m.ctbn) t.csv
}

@test "a joint law through a temporary file sums to the marginal" {
    printf 'variable slow a b\ncim slow\na -> b 1e-6\nvariable fast u d\ncim fast\n. 1\n1 .\n' >m.ctbn
    ctbn-sample -T 2.5e6 --initial slow=a --seed 3 m.ctbn >t.csv
    ctbn-posterior --joint t.csv | awk -F, '$3 == "a" { a += $4 } $2 == "u" { u += $4 } END { printf "%.15g %.15g\n", u, a }' |
        is "$(ctbn-posterior t.csv | pick ',(u|a),' 4)"
    TMPDIR=$PWD/absent refused 1 'temporary file in .*/absent' ctbn-posterior --joint t.csv
}

@test "names sort naturally" {
    printf 'time,X10,X2\n0,10,s10\n1,-1,s2\n2,9.5,s2\n' | ctbn-posterior | cut -d, -f2,3 | paste -sd' ' - |
        grep -x 'var,state X2,s2 X2,s10 X10,-1 X10,9.5 X10,10'
}

@test "entered logs and wide tables give the same result" {
    paths
    printf '%s\n' IdSample,time,var,state p,0,A,u p,0,B,x p,1,A,d p,3,B,y p,3,A,u p,4,A,u q,1,A,d q,1,B,x q,2,B,x >entered.csv
    printf '%s\n' IdSample,time,A,B p,0,u,x p,1,d,x p,3,u,y p,4,u,y q,1,d,x q,2,d,x >wide.csv
    ctbn-posterior --entered entered.csv | like <(ctbn-posterior t.csv)
    ctbn-posterior wide.csv | like <(ctbn-posterior t.csv)
    refused 1 'entered.csv:4: .*--entered' ctbn-posterior entered.csv
}

@test "a repeated header or a new file starts afresh with ids" {
    paths
    cat t.csv t.csv | ctbn-posterior | like <(ctbn-posterior t.csv t.csv)
    shares t.csv t.csv | is '0.6 0.4 0.8 0.2'
    refused 1 "stdin:13: .*'p' are not together" ctbn-posterior < <(cat t.csv && tail -n +2 t.csv)
}

@test "totals carry their query" {
    paths
    for query in '-t 1,2' '-t 2,4 --average' '--joint' '--joint -t 1,2'; do
        read -ra flags <<<"$query"
        ctbn-posterior "${flags[@]}" --totals t.csv >sums.csv
        ctbn-posterior sums.csv sums.csv | like <(ctbn-posterior "${flags[@]}" t.csv t.csv)
    done
    refused 1 'same -t' ctbn-posterior -t 1 sums.csv
    refused 1 'lack the time 3' ctbn-posterior --joint -t 3 sums.csv
}

@test "totals cut at any byte are refused, alone or before others" {
    ctbn-sample -n 20 -T 5 --seed 1 --totals "$MODELS/weather.ctbn" >whole.csv
    for ((bytes = 1; bytes < $(wc -c <whole.csv) - 1; bytes += bytes < $(wc -c <whole.csv) - 60 ? 13 : 1)); do
        run -1 ctbn-posterior < <(head -c "$bytes" whole.csv)
        run -1 ctbn-posterior < <(cat whole.csv && head -c "$bytes" whole.csv && cat whole.csv)
    done
}

@test "faulty trajectories are refused with their line and cause" {
    paths
    bad() { sed "$3" t.csv >bad.csv && refused 1 "^ctbn-posterior: bad.csv:$1: .*$2" ctbn-posterior bad.csv; }
    bad 7 'cut short' "8,\$d"
    bad 6 'time goes back' 6s/3/2/
    bad 4 'negative' 4s/1/-1/
    bad 4 'not a finite number' 4s/1/NaN/
    bad 4 'date' 4s/1/2024-01-31/
    bad 4 'state is missing' 4s/,u//
    bad 4 '5 fields' 4s/1/1,5/
    bad 4 'quote' '4s/u/u"x"/'
    bad 1 'no state column' 1s/state/value/
    bad 1 'no rows' "2,\$d"
}
