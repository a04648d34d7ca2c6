load common

@test "the reference cases, by both routes" {
    for model in "$DATA"/evidence/*.ctbn; do
        case=${model%.ctbn}
        ctbn-amalgamate "$model" >m.mtx
        for source in "$model" m.mtx; do
            ctbn-expm -t "$(times_of "$case.csv")" --evidence "$case.evidence.csv" "$source" | like "$case.csv"
            ctbn-expm --loglik --evidence "$case.evidence.csv" "$source" | pick ^0 | like "$case.loglik" 0 1e-9
        done
    done
}

@test "likelihoods far below the range of a double" {
    decay
    loglik() { evidence "$@" && ctbn-expm --loglik --evidence e.csv m.ctbn | pick ^0; }
    loglik 0,1000,x,up | is -1000 1e-13
    loglik 1e6,,x,up | is -1e6 1e-13
    loglik 0,5000,x,up 5000,,x,dead | is -5000 1e-13
    awk 'BEGIN { print "time,var,state"; for (t = 1; t <= 5000; t++) print t ",x,up" }' >e.csv
    ctbn-expm --loglik --evidence e.csv m.ctbn | pick ^0 | is -5000 1e-13
}

@test "an explanation that fell behind by e^-2000 can catch up" {
    printf 'variable k a b\ncim k\nvariable x u d\ncim x | k=a\n. 1\n3 .\ncim x | k=b\n. 3\n1 .\ninitial x 1 0\n' >m.ctbn
    evidence 0,1000,x,u 1000,2000,x,d
    ctbn-expm -t 0,1000,3000 --var k --evidence e.csv m.ctbn | pick k,a | is '0.25 0.25 0.25'
}

@test "a state that dies out unseen does not slow a long record" {
    printf 'variable k a b\ncim k\na -> b 2\nvariable x u d\ncim x | k=a|b\n. 50\n50 .\n' >m.ctbn
    awk 'BEGIN { print "time,var,state"; for (t = 1; t <= 3000; t++) print t ",x,u" }' >e.csv
    ctbn-expm -v --loglik --evidence e.csv m.ctbn 2>notes | pick ^0 | is -2079.44154167984 1e-13
    count 'wide numbers' <notes | is 0
}

@test "very unlikely evidence on a large chain keeps the tolerance" {
    for i in {0..9}; do printf 'variable X%d a b\ncim X%d\n. 1\n1 .\ninitial X%d 1 0\n' "$i" "$i" "$i"; done | ctbn-amalgamate >m.mtx
    evidence 1e-6,,X{0..9},b
    ctbn-expm -t 2.5e-7 --evidence e.csv m.mtx | pick X4,b | is "$(awk 'BEGIN { printf "%.15g", 0.25 + 1.875e-13 }')" 0 1e-10
    ctbn-expm --loglik --evidence e.csv m.mtx | pick ^0 | is -138.155115579641 0 1e-9
}

@test "long gaps and intervals on a large chain" {
    ring 12 >m.ctbn
    evidence 1e9,,X0,+1
    ctbn-expm --loglik --evidence e.csv m.ctbn | pick ^0 | is -0.693147180559945
    { ring 12 && printf 'variable x up dead\ncim x\nup -> dead 2\ninitial x 1 0\n'; } | ctbn-amalgamate >m.mtx
    evidence 0,3000,x,up
    ctbn-expm --loglik --evidence e.csv m.mtx | pick ^0 | is -6000 1e-12
}

@test "filtering, smoothing, and the average of a bridge" {
    decay
    evidence 2,,x,dead
    ctbn-expm -t 1,2,inf --filter --evidence e.csv m.ctbn | pick up | is '0.367879441171442 0 0'
    ctbn-expm -t 1 --evidence e.csv m.ctbn | pick up | is 0.268941421369995
    ctbn-expm -t 0,2,9 --dwell --evidence e.csv m.ctbn | pick up | is '0 0.686964714500669 0.686964714500669'
}

@test "a filtered dwell conditions all of [0,t] on what was seen up to t" {
    evidence 2,,x,up
    ctbn-expm --filter --dwell -t 1,2,3 --evidence e.csv "$DATA/faults/mortal.ctbn" | pick dead |
        is '0.683939720585721 0 0.367879441171442'
    # At 1.5 the interval is known only that far.
    evidence 0.5,,cloudy,yes 1,2,rain,no 2,,rain,yes 3,,cloudy,no
    ctbn-expm --filter --average -t 0.7,0.9,1.5,2,4 --evidence e.csv "$MODELS/weather.ctbn" >filtered.csv
    known() {
        evidence 0.5,,cloudy,yes "${@:2}"
        ctbn-expm --average -t "$1" --evidence e.csv "$MODELS/weather.ctbn" | tail -n +2 | like <(grep "^$1," filtered.csv) 0 1e-9
    }
    known 0.9
    known 1.5 1,1.5,rain,no
    known 2 1,2,rain,no 2,,rain,yes
}

@test "many query times agree with one at a time" {
    ring 17 >m.ctbn
    evidence 0.1,,X1,+1 0.2,0.3,X4,-1 0.5,,X9,+1
    ctbn-expm -t 0:0.5:0.0125 --var X2 --evidence e.csv m.ctbn | pick '^0.2625,' |
        is "$(ctbn-expm -t 0.2625 --var X2 --evidence e.csv m.ctbn | pick X2)" 0 1e-10
}

@test "subjects are independent, and rows come in any order" {
    decay
    printf 'IdSample,time,var,state\nb,3,x,up\n"a, 1",1,x,up|dead\nb,1,x,up\n' >e.csv
    run -0 ctbn-expm --loglik --evidence e.csv m.ctbn
    like <(printf 'IdSample,loglik\nb,-3\n"a, 1",0\n') 1e-12 1e-14 <<<"$output"
    run -0 ctbn-expm -t 3 --evidence e.csv m.ctbn
    assert_line --index 0 IdSample,time,var,state,probability
    assert_line b,3,x,up,1
}

@test "a label that holds a bar matches first" {
    printf 'variable x a b "a|b"\ncim x\n' >m.ctbn
    evidence '0,,x,a|b'
    ctbn-expm -t 0 --evidence e.csv m.ctbn | pick ,x, | is '0 0 1'
    evidence '0,,x,b|a'
    ctbn-expm -t 0 --evidence e.csv m.ctbn | pick ,x, | is '0.5 0.5 0'
}

@test "impossible or faulty evidence names its row, in both tools" {
    decay
    bad() {
        evidence "${@:3}"
        refused 1 "e.csv:$1: .*$2" ctbn-expm -t 0.5 --evidence e.csv m.ctbn
        refused 1 "e.csv:$1: .*$2" ctbn-sample --evidence e.csv m.ctbn
    }
    bad 3 impossible 1,,x,dead 2,,x,up
    bad 3 impossible 0,2,x,up 1,,x,dead
    bad 2 impossible 0,,x,dead
    bad 2 "no state 'alive'" 1,,x,alive
    bad 2 'before time' 2,1,x,up
    bad 2 negative -1,,x,up
}

@test "collapsed weights are an error that gives the effective sample size" {
    awk 'BEGIN { print "IdSample,time,x,logweight"
        for (i = 0; i < 400; i++) print i ",0,a," (i < 4 ? 0 : -900) "\n" i ",1,b," (i < 4 ? 0 : -900) }' >t.csv
    refused 1 'effective sample size is 4 of 400' ctbn-posterior t.csv
    refused 1 'effective sample size is 4 of 400' ctbn-learn t.csv
    refused 1 'effective sample size is 4 of 400' ctbn-posterior <(ctbn-posterior --totals t.csv)
}

# A matrix hides that its parts are independent, so the model gives the right answer by small chains.
# bats test_tags=long
@test "evidence reaches the stiff solver, forward and backward, however unlikely" {
    skip_if_sanitized # the limit on memory is what rules out squaring
    for seed in $(seq "${STIFF_SEEDS:-3}"); do
        awk -v seed="$seed" -f "$ROOT/tests/stiff-parts.awk"
        ctbn-amalgamate m.ctbn >m.mtx
        for question in --loglik '-t 30,150' '-t 120 --event X8=1'; do
            read -ra words <<<"$question"
            echo "seed $seed: $question"
            ctbn-expm -v --memory 30M --evidence e.csv "${words[@]}" m.mtx 2>notes |
                like <(ctbn-expm --evidence e.csv "${words[@]}" m.ctbn) 1e-9 "$([[ $question == *event* ]] && echo 1e-290 || echo 1e-10)"
            grep -q 'implicit steps' notes
        done
    done
}

@test "a gap of 1e9 ends early on a chain that squaring could take, and in little memory" {
    ring 12 >m.ctbn
    evidence 1e9,,X0,+1
    ctbn-expm -v --loglik --evidence e.csv m.ctbn 2>notes | pick ^0 | is -0.693147180559945
    grep -q "4096 states by Jacobi's" notes
}

@test "a mean or an event may use a covariate, and covariates go with a schedule" {
    printf 'param z 0\nparam r 1\nvariable x up dead\ninitial x = up\ncim x\nup -> dead r * z\n' >m.ctbn
    printf 'id,time,var,state,z\n1,0,x,up,1\n1,1,,,2\n1,2,x,up,1e-3\n2,0,x,up,1000\n' >e.csv
    printf 'time,r\n1.5,3\n3,500\n' >s.csv
    given=(--evidence e.csv --schedule s.csv m.ctbn)
    ctbn-expm --loglik "${given[@]}" | pick '^[12]' | is '-5 0' 1e-12 1e-15
    ctbn-expm -t 0.5,1,1.5,2,4 --mean 'z * r * [x=up]' "${given[@]}" | pick ^1 |
        is "$(awk 'BEGIN { printf "1 2 6 0.003 %.17g", 0.5 * exp(-0.503) }')"
    ctbn-expm -t 0.5,1,2 --event 'z > 1.5 && [x=up]' "${given[@]}" | pick '^1.*yes' | is '0 1 0'
    # The integral of the hazard, after the evidence, is the chance of death.
    ctbn-expm -t 1.75,4 --dwell --mean 'z * r * [x=up]' "${given[@]}" | pick '^[12]' |
        is "$(awk 'BEGIN { printf "3.5 %.17g 1 1", 6 - exp(-0.503) }')"
    ctbn-expm -t 1.75 --filter --average --mean z "${given[@]}" | pick ^1 | is "$(awk 'BEGIN { printf "%.17g", 2.5 / 1.75 }')"
    printf 'time,z\n1,3\n' >s.csv
    refused 1 "e.csv:1: .*'z' is a covariate, so --schedule cannot set it" ctbn-expm "${given[@]}"
}

@test "a formula that is undefined where only a later start leads is an error" {
    printf 'variable n 0..2\ninitial n = 1\ncim n\n1 -> 2 1\n' >m.ctbn
    evidence 0,,n,0
    refused 1 'undefined or infinite' ctbn-expm -t 1 --start first --mean 1/n --evidence e.csv m.ctbn
}
