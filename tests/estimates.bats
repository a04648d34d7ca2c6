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

# bats test_tags=long
@test "over 300 random models, two errors cover the exact value 92% of the time or more" {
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

# covers EXACT LEAST WIDEST: over the runs on standard input, two errors cover each exact mean in at
# least that share, and the mean error is at most so many times the true spread.
covers() {
    awk -F, -v least="$2" -v widest="$3" '/^time/ { next }
        FILENAME != "-" { exact[$1 "," $2] = $3; next }
        { k = $1 "," $2; off = ($3 - exact[k])^2; runs[k]++; near[k] += $4 != "nan" && off <= 4 * $4^2; squares[k] += off; error[k] += $4 }
        END { for (k in exact) {
                share = near[k] / runs[k]; width = error[k] / sqrt(squares[k] * runs[k])
                if (share < least || width > widest) { print k, share, width; bad = 1 } }
            exit bad || !length(runs) }' "$1" -
}

# seeds COUNT ARGUMENT...: the estimates from totals, for so many seeds.
seeds() {
    for seed in $(seq "$1"); do ctbn-sample -j 1 --seed "$seed" --totals "${@:2}" | ctbn-posterior; done
}

@test "two errors cover means that nearly always have one value, at any scale, sign and offset" {
    skip_if_sanitized
    { cat "$FAULTS/part.ctbn" && sed 's/A/B/' "$FAULTS/part.ctbn"; } >m.ctbn
    question=(-t '1,4,12')
    for formula in '[A=down]' '[A=up]' '0.1+[A=down]' '1e9-[A=down]' '0-1e6*[A=down]' '1e-9*[A=up]' \
        '5+10*[A=down]-[B=down]' '[A=down]+1000*[B=down]'; do
        question+=(--mean "$formula")
    done
    for measure in --mean=1+[B=up] --average; do
        seeds 200 -n 1000 "${question[@]}" "$measure" m.ctbn | covers <(ctbn-expm "${question[@]}" "$measure" m.ctbn) 0.93 6
    done
}

@test "two errors cover entries and first passage, rare or nearly sure" {
    skip_if_sanitized
    grep -v '^down' "$FAULTS/weak-part.ctbn" >m.ctbn
    for question in '--entries --average' '--first-passage --mean 1e3'; do
        read -ra words <<<"-t 0.01,0.15,17,25 --event A=down $question"
        seeds 200 -n 100 "${words[@]}" m.ctbn | covers <(ctbn-expm "${words[@]}" m.ctbn) 0.93 6
    done
}

@test "the error of an ordinary mean is the standard deviation over the root of n" {
    # A Poisson count of mean 4, in a range that is far larger. Its average has the variance 4/3.
    printf 'variable n 0..500\ninitial n = 0\ncim n\nn -> n+1 1\n' >m.ctbn
    draw=(ctbn-sample -n 4000 --seed 1 --totals -t 4 --mean n --mean '1e12-n' --mean '1e-9*n' m.ctbn)
    "${draw[@]}" | ctbn-posterior | pick ^4 | is '0.03162 0.03162 3.162e-11' 0.05
    "${draw[@]}" --average | ctbn-posterior | pick ^4 | is '0.01826 0.01826 1.826e-11' 0.06
    # 100 failures of mean 0.01 in each of 100 paths, as for the state itself.
    ctbn-sample -n 100 -T 1e8 --seed 2 --totals --mean '[A=up]' "$FAULTS/nines.ctbn" | ctbn-posterior | pick up | is 1.41e-10 0.25
}

@test "a formula that never moved has the error of two of its jumps in n" {
    printf 'variable n 0..100\nvariable m 0..9\ninitial n = 100\ninitial m = 0\ncim n\nn -> n-1 1e-9\ncim m\nm -> m+1 1e-9\n' >m.ctbn
    ctbn-sample -n 100 --seed 1 --totals -t 1 --mean 'n^2' --mean '50*(n+m<20)' --mean '7*max(0,30-n)' --mean '3*m*[n=0]' m.ctbn |
        ctbn-posterior | pick ^1 | is '3.98 1 0.14 0.54'
}

@test "means are the same from trajectories, from totals and from shards in any order" {
    for measure in --mean=jobs --average; do
        question=(-t '0,0.01,3' --mean '1e9+[servers=2]' --mean '0-jobs^2' --event 'jobs>6' --entries "$measure")
        shard() { ctbn-sample -T 3 --seed 1 --totals "${question[@]}" "$@" "$MODELS/queue.ctbn"; }
        shard -n 200 | ctbn-posterior >whole
        ctbn-posterior --totals <(shard -n 1 --first 199) <(shard -n 150) | ctbn-posterior - <(shard -n 49 --first 150) | like whole 1e-5
        ctbn-sample -n 120 -T 3 --seed 1 "$MODELS/queue.ctbn" |
            ctbn-posterior --model "$MODELS/queue.ctbn" "${question[@]}" <(shard -n 80 --first 120) - | like whole 1e-5
    done
}

@test "stored totals of means open, and merge with new ones" {
    shard() { ctbn-sample --seed 1 --totals -t 0,1,4 --mean '[A=down]' --mean '7+[A=up]' "$@" "$FAULTS/weak-part.ctbn"; }
    ctbn-posterior "$DATA/format2/means.csv" | like <(shard -n 300 | ctbn-posterior)
    shard -n 200 --first 300 >new.csv
    shard -n 500 | ctbn-posterior >whole
    ctbn-posterior new.csv "$DATA/format2/means.csv" | like whole
    ctbn-posterior --totals "$DATA/format2/means.csv" new.csv | ctbn-posterior | like whole
    # None of 100 paths entered by 0.01; the rate is 0.2.
    ctbn-posterior "$DATA/format2/entries.csv" | pick ^0 | is 2
}

# bats test_tags=long
@test "the chains of different shards share no random numbers" {
    ring 40 >m.ctbn
    for shard in 0:0 400:400 1:0 0:1; do
        ctbn-sample -n 32 -T 1 --seed "${shard%:*}" --first "${shard#*:}" --method blocks --evidence "$FAULTS/ring-seen.csv" m.ctbn
    done >t.csv
    awk -F, '$2 > 0 && $2 < 1 { events++; repeats += seen[$2]++ } END { print (events > 500), repeats + 0 }' t.csv | is '1 0'
}

@test "an offset does not change the error of a mean over Markov chains" {
    ring 40 >m.ctbn
    question=(-t 0.6 --mean X1 --mean '1e9+X1')
    draw=(ctbn-sample -n 640 -T 1 --seed 1 --method blocks --evidence "$FAULTS/ring-seen.csv" m.ctbn)
    "${draw[@]}" | ctbn-posterior --model m.ctbn "${question[@]}" >whole
    "${draw[@]}" --totals "${question[@]}" | ctbn-posterior --totals | ctbn-posterior | like whole 1e-6
    pick 1e9 <whole | is "$(pick ,X1 <whole)" 1e-6
}

@test "a trajectory that could never be finished is refused at once" {
    for model in weather queue pumps drug; do
        refused 1 'events or more, past the limit of 1e\+12: lower -T' timeout 2 ctbn-sample -T 1e15 "$MODELS/$model.ctbn"
    done
    refused 1 'limit of 5e\+13: lower -t' timeout 2 ctbn-sample --totals -t 1e15 "$MODELS/weather.ctbn"
    refused 1 'lower --burn-in-time' timeout 2 ctbn-sample --burn-in-time 1e15 "$MODELS/weather.ctbn"
    # Each variable can stand still, but never both.
    printf 'variable a 0 1\nvariable b 0 1\ncim a\n0 -> 1 1-b\n1 -> 0 b\ncim b\n0 -> 1 a\n1 -> 0 1-a\n' >m.ctbn
    refused 1 '1e\+15 events' timeout 2 ctbn-sample -T 1e15 m.ctbn
    ctbn-sample -T 1e15 --seed 1 "$FAULTS/mortal.ctbn" | tail -n 1 | pick x 2 | is 1e15
    ctbn-sample -n 9 --seed 1 --totals -t 1e15 --event rain=yes --first-passage "$MODELS/weather.ctbn" | ctbn-posterior | pick yes 4 | is 1
}

@test "a schedule of 10,000 different rows takes little memory" {
    skip_if_sanitized
    awk 'BEGIN { print "time,lambda"; for (i = 0; i < 10000; i++) print i "," 1e-2 * (1 + i / 1000) }' >s.csv
    question=(-t 10000 --schedule s.csv "$MODELS/pumps.ctbn")
    (ulimit -d 25000 && ctbn-sample -j 1 -n 100 --seed 1 --totals "${question[@]}") |
        ctbn-posterior --model "$MODELS/pumps.ctbn" | agrees <(ctbn-expm "${question[@]}")
}
