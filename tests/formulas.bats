load common

crews() {
    awk -v n="$1" -f "$DATA/formulas/crews.awk"
}

random_formulas() {
    awk -v seed="$1" -v n="$2" -v tables="${3:-0}" -f "$ROOT/tests/random-formulas.awk"
}

# bad LINE PATTERN TEXT [OPTION...]: both engines refuse the model, at that line.
bad() {
    printf '%b\n' "$3" >m.ctbn
    refused 1 "m.ctbn:$1: .*$2" ctbn-expm -t 1 m.ctbn
    refused 1 "m.ctbn:$1: .*$2" ctbn-sample -n 100 --seed 1 --totals m.ctbn
}

# The answers in the next three tests are from chains built by hand in SciPy.
@test "forty unlike components: the chance of four failures, and the mean time to them" {
    crews 40 >m.ctbn
    ctbn-expm --event 'failed >= 4' --first-passage -t 8760 m.ctbn | pick yes | is 0.002653888511 1e-8
    ctbn-expm --event 'failed >= 4' --first-passage --dwell -t inf m.ctbn | pick ,no | is 3289046.501 1e-8
}

@test "ten components: events, means and entries, from the model and through the pipe" {
    crews 10 >m.ctbn
    ctbn-amalgamate m.ctbn >m.mtx
    for m in m.ctbn m.mtx; do
        ctbn-expm --event 'failed >= 3' -t inf $m | pick yes | is 9.131528795e-7 1e-8
        ctbn-expm --mean failed -t inf $m | pick failed | is 0.01550000348 1e-8
        ctbn-expm --event 'failed >= 3' --entries --mean failed --dwell -t 8760 $m | pick ^8760 | is '135.625021 0.00158487701' 1e-8
    done
}

@test "a queue with ranges and steps" {
    ctbn-expm --mean jobs -t 10,inf "$MODELS/queue.ctbn" | pick jobs | is '2.82948994549 3.07246619667' 1e-8
    ctbn-amalgamate "$MODELS/queue.ctbn" | ctbn-expm --event jobs=500 -t inf | pick yes | is 1.4048765576e-49 1e-8
}

@test "random formulas, and the same written out as tables: one matrix, and the same answers" {
    for seed in $(seq 40); do
        random_formulas "$seed" 4 >f.ctbn
        random_formulas "$seed" 4 1 >t.ctbn
        ctbn-amalgamate f.ctbn | grep -v % | tr ' ' , | like <(ctbn-amalgamate t.ctbn | grep -v % | tr ' ' ,) 1e-14
        ctbn-expm -t 0.7,inf --joint f.ctbn | like <(ctbn-expm -t 0.7,inf --joint t.ctbn) 1e-9
    done
}

@test "solves over the states that are reached agree with those over the full product" {
    for seed in $(seq 12); do
        random_formulas "$seed" 5 >m.ctbn
        ctbn-amalgamate m.ctbn >m.mtx
        # Thirty parents that never move make the product too large to hold.
        awk '{ sub(/^V1 -> V1[+]1 /, "&(1 + idle) * "); print } END {
            for (i = 1; i <= 30; i++) { print "variable I" i " 0 1\ncim I" i "\ninitial I" i " = 0"; sum = sum "+I" i }
            print "let idle " sum }' m.ctbn >wide.ctbn
        printf 'time,var,state\n0.5,V1,0|1\n' >seen.csv
        for question in '--match V' '--joint --var V1 --var V3' '--event V1=1 --event V2=0' '--event V1+V2>1 --first-passage' \
            '--mean shared-V1 --average' '--event V1>V3 --entries' '--event V1==1 --first-passage --mean V2 --average'; do
            read -ra words <<<"$question"
            ctbn-expm -t 0,1.5,inf "${words[@]}" wide.ctbn | like <(ctbn-expm -t 0,1.5,inf "${words[@]}" m.mtx) 1e-8 1e-10
        done
        ctbn-amalgamate wide.ctbn | ctbn-expm -t 2 --match V | like <(ctbn-expm -t 2 m.mtx) 1e-8 1e-10
        ctbn-expm -t 0.2,2 --match V --evidence seen.csv wide.ctbn | like <(ctbn-expm -t 0.2,2 --evidence seen.csv m.mtx) 1e-8 1e-10
    done
}

@test "the ring in formulas is the ring in tables" {
    awk -v n=7 -f "$ROOT/share/awk/ring.awk" >m.ctbn
    ctbn-amalgamate m.ctbn | cmp - <(ring 7 | ctbn-amalgamate)
    ctbn-dot m.ctbn | cmp - <(ring 7 | ctbn-dot)
    ctbn-sample --seed 1 -T 50 m.ctbn | cmp - <(ring 7 | ctbn-sample --seed 1 -T 50)
}

@test "a chain of 90 switches is an Erlang law" {
    awk 'BEGIN { for (i = 1; i <= 90; i++)
        print "variable S" i " 0 1\ninitial S" i " = 0\ncim S" i "\n0 -> 1 " (i > 1 ? "S" i - 1 : 1) }' >m.ctbn
    erlang=$(awk 'BEGIN { term = exp(-90); for (k = 0; k < 90; k++) { sum += term; term *= 90 / (k + 1) } printf "%.15g", 1 - sum }')
    ctbn-expm -t 90 m.ctbn | pick S90,1 | is "$erlang"
    ctbn-amalgamate m.ctbn | ctbn-expm -t inf --event S90=1 --first-passage --dwell | pick ,no | is 90
    ctbn-amalgamate --dense m.ctbn | ctbn-expm -t 90 | pick S90=1 | is "$erlang"
    refused 1 'not among them' ctbn-expm --initial S50=1 <(ctbn-amalgamate m.ctbn)
}

@test "a sum of 100,000 terms, and the mean of independent parts, term by term" {
    awk 'BEGIN { for (i = 1; i <= 100000; i++) print "variable n" i " 0 1\ninitial n" i " = 1\ncim n" i "\n1 -> 0 1"
        printf "let alive 0"; for (i = 1; i <= 100000; i++) printf " + n%d", i; print "" }' >m.ctbn
    ctbn-expm -t 1 --mean '2 * alive - 7' m.ctbn | pick alive | is 73568.8882342885
    ctbn-sample -n 20 --seed 1 --totals -t 1 --mean '2 * alive - 7' m.ctbn | ctbn-posterior |
        agrees <(printf 'time,name,mean\n1,2 * alive - 7,73568.8882342885\n')
}

@test "conditions on forty parents need no table" {
    awk 'BEGIN { for (i = 1; i <= 40; i++) { print "variable P" i " a b\ninitial P" i " = a\ncim P" i; all = all " P" i "=a" }
        print "variable X u d\ninitial X = u\ncim X\nu -> d 1\ncim X |" all "\nu -> d 3" }' >m.ctbn
    ctbn-expm -t 1 --var X m.ctbn | pick ,u | is 0.0497870683678639
    ctbn-expm -t 1 --var X --initial P7=b m.ctbn | pick ,u | is 0.367879441171442
    ctbn-sample -n 4000 --seed 1 --totals -t 1 --var X m.ctbn | ctbn-posterior --model m.ctbn --var X | agrees <(ctbn-expm -t 1 --var X m.ctbn)
    printf 'cim X | P1=b\nu -> d 5\ncim X | P2=b\nu -> d 6\n' >>m.ctbn
    refused 1 "two cim lines of 'X' tie when P1=b P2=b" ctbn-expm --initial 'P1=b P2=b' m.ctbn
}

@test "a rate is judged only in states that are reached" {
    printf 'variable x 0..20\ninitial x = 0\ncim x\nx -> x+1 3 - x\nx -> x-1 x\n' >m.ctbn
    ctbn-expm -t inf --mean x m.ctbn | pick x | is 1.5
    ctbn-amalgamate m.ctbn | ctbn-expm -t inf --mean 'log(4 - x) * 0 + x' | pick x | is 1.5
    ctbn-sample -n 2000 --seed 1 --totals -t 9 --mean x m.ctbn | ctbn-posterior | agrees <(ctbn-expm -t 9 --mean x m.ctbn)
    refused 1 "--mean '1/x' is undefined or infinite when x=0" ctbn-expm --mean 1/x m.ctbn
    bad 4 "'x' from '3' to '4' is negative \\(-0.5\\) when x=3" 'variable x 0..20\ninitial x = 0\ncim x\nx -> x+1 2.5 - x'
    bad 5 'is undefined .* when y=0' 'variable x 0 1\nvariable y 0 1\ncim y\ncim x\n0 -> 1 y / y'
    refused 1 'm.ctbn:5: .*undefined' ctbn-amalgamate m.ctbn
}

@test "mistakes get the right spelling" {
    two='variable A up degraded down\nvariable B up down\ncim A\n'
    bad 5 'as in \[A=down\]' "${two}cim B\nup -> down 2*A"
    bad 4 'as in A=degraded\|down' "${two}cim B | A!=up"
    bad 4 'as in A=degraded\|down' "${two}cim B | A != up"
    bad 4 '\[A=down\] \|\| \[B=down\]' "${two}let either [A=down | B=down]"
    bad 4 'write initial A = up' "${two}initial A up"
    bad 3 'as in 0\.\.500' 'variable Q 0:500\ncim Q\n0 -> 1 2'
    bad 3 'as in 0\.\.500' 'variable Q 0:500\ncim Q\nQ -> Q+1 2'
    bad 5 "'lamda' .* is not" "${two}cim B\nup -> down lamda"
    bad 4 "the let 'n' uses itself" "${two}let n n + 1"
    bad 4 "the let 'm' must stand above" "${two}let n m\nlet m 1"
    bad 5 'write && for and' "${two}cim B\nup -> down [A=up] & [A=up]"
    bad 1 'outside its range 0:1' 'param p 2 in 0:1\nvariable A a\ncim A'
    printf 'param p 0.5 in 0:1\n%bcim B\nlet n [A=up]\n' "$two" >m.ctbn
    refused 2 'p = 2 is outside its range 0:1 \(m.ctbn:1\)' ctbn-expm -D p=2 m.ctbn
    refused 2 'as in n == 1' ctbn-expm --event n=1 m.ctbn
    refused 2 '\[A=down\] \|\| \[B=down\]' ctbn-expm --event 'A=down | B=down' m.ctbn
}

@test "a state space past memory is refused with its file and line" {
    crews 40 >m.ctbn
    refused 1 "m.ctbn:4: too large for memory: 'C1' and the 39" ctbn-expm -t inf --memory 50M m.ctbn
}

@test "new words yield to old meanings, and blocks that say the same may tie" {
    cat >m.ctbn <<'END'
param let 2
param exp 1
variable one "0..3"
variable x x x+1
variable "a b" "u[1]" "#2"
cim one
cim x
  x -> x+1 exp * exp(0) * [ "a b"="u[1]" ]  # a comment
cim "a b" | x=x
  . 0
  let .
cim "a b" | one=0..3
  "#2" -> "u[1]" let
cim "a b"
initial x = x
initial "a b" = "u[1]"
END
    ctbn-expm -t 1 m.ctbn | pick ',(one|x),' | is '1 0.367879441171442 0.632120558828558'
    ctbn-amalgamate m.ctbn | ctbn-expm -t 1 | like <(ctbn-expm -t 1 m.ctbn)
}

@test "the new functions, in models and in rsample" {
    printf 'variable x -40 0.5 800\ncim x\n' >m.ctbn
    # From mpmath.
    ctbn-expm -t 0 --initial x=-40 --mean 'logphi(x)' --mean 'softplus(x)' m.ctbn | pick x | is '-804.608442013754 4.24835425529159e-18' 1e-13
    ctbn-expm -t 0 --initial x=0.5 --mean 'erfc(x)' --mean 'floor(-x)' --mean 'logphi(x)' m.ctbn | pick x | is '0.479500122186953 -1 -0.368946415288656' 1e-13
    rsample --density 'erfc(x) * (x > 0 && !(x > 50))' -n 100000 --seed 1 | awk '{ sum += $1 } END { print sum / NR }' | is 0.443113 0.012
}

@test "a clamped variable is held in every tool" {
    crews 5 >m.ctbn
    held=(--clamp 'C2=down C5=up')
    ctbn-expm "${held[@]}" -t 3000 --mean failed m.ctbn >exact
    ctbn-amalgamate "${held[@]}" m.ctbn | ctbn-expm -t 3000 --mean failed | like exact
    sed '/^cim C[25]/,+2 { /->/d }; s/^initial C2 = up/initial C2 = down/' m.ctbn | ctbn-expm -t 3000 --mean failed | like exact
    ctbn-sample "${held[@]}" -n 20000 --seed 1 -T 3000 m.ctbn | ctbn-posterior --model m.ctbn -t 3000 --mean failed | agrees exact
    ctbn-expm "${held[@]}" -t 3000 --var C2 m.ctbn | pick C2 | is '0 1'
}

@test "a schedule changes rates, costs and what counts as failure" {
    printf 'param rate 1\nparam cost 1\nparam k 2\nvariable n 0..2\ninitial n = 0\ncim n\nn -> n+1 rate\n' >m.ctbn
    printf 'Mission\n\nTime;rate;cost;k\n2;0,25;10;1\n1;0;5;2\n' >phases.csv
    # The count is Poisson with the integral of the rate as its mean: 0.5, 1, 1 and 1.5 at these times.
    ctbn-expm --schedule phases.csv -t 0.5,1.5,2,4,inf m.ctbn | pick n,0 | is '0.606530659712633 0.367879441171442 0.367879441171442 0.22313016014843 0'
    ctbn-expm --schedule phases.csv -t 1.5,2 --event 'n >= k' --first-passage m.ctbn | pick ,no | is '0.735758882342885 0.367879441171442'
    ctbn-expm --schedule phases.csv -t 2 --event 'n >= k' --entries m.ctbn | pick entries | is 0.632120558828558
    # The integral is (1 - 1/e) + 5/e + 40/e.
    ctbn-expm --schedule phases.csv -t inf --dwell --mean 'cost * [n=0]' m.ctbn | pick cost | is 17.1866954115435
    for question in '--var n' '--average' '--event n>=k --first-passage' '--event n>=k --entries --mean cost*n' '--mean cost*n --average'; do
        read -ra words <<<"$question -t 0,0.5,1,2,4 --schedule phases.csv"
        ctbn-sample -n 20000 --seed 1 --totals "${words[@]}" m.ctbn | ctbn-posterior | agrees <(ctbn-expm "${words[@]}" m.ctbn)
    done
    printf 'time,var,state\n4,n,1\n' >seen.csv
    ctbn-expm --schedule phases.csv --evidence seen.csv --loglik m.ctbn | pick ^0 | is -1.09453489189184
    ctbn-expm --schedule phases.csv --evidence seen.csv -t 0.5,1.5,3,8 m.ctbn | pick n,1 | is '0.333333333333333 0.666666666666667 0.833333333333333 0.367879441171442'
    ctbn-expm --schedule phases.csv --evidence seen.csv -t 4 --average m.ctbn | pick n,1 | is 0.666666666666667
    printf 'time,rte\n0,1\n' >typo.csv
    refused 1 "typo.csv:1: the column 'rte' is no parameter" ctbn-expm --schedule typo.csv m.ctbn
    printf 'time,rate,k\n0,1,2\n1,,2\n' >gap.csv
    refused 1 "gap.csv:3: the value of 'rate' is missing" ctbn-sample --schedule gap.csv m.ctbn
}

@test "long schedules, whose values recur or never do" {
    # The count is Poisson, with the integral of the rate as its mean.
    printf 'param rate 1\nvariable n 0..300\ninitial n = 0\ncim n\nn -> n+1 rate\n' >m.ctbn
    awk 'BEGIN { print "time,rate"; for (i = 0; i < 3000; i++) print i "," i % 3 / 10 }' >cycle.csv
    ctbn-expm --schedule cycle.csv -t 1.5,300 --mean n m.ctbn | pick ,n, | is '0.05 30' 1e-8
    crews 14 >m.ctbn
    awk 'BEGIN { print "time,lambda"; for (i = 0; i < 1000; i++) print i "," 1e-2 * (1 + i / 1000) }' >rising.csv
    limited 1000000 ctbn-sample -j 1 -n 2000 --seed 1 --totals -T 1000 -t 5,10 --schedule rising.csv --mean failed m.ctbn |
        ctbn-posterior | agrees <(ctbn-expm -t 5,10 --schedule rising.csv --mean failed m.ctbn)
}

@test "a rare failure stays relatively right across phases on a large chain" {
    crews 12 >m.ctbn
    printf 'time,lambda\n100,1e-4\n200,1e-4\n300,1.00000000000001e-4\n' >same.csv
    question=(-t '50,8760' --event 'failed >= 9' --first-passage)
    ctbn-expm --schedule same.csv "${question[@]}" m.ctbn | like <(ctbn-expm "${question[@]}" m.ctbn) 2e-6
}

# bats test_tags=long
@test "every question has the same answer exactly, through the pipe and as totals" {
    for seed in 1 2 3 4 5 6; do
        random_formulas "$seed" 4 >m.ctbn
        ctbn-sample -n 3000 -T 3 --seed 1 m.ctbn >paths.csv
        for question in '--var V2' '--joint --var V1 --var V4' '--event V1=1 --event V2=0' '--event V1+V2>1 --first-passage' \
            '--mean shared-V1 --mean V3' '--event V1>V3 --entries' '--event V1==1 --first-passage --mean V2'; do
            for measure in '' --average; do
                read -ra words <<<"$question -t 0.5,3 $measure"
                ctbn-expm "${words[@]}" m.ctbn >exact
                ctbn-posterior --model m.ctbn "${words[@]}" paths.csv | agrees exact
                ctbn-sample -n 3000 --seed 2 --totals "${words[@]}" m.ctbn | ctbn-posterior | agrees exact
            done
        done
    done
}

@test "totals remember their question" {
    crews 4 >m.ctbn
    draw=(ctbn-sample --seed 1 --totals -t '100,5000' -D lambda=0.01 m.ctbn)
    "${draw[@]}" -n 300 --event 'failed > 1' --entries --mean -failed >a.csv
    "${draw[@]}" -n 200 --first 300 --event 'failed > 1' --entries --mean -failed >b.csv
    "${draw[@]}" -n 500 --event 'failed > 1' --entries --mean -failed | ctbn-posterior >whole
    ctbn-posterior --totals a.csv | ctbn-posterior - b.csv | like whole
    ctbn-posterior --mean -failed a.csv b.csv | like <(grep -v entries whole)
    "${draw[@]}" -n 200 --event 'failed > 1' >event.csv
    "${draw[@]}" -n 200 --event 'failed > 1' --first-passage >passage.csv
    refused 1 'first passage to \(failed > 1\), which is not what is asked' ctbn-posterior event.csv passage.csv
    refused 1 'not what is asked' ctbn-posterior --event C1=down event.csv
    refused 1 "lack the mean 'failed'" ctbn-posterior --mean failed a.csv
}

@test "an event needs no model if it is a condition on states that were seen" {
    ctbn-sample -n 2000 -T 300 --seed 1 -D lambda=0.01 "$MODELS/pumps.ctbn" >paths.csv
    question=(-t 300 --event 'A=down B=down' --first-passage)
    ctbn-posterior "${question[@]}" paths.csv | agrees <(ctbn-expm "${question[@]}" -D lambda=0.01 "$MODELS/pumps.ctbn")
    refused 2 "no trajectory has 'A' in the state 'dwn'" ctbn-posterior --event A=dwn paths.csv
    refused 2 'needs --model' ctbn-posterior --mean '[A=down]' paths.csv
}

@test "one long path gives a mean with an error" {
    ctbn-sample -T 20000 --seed 1 --totals --mean jobs "$MODELS/queue.ctbn" | ctbn-posterior |
        agrees <(ctbn-expm --average -t 20000 --mean jobs "$MODELS/queue.ctbn")
}

@test "a model with formulas gives its graph to ctbn-learn, and takes evidence in ctbn-sample" {
    crews 3 >m.ctbn
    ctbn-sample -T 1e5 --seed 1 -D lambda=0.02 m.ctbn | ctbn-learn --structure m.ctbn | ctbn-dot | cmp - <(ctbn-dot m.ctbn)
    printf 'time,var,state\n10,C1,down\n' >seen.csv
    ctbn-sample -n 3000 -T 10 --seed 1 -D lambda=0.02 --evidence seen.csv --totals -t 8 --mean failed m.ctbn | ctbn-posterior |
        agrees <(ctbn-expm -D lambda=0.02 --evidence seen.csv -t 8 --mean failed m.ctbn)
}
