# Estimates under default settings: each is right within its error, or is refused.
load common

FAULTS=$BATS_TEST_DIRNAME/data/faults
HIDDEN=$BATS_TEST_DIRNAME/../share/examples/hidden

# The random model of a seed. Half have no initial lines, and in a third the state s1 absorbs.
varied_model() {
    local rates=(0.1:10 0.01:3)
    ctbn-random -n $((1 + $1 % 4)) --states 2:4 --rates "${rates[$1 / 7 % 2]}" --seed "$1" |
        awk -v seed="$1" '!(/^initial/ && int(seed / 4) % 2) && !($1 == "s1" && seed % 3 == 0)'
}

@test "over 300 random models, two errors cover the exact value 92% of the time or more" {
    skip_if_sanitized
    sizes=(1 5 12 30 100 1000) horizons=(0.5 3 30 300 1)
    for seed in {1..300}; do
        varied_model "$seed" >m.ctbn
        n=${sizes[seed / 3 % 6]} horizon=${horizons[seed % 5]}
        ctbn-sample -j 1 -n "$n" -T "$horizon" --seed "$seed" m.ctbn >t.csv
        { ctbn-expm -t "$horizon" m.ctbn && ctbn-posterior -t "$horizon" t.csv; } >>instants
        { ctbn-expm -t "$horizon" --average m.ctbn && ctbn-posterior t.csv; } >>averages
    done
    for results in instants averages; do
        awk -F, '/^time/ { next }
            NF == 4 { exact[$2, $3] = $4; next }
            $5 == "nan" { next }
            { errors = ($4 - exact[$2, $3]) / $5; n++; near += errors^2 <= 4; tight += errors^2 <= 1; far += errors^2 > 25 }
            END { print n, near / n, tight / n, far / n
                exit !(n > 1200 && near / n >= 0.92 && tight / n <= 0.85 && far / n <= 0.005) }' "$results"
    done
}

@test "the sampler simulates the process that ctbn-expm solves" {
    ctbn-sample -n 10000 -T 1 --seed 1 "$FAULTS/mortal.ctbn" | ctbn-posterior -t 1 |
        agrees <(printf '%s\n' probability 0.816060279414279 0.183939720585721)
}

@test "records that end with a move are refused at later times, and the way out works" {
    cp "$FAULTS/deaths.csv" .
    for query in '-t 3' '-t 0.5,3 --average' '-t 3 --totals'; do
        read -ra flags <<<"$query"
        refused 1 'deaths.csv:3: .*ends with a move.*ctbn-learn FILE \| ctbn-expm' ctbn-posterior "${flags[@]}" deaths.csv
    done
    ctbn-posterior -t 1 deaths.csv | pick dead 4 | is 0.333333333333333
    ctbn-learn deaths.csv | ctbn-expm -t 3 | pick alive | is 0.472366552741015
    refused 1 'ctbn-learn --entered' ctbn-posterior --entered -t 3 <<<$'IdSample,time,var,state\na,0,x,u\na,1,x,d\nb,0,x,u\nb,5,x,u'
    refused 1 'ends with a move' ctbn-posterior -t 3 <<<$'IdSample,time,var,state\na,0,x,u\na,1,x,u\na,1,x,d\nb,0,x,u\nb,5,x,u'
}

@test "shards that overlap, or are of another model, are refused" {
    shard() { ctbn-sample -T 50 --totals "$@" "$MODELS/pumps.ctbn"; }
    shard -n 30 --seed 1 >a.csv
    shard -n 30 --seed 1 --first 30 >b.csv
    ctbn-posterior --totals a.csv b.csv >both.csv
    count '^shard,.*,seed-1,0,60,' <both.csv | is 1
    refused 1 'a.csv:3: .*overlap.*trajectory 0 of seed 1' ctbn-posterior a.csv a.csv
    refused 1 'overlap.*trajectory 59 ' ctbn-posterior both.csv <(shard -n 5 --seed 1 --first 59)
    refused 1 'overlap' ctbn-posterior < <(cat b.csv a.csv b.csv)
    for other in -Dlambda=2e-3 --initial=A=down --burn-in=1; do
        refused 1 'another model' ctbn-posterior a.csv <(shard --seed 2 "$other")
    done
    sed 's/1\/10/0.1 # retyped/' "$MODELS/pumps.ctbn" | ctbn-sample -n 30 -T 50 --seed 2 --totals >c.csv
    ctbn-posterior --totals a.csv c.csv | pick ^begin 6 | is 60
}

@test "the error of a state that takes nearly all the time does not cancel" {
    # 100 failures of mean 0.01 in each of 100 paths: sqrt(2 * 1e4) * 0.01 / 1e10.
    ctbn-sample -n 100 -T 1e8 --seed 2 "$FAULTS/nines.ctbn" | ctbn-posterior | pick ,A, | is '1.41e-10 1.41e-10' 0.25
    # Two stages in a row, whose times add: sqrt(6 * 1e4) * 0.01 / 1e10.
    printf 'variable A up down test\ncim A\nup -> down 1e-6\ndown -> test 100\ntest -> up 100\ninitial A 1 0 0\n' >m.ctbn
    ctbn-sample -n 400 -T 2.5e7 --seed 1 --totals m.ctbn | ctbn-posterior | pick ,up, | is 2.45e-10 0.12
    ctbn-sample -n 400 -T 2.5e7 --seed 1 m.ctbn | ctbn-posterior --joint | pick ,up, | is 2.45e-10 0.12
}

@test "a state that was never or always seen has an error near 1/n" {
    ctbn-sample -n 100 -T 1 --seed 1 "$MODELS/pumps.ctbn" >t.csv
    ctbn-posterior -t 1 --model "$MODELS/pumps.ctbn" t.csv | pick ^1, | is '0.02 0.02 0.02 0.02' 0.01
    ctbn-posterior t.csv | pick ,up, | is '0.0141 0.0141' 0.01
}

@test "a few paths that show no mixing have no error, also in variables that the slow one drives" {
    for seed in 17 {1..12}; do
        ctbn-sample -T 100 --seed "$seed" "$HIDDEN/machine.ctbn" >t.csv
        ctbn-posterior t.csv | count '[0-9]$' | is 0
        ctbn-posterior --var noise t.csv | count '[0-9]$' | is 0
        ctbn-sample -n 3 -T 100 --seed "$seed" --totals "$HIDDEN/machine.ctbn" | ctbn-posterior | count '[0-9]$' | is 0
    done
    ctbn-sample --seed 1 --initial x=up "$FAULTS/mortal.ctbn" | ctbn-posterior | pick ,x, | is 'nan nan'
    ctbn-sample --seed 1 "$MODELS/weather.ctbn" | ctbn-posterior --var rain | agrees <(ctbn-expm --average --var rain "$MODELS/weather.ctbn")
}

@test "collapsed weights are refused however few the trajectories" {
    awk 'BEGIN { print "IdSample,time,x,logweight"; for (i = 0; i < 20; i++) print int(i / 2) "," i % 2 * 100 ",a," (i > 1 ? -5 : 0) }' >t.csv
    refused 1 'effective sample size is 1.* of 10 ' ctbn-posterior -t 50 t.csv
    refused 1 'effective sample size is 1 of 2 ' ctbn-posterior -t 0 <<<$'IdSample,time,x,logweight\n0,0,a,0\n1,0,b,-20'
}

@test "stays shorter than the clock's last digit are exact in totals, and refused as text" {
    refused 1 "'unit' leaves 'switching' .*--totals" ctbn-sample -T 1e10 --seed 1 "$FAULTS/brief-state.ctbn"
    for size in 1:1e10 40:1e9; do
        ctbn-sample -n "${size%:*}" -T "${size#*:}" --seed 1 --totals "$FAULTS/brief-state.ctbn" | ctbn-posterior |
            pick switching 4 | is 2.7778e-13 0.06
    done
    sed 's/3.6e6/1e30/' "$FAULTS/brief-state.ctbn" | ctbn-sample -T 1e10 --seed 1 --totals | ctbn-posterior |
        pick switching 4 | is 1e-36 0.06
}

@test "stays that 15 digits would blur are written with all of them" {
    ctbn-sample -n 3000 -T 1.3e7 --seed 1 "$FAULTS/brief-state.ctbn" >t.csv
    ctbn-learn t.csv | awk '$1 == "switching" { print $4 }' | is 3.6e6 0.025
    # By 15 digits one in forty of these would have no length.
    awk -F, '$4 == "switching" && $2 > 1e7 { n++; ties += $2 == last } { last = $2 } END { print ties / n }' t.csv | is 0 0 0.008
}

@test "output that an error cuts short cannot pass for the whole" {
    printf 'variable x a b c\ncim x\na -> b 1\nb -> a 1\nb -> c 1e-5\nc -> a 1e20\ninitial x 1 0 0\n' >m.ctbn
    run -1 bash -c 'ctbn-sample -T 1e7 --seed 1 m.ctbn >t.csv'
    [ "$(wc -l <t.csv)" -gt 1000 ]
    refused 1 't.csv:[0-9]+: ' ctbn-posterior t.csv
}

@test "times near an observation stay in order" {
    given=(--evidence "$FAULTS/busy.evidence.csv" "$FAULTS/busy.ctbn")
    ctbn-sample -n 10000 -T 12 --seed 1 "${given[@]}" | ctbn-posterior --model "$FAULTS/busy.ctbn" |
        agrees <(ctbn-expm -t 12 --average "${given[@]}")
}
