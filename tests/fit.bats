load common

FAULTS=$DATA/faults

# looks MODEL COUNT HORIZON GAP PATTERN SEED
looks() {
    ctbn-sample -n "$2" -T "$3" --seed "$6" "$1" | awk -v horizon="$3" -v gap="$4" -v seen="$5" -f "$ROOT/tests/looks.awk"
}

# The true values of a model, as a table for `agrees`.
truth() {
    awk 'BEGIN { print "param,value" } $1 == "param" { print $2 "," $3 }' "$1"
}

# scaled MODEL FACTOR: its rates are that many times too large.
scaled() {
    awk -v factor="$2" '$1 == "param" && $5 == "0:inf" { $3 *= factor } 1' "$1"
}

mortal() {
    printf '# A life.\nparam rate 1 in 0:inf  # a guess\n%bvariable x up dead\ninitial x = up\ncim x\nup -> dead %s\n' "${1:-}" "${2:-rate}" >m.ctbn
    printf 'id,time,var,state,entered,z\n1,2,x,dead,1,0\n2,3,x,dead,1,0\n3,5,x,up,0,1\n' >lives.csv
    cut -d, -f1-5 lives.csv >plain.csv
}

illness() {
    printf '%s\n' 'param a 0.5 in 0:inf' 'param b 0.3 in 0:inf' 'param c 0.2 in 0:inf' 'variable h 1 2 3' 'initial h = 1' \
        'cim h' '1 -> 2 a' '2 -> 1 b' '2 -> 3 c'
}

height() {
    awk '/^# Fitted.*log-likelihood/ { print $NF }'
}

# groups U0 U1 V0 V1 RATE: of 50 subjects in each of three groups, 20 fall ill within a unit of time at
# (U0, V0), 10 at (U1, V0) and 30 at (U0, V1).
groups() {
    printf '%s\n' 'param u 0' 'param v 0' 'param q 0.1 in 0:inf' 'param a 0' 'param b 0' 'variable s well ill' \
        'initial s = well' 'cim s' "well -> ill $5" >m.ctbn
    printf '%s\n' id,time,var,state,u,v,n "1,1,s,ill,$1,$3,20" "2,1,s,well,$1,$3,30" "3,1,s,ill,$2,$3,10" \
        "4,1,s,well,$2,$3,40" "5,1,s,ill,$1,$4,30" "6,1,s,well,$1,$4,20" >seen.csv
}

# effect ILL STEP: the log of a group's rate over the first group's, and its error, for a unit of the covariate.
effect() {
    awk -v ill="$1" -v step="$2" 'function rate(k) { return -log(1 - k / 50) }
        function variance(k) { return k / (50 - k) / 50 / rate(k)^2 }
        BEGIN { printf "%.9g %.9g\n", log(rate(ill) / rate(20)) / step, sqrt(variance(ill) + variance(20)) / step }'
}

# has_effects U0 U1 V0 V1 RATE
has_effects() {
    groups "$@"
    ctbn-fit --model m.ctbn --start zero --weights n --table seen.csv 2>said | grep '^[ab],' | cut -d, -f2,3 | tr , ' ' |
        is "$(effect 10 "$(awk "BEGIN { print $2 - $1 }")") $(effect 30 "$(awk "BEGIN { print $4 - $3 }")")" 1e-3
    refute_regex "$(cat said)" 'not determined'
}

@test "two deaths in ten years: the closed forms of the estimate, its error and its interval" {
    mortal
    ctbn-fit --model m.ctbn --start zero --table plain.csv |
        like <(printf 'param,estimate,stderr,lower,upper\nrate,0.2,0.14142136,0.050019531,0.79968763\n') 1e-4
    run -0 ctbn-fit --model m.ctbn --start zero <plain.csv
    assert_line '# A life.'
    assert_line --regexp '^param rate 0\.(2|20000|19999)[0-9]* in 0:inf  # a guess$'
    assert_line --regexp '^# .*log-likelihood -5\.218875'
    refused 2 'plain.csv:2: .*say --start first' ctbn-fit --model m.ctbn plain.csv
    refused 1 'nothing to fit' ctbn-fit --model m.ctbn --start zero --fix rate plain.csv
    refused 2 "no parameter 'rte'" ctbn-fit --model m.ctbn --start zero --fix rte plain.csv
}

@test "a model without parameters has its rates fitted, in matrices too" {
    mortal
    printf 'variable x up dead\nvariable y a\ncim y\ninitial x = up\ncim x | y=a\n  -3 3  # guess\n  0 0\n' >bare.ctbn
    ctbn-fit --model bare.ctbn --start zero --table plain.csv | pick '^x up->dead [|] y=a' 2 | is 0.2 1e-4
    ctbn-fit --model bare.ctbn --start zero plain.csv | ctbn-expm -t 5 | pick x,up | is 0.36788 1e-4
}

@test "what the data do not determine is named, and gets no interval" {
    mortal 'param z 0\nparam effect 0\nparam idle 1\n' 'rate * exp(effect * z)'
    ctbn-fit --model m.ctbn --start zero --table lives.csv >table 2>said
    pick ^rate 2 <table | is 0.4 1e-3
    assert_equal "$(grep -E '^(effect|idle)' table | cut -d, -f3- | sort -u)" nan,nan,nan
    grep 'effect is not determined: it runs to -inf' said
    grep 'idle is not determined: the likelihood does not depend' said
    for form in 'rate * other' 'rate + other'; do
        mortal 'param other 2 in 0:inf\n' "$form"
        ctbn-fit --model m.ctbn --start zero plain.csv >fitted 2>said
        assert_equal "$(count 'not determined' <said)" 2
        ctbn-expm -t 5 fitted | pick x,up | is 0.36788 1e-3
    done
    grep -v dead plain.csv >none.csv
    mortal
    ctbn-fit --model m.ctbn --start zero none.csv | grep 'rate is not determined: it runs to 0, the end of its range'
    sed 's/ in 0:inf//' m.ctbn | ctbn-fit --model - --start zero --table none.csv | pick ^rate 2 | is 0 0 1e-6
    printf 'time,var,state\n0,x,up\n1,x,dead\n' | ctbn-fit --model m.ctbn | grep 'rate is not determined: it runs to inf'
}

@test "a row that is impossible at every value is named" {
    mortal
    printf 'time,var,state\n0,x,up\n1,x,dead\n2,x,up\n' >back.csv
    refused 1 'back.csv:4: impossible evidence' ctbn-fit --model m.ctbn back.csv
    refused 1 "^ctbn-fit: .*:2: there is no variable 'y'" ctbn-fit --model m.ctbn <(printf 'time,var,state\n0,y,up\n')
}

@test "the same optimum from starts that are far off, and with time in days" {
    illness >m.ctbn
    looks m.ctbn 300 8 1 . 1 >seen.csv
    ctbn-fit --model m.ctbn --table seen.csv >best
    for factor in 0.1 10 1000; do
        ctbn-fit --model <(scaled m.ctbn "$factor") --table seen.csv | like best 1e-3
    done
    sed 's/a 0.5/a 5/; s/b 0.3/b 0.03/; s/c 0.2/c 0/' m.ctbn | ctbn-fit --model - --table seen.csv | like best 1e-3
    awk -F, -v OFS=, -v CONVFMT=%.15g 'NR > 1 { $2 *= 365 } 1' seen.csv | ctbn-fit --model m.ctbn --table |
        awk -F, -v OFS=, -v CONVFMT=%.15g 'NR > 1 { for (i = 2; i <= 5; i++) $i *= 365 } 1' | like best 1e-3
    ctbn-fit -j 1 --model m.ctbn --table seen.csv | cmp - best
}

@test "the search leaves a plateau, where every visit sees the limit" {
    for factor in 1 0.001 30; do
        ctbn-fit --model <(scaled "$FAULTS/plateau.ctbn" "$factor") "$FAULTS/plateau.csv" >fitted
        height <fitted | is -2.76806 0 1e-5
        count 'not determined' <fitted | is 0
    done
    for range in '' ' in 0:1000'; do
        sed "s/ in 0:inf/$range/" "$FAULTS/plateau.ctbn" | ctbn-fit --model - "$FAULTS/plateau.csv" | height | is -2.76806 0 1e-5
    done
}

@test "a long gap sets no limit on a rate" {
    ctbn-fit --model "$FAULTS/wall.ctbn" --table "$FAULTS/wall.csv" | pick ^r, 2 | is 10 1e-4
}

@test "records that are too unlikely for a double are fitted" {
    ctbn-fit --model "$FAULTS/under.ctbn" --start zero --table "$FAULTS/under.csv" | pick ^r, 2 | is 1.990099 1e-4
}

@test "a rate that starts at 0 is fitted, though only it leads to some state" {
    ctbn-fit --model "$FAULTS/latent.ctbn" --table "$FAULTS/latent.csv" | pick '^[ac],' 2 | is '0.4685 0.4638' 1e-3
}

@test "the search leaves a rate that is nearly 0" {
    for guess in 1e-12 1e-40 1e-300; do
        mortal "param extra $guess in 0:inf\nparam z 0\n" 'rate + extra * z'
        printf '%s\n' id,time,var,state,entered,z 1,4,x,dead,1,0 2,1,x,dead,1,1 >seen.csv
        ctbn-fit --model m.ctbn --start zero --table seen.csv | pick '^(rate|extra),' 2 | is '0.25 0.75' 1e-3
    done
}

@test "a rate that is a hundredth of its standard error is still determined" {
    mortal 'param extra 1 in 0:inf\nparam z 0\n' 'rate + extra * z'
    printf '%s\n' id,time,var,state,entered,z 1,1,x,dead,1,0 2,0.99,x,dead,1,1 >seen.csv
    ctbn-fit --model m.ctbn --start zero --table seen.csv | grep ^extra | cut -d, -f2,3 | tr , ' ' |
        is "$(awk 'BEGIN { print 1 / 0.99 - 1, sqrt(1 + 1 / 0.99^2) }')" 0.05
}

@test "a calendar year as a covariate, whose baseline rate no double holds" {
    ctbn-fit --model "$FAULTS/year.ctbn" --table <"$FAULTS/year.csv" 2>said | grep ^b | cut -d, -f2,3 | tr , ' ' | is "$(effect 10 1)" 1e-4
    assert_regex "$(cat said)" 'measures it from 2020'
    ctbn-fit --model "$FAULTS/year.ctbn" "$FAULTS/year.csv" >fitted
    ctbn-expm -t 1 --initial s=well -D year=2021 fitted | pick s,ill | is 0.2 1e-4
    ctbn-fit --model fitted "$FAULTS/year.csv" 2>said | height | is "$(height <fitted)"
    assert_equal "$(cat said)" ''
}

@test "effects do not depend on the origins and units of the covariates" {
    for rate in 'q*exp(a*u+b*v)' 'exp(v * b) * q * exp(u * a)'; do
        has_effects 0 1 0 1 "$rate"
        has_effects 2020 2021 1950 1951 "$rate"
        has_effects 20200101 20200102 -300 -299 "$rate"
        has_effects 0 1e6 0 1e-6 "$rate"
        has_effects 2020e-6 2021e-6 5e9 6e9 "$rate"
    done
    # A baseline that a double holds is given as the model has it.
    has_effects 2000 2020 1950 1990 'q*exp(a*u+b*v)'
    assert_equal "$(cat said)" ''
    ctbn-fit --model m.ctbn --start zero --weights n seen.csv | ctbn-expm -t 1 -D u=2000 -D v=1950 | pick s,ill | is 0.4 1e-4
}

@test "a guess at an effect that makes a rate underflow is given up" {
    groups 0 1e6 0 1 'q*exp(a*u+b*v)'
    sed 's/param a 0/param a -1/' m.ctbn | ctbn-fit --model - --start zero --weights n --table seen.csv |
        grep ^a, | cut -d, -f2,3 | tr , ' ' | is "$(effect 10 1e6)" 1e-3
}

@test "a covariate that is constant, or a copy of another, is not determined" {
    groups 2020 2021 1950 1950 'q*exp(a*u/100+b*v)'
    ctbn-fit --model m.ctbn --start zero --weights n seen.csv | grep 'b is not determined: the data cannot tell'
    groups 0 1 0 0 'q*exp(a*u+b*u*1e6)'
    ctbn-fit --model m.ctbn --start zero --weights n seen.csv | count '[ab] is not determined: the data cannot tell' | is 2
}

@test "a covariate is not centred where that would make another model" {
    groups 2020 2021 0 1 'q * exp(v ? b*u : a*u)'
    refused 1 "m.ctbn:3: the best value of 'q' is beyond the range" ctbn-fit --model m.ctbn --start zero --weights n <(
        cat seen.csv && printf '%s\n' 7,1,s,ill,2021,1,10 8,1,s,well,2021,1,40)
    has_effects 2020 2021 0 1 'q * exp(a*(u-2020) + b*v)'
}

@test "20 starts over six decades reach one optimum, on random models" {
    skip_if_sanitized
    for shape in '-n 1 --states 3 --seed 1' '-n 2 --states 2 --seed 10'; do
        # shellcheck disable=SC2086
        ctbn-random $shape --rates 0.05:2 | awk -f "$ROOT/tests/name-rates.awk" >m.ctbn
        looks m.ctbn 40 6 0.5 . 1 >seen.csv
        best=$(ctbn-fit --model m.ctbn seen.csv | height)
        for seed in $(seq 20); do
            awk -v seed="$seed" -f "$ROOT/tests/random-start.awk" m.ctbn | ctbn-fit --model - seen.csv | height | is "$best" 0 1e-4
        done
    done
}

@test "over 200 data sets, the 95% intervals cover the true rates 90 to 99% of the time" {
    skip_if_sanitized
    illness >m.ctbn
    for seed in $(seq 200); do
        looks m.ctbn 100 6 1 . "$seed" | ctbn-fit --model m.ctbn --table
    done | awk -F, 'BEGIN { true["a"] = 0.5; true["b"] = 0.3; true["c"] = 0.2 }
        $1 in true { covered[$1] += $4 < true[$1] && true[$1] < $5 }
        END { print covered["a"] / 200, covered["b"] / 200, covered["c"] / 200 }' | is '0.945 0.945 0.945' 0 0.045
}

@test "the rates of a hidden parent are recovered" {
    printf '%s\n' 'param on 0.1 in 0:inf' 'param off 0.2 in 0:inf' 'param calm 0.1 in 0:inf' 'param wild 3 in 0:inf' 'param back 1 in 0:inf' \
        'variable H 0 1' 'variable Y 0 1' 'initial H = 0' 'initial Y = 0' 'cim H' '0 -> 1 on' '1 -> 0 off' \
        'cim Y' '0 -> 1 H ? wild : calm' '1 -> 0 back' >m.ctbn
    looks m.ctbn 300 20 0.4 Y 1 | ctbn-fit --model <(scaled m.ctbn 2) --table | cut -d, -f1-3 | agrees <(truth m.ctbn)
}

# bats test_tags=long
@test "ten variables seen at random visits" {
    awk 'BEGIN { print "param up 0.2 in 0:inf\nparam down 0.6 in 0:inf\nparam pull 0.8"
        for (i = 0; i < 10; i++) print "variable X" i " 0 1\ninitial X" i " = 0\ncim X" i "\n0 -> 1 up * exp(pull * (X" (i + 9) % 10 " + X" (i + 1) % 10 "))\n1 -> 0 down" }' >m.ctbn
    looks m.ctbn 40 6 0.7 . 1 | ctbn-fit --model <(scaled m.ctbn 3) --table | cut -d, -f1-3 | agrees <(truth m.ctbn)
}

# A random model with sensors, a covariate and a start that has a parameter; and evidence of every kind.
every_kind() {
    awk -v seed="$1" -v n=3 -f "$ROOT/tests/random-formulas.awk" | sed '/^initial V1/d; s/ -> V[0-9][-+]1 /&slow * exp(effect * z) + /' >m.ctbn
    printf '%s\n' 'param z 0' 'param q 0.3' 'param effect 0.4' 'param slow q / 2' 'param sd 0.7' 'sensor mark lo mid hi' 'sensor gauge' \
        'emit mark q 0.1 0.9-q' 'emit mark | V2=0 0.2 q*q*[V1=0] 0.8-q*q*[V1=0]' 'emit gauge exp(-((x - p * V3) / sd)^2 / 2) / sd + q * erfc(x)' \
        "initial V1 q 1-q $(grep -c 'V1 0..2' m.ctbn | sed 's/0//; s/1/0/')" >>m.ctbn
    echo id,time,until,var,state,entered,z >seen.csv
    for id in $(seq "$2"); do
        printf '%s\n' "$id,0.$id,,V2,0|1,,$id" "$id,1,1.5,V1,0,,$id" "$id,1.5,2,V1,1,,-1" "$id,2.5,,V3,1,1,0.5" "$id,2.5,,mark,lo|hi,,0.5" \
            "$id,3,,gauge,$((id * id * id)),,0" "$id,3.$id,,,,,1" "$id,$((id + 4)),,mark,mid,,1" | head -n $((id + 4))
    done >>seen.csv
}

@test "the gradient agrees with differences of --loglik, on evidence of every kind" {
    total() { ctbn-expm --loglik --evidence seen.csv --start "$start" "$@" m.ctbn | awk -F, '{ sum += $2 } END { printf "%.17g\n", sum }'; }
    for seed in 1 2 3 4 5 6 7 8; do
        every_kind "$seed" $((seed % 2 ? 5 : 2))
        start=$([ "$seed" -gt 4 ] && echo first || echo zero)
        total >expected
        for param in p=0.75 q=0.3 effect=0.4 sd=0.7; do
            echo "$(total -D "$param+1e-5") $(total -D "$param-1e-5")" | awk '{ printf "%.12g\n", ($1 - $2) / 2e-5 }'
        done >>expected
        echo 0.75,0.3,0.4,0.7 | ctbn-expm --loglik --gradient - --evidence seen.csv --start "$start" m.ctbn |
            tail -n 1 | cut -d, -f1-5 | tr , '\n' | like expected 1e-6 1e-6
    done
}

@test "sensors in smoothing and filtering, by Bayes's rule, and far in the tail" {
    printf '%s\n' 'variable s a b' 'cim s' 'sensor test neg pos' 'emit test | s=a 0.9 0.1' 'emit test | s=b 0.2 0.8' \
        'sensor g' 'emit g exp(-(x - [s=b])^2 / 2) / sqrt(2*pi)' >m.ctbn
    printf 'time,var,state\n1,test,pos\n2,g,0.5\n3,g,NA\n' >seen.csv
    ctbn-expm -t 0,5 --evidence seen.csv m.ctbn | pick s,b | is '0.888888888888889 0.888888888888889'
    ctbn-amalgamate m.ctbn | ctbn-expm -t 0.5,1 --filter --evidence seen.csv | pick s,b | is '0.5 0.888888888888889'
    printf 'time,var,state\n1,g,1000\n2,g,-999\n' >far.csv
    ctbn-expm -t 1 --evidence far.csv m.ctbn | pick s,b | is 0.5 1e-8
    ctbn-expm --loglik --evidence far.csv m.ctbn | pick ^0 | is -999002.337877066 1e-13
    refused 1 ":2: variable 'test' has no state 'maybe'" ctbn-expm --evidence <(printf 'time,var,state\n1,test,maybe\n') m.ctbn
    refused 1 ':2: .*read at an instant' ctbn-expm --evidence <(printf 'time,until,var,state\n1,2,g,1\n') m.ctbn
}

@test "a covariate holds from its row to the next, and --start first begins at the first row" {
    mortal 'param z 0\n' z
    printf 'id,time,var,state,Z\n1,2,x,up,0.5\n1,3,,,2\n1,4,x,dead,7\n' >seen.csv
    ctbn-expm --loglik --evidence seen.csv m.ctbn | pick ^1 | is -1.08565048374203
    ctbn-expm --loglik --start first --evidence seen.csv m.ctbn | pick ^1 | is -0.0856504837420381
    ctbn-expm -t 1,2,3 --start first --filter --evidence seen.csv m.ctbn | pick x,up | is '1 0.606530659712633'
    refused 1 ":3: the value of 'Z' is missing" ctbn-expm --evidence <(sed 's/,,2/,,NA/' seen.csv) m.ctbn
}

@test "ctbn-learn --loglik is the likelihood of a trajectory that is seen throughout" {
    for seed in 1 2 3 4; do
        awk -v seed="$seed" -f "$ROOT/tests/random-formulas.awk" | grep -v '^initial V2' >m.ctbn
        ctbn-sample -n 5 -T 4 --seed 1 m.ctbn >paths.csv
        awk -F, -v OFS=, 'NR == 1 { print "id,time,until,var,state" } NR > 1 && $2 > 0 { print $1, since[$1, $3] "" ? since[$1, $3] : 0, $2, $3, $4; since[$1, $3] = $2 }' paths.csv >seen.csv
        ctbn-learn --loglik m.ctbn paths.csv | like <(ctbn-expm --loglik --evidence seen.csv m.ctbn) 1e-10
    done
    mortal
    printf 'time,x\n0,up\n1,dead\n2,up\n3,up\n' | ctbn-learn --loglik m.ctbn | pick ^0 | is -inf
}
