# Cases that the usual method of a solver cannot answer, so that it must fall back on another.
# Every answer is a closed form.
load common

# parts ON:OFF: q is the matrix of nine independent switches that start off. Eight have rates from
# 0.1 to 2e6, and X9 goes on and off at the given rates. A matrix hides that they are independent.
parts() {
    awk -v list="1e6:2e6 1e5:3e5 1e4:1e4 1e3:2e3 100:300 10:10 1:2 0.1:0.3 $1" 'BEGIN {
        for (i = 1; i <= split(list, part, " "); i++) {
            split(part[i], rate, ":")
            printf "variable X%d off on\ninitial X%d = off\ncim X%d\n", i, i, i
            printf "off -> on %s\non -> off %s\n", rate[1], rate[2]
        }
    }' | ctbn-amalgamate >q
}

# chance_on ON OFF TIME...: that such a switch is on.
chance_on() {
    awk -v on="$1" -v off="$2" -v list="${*:3}" 'BEGIN {
        for (i = 1; i <= split(list, time, " "); i++) {
            x = (on + off) * time[i]
            printf "%.17g\n", on / (on + off) * (x < 1e-4 ? x * (1 - x / 2 + x * x / 6) : x > 700 ? 1 : 1 - exp(-x))
        }
    }'
}

# values EXPRESSION...: what awk makes of each.
values() {
    for expression; do awk "BEGIN { printf \"%.17g\\n\", $expression }"; done
}

# gradient ROW: the log-likelihood of e.csv and its derivatives, a line each.
gradient() {
    ctbn-expm --loglik --start zero --evidence e.csv --gradient - m.ctbn <<<"$1" | tail -n 1 | sed 's/,$//' | tr , '\n'
}

# A part that dies at rate r, and a gauge that reads near 0 while it is up and near 40 afterwards.
gauge() {
    printf '%s\n' 'param r 1' 'variable part up dead' 'initial part = up' 'cim part' 'up -> dead r' \
        'sensor level' 'emit level exp(-(x-40*[part=dead])^2)' >m.ctbn
}

counter() {
    printf '%s\n' 'param r 3' 'variable n 0..300' 'initial n = 0' 'cim n' 'n -> n+1 r' >m.ctbn
}

# sampled HORIZON TIME OPTION...: estimates from 2000 paths given e.csv.
sampled() {
    ctbn-sample -n 2000 -T "$1" --seed 1 --method blocks --evidence e.csv --totals -t "${@:2}" m.ctbn | ctbn-posterior
}

@test "implicit steps keep a small chance relatively right" {
    parts 1e-5:0.01
    ctbn-expm -v --memory 40M -t 0.5,5 --event X9=on q 2>notes | pick ,yes, | is "$(chance_on 1e-5 0.01 0.5 5)" 1e-6
    assert_regex "$(cat notes)" 'implicit steps'
}

@test "a chance far under the tolerance is right on a stiff chain" {
    parts 1e-9:0.01
    ctbn-expm -t 5 --event X9=on q | pick ,yes, | is "$(chance_on 1e-9 0.01 5)" 1e-6
}

@test "it is also right without the memory for squaring" {
    parts 1e-12:0.01
    ctbn-expm --memory 40M -t 0.05 --event X9=on q | pick ,yes, | is "$(chance_on 1e-12 0.01 0.05)" 1e-6
}

@test "a stiff chain is solved with the memory for products alone" {
    parts 0.001:0.01
    ctbn-expm -v --memory 500K -t 0.05 --var X9 q 2>notes | pick ,on, | is "$(chance_on 0.001 0.01 0.05)" 0 1e-10
    assert_regex "$(tail -n 1 notes)" products
}

@test "a stiff chain is solved to a tolerance near rounding" {
    parts 0.001:0.01
    ctbn-expm --tolerance 1e-13 -t 100,1e4 --var X9 q | pick ,on, | is "$(chance_on 0.001 0.01 100 1e4)" 0 1e-13
}

@test "implicit steps end at the limit, for times beyond their reach" {
    parts 0.001:0.01
    ctbn-expm -v --memory 100M -t 100,1e30 --var X9 q 2>notes | pick ,on, | is "$(chance_on 0.001 0.01 100 1e30)" 0 1e-10
    assert_regex "$(cat notes)" 'implicit steps'
    ctbn-expm --memory 100M -t 1e12 --average --var X9 q | pick ,on, | is "$(values '(1 - 1 / 0.011e12) / 11')" 0 1e-10
}

@test "a leak that outlasts implicit steps is followed to its end" {
    parts 1e-12:0
    ctbn-expm -t 1e11,1e12,1e13 --var X9 q | pick ,on, | is "$(chance_on 1e-12 0 1e11 1e12 1e13)" 0 1e-10
}

@test "paths are drawn right where the weights of other paths underflow" {
    gauge
    evidence 1,,level,0 2,,level,40
    sampled 2 1.5 --event part=dead | grep -v ,no, |
        agrees <(printf 'time\n1.5,event,yes,%s\n' "$(values '(1 - exp(-0.5)) / (1 - exp(-1))')")
}

@test "paths are drawn right where the weights of all paths underflow" {
    gauge
    evidence 1,,level,40 2,,level,0
    sampled 2 1.5 --event part=dead | grep -v ,no, |
        agrees <(printf 'time\n1.5,event,yes,%s\n' "$(values '(1 - exp(-1)) / (1 - exp(-1) + exp(-2))')")
}

@test "250 arrivals where 3 were expected are spread evenly" {
    counter
    evidence 1,,n,250
    # By symmetry, the binomial count at half time is as often over 125 as under it.
    half=$(awk 'BEGIN { p = 1; for (k = 1; k <= 125; k++) p *= (125 + k) / k / 4; printf "%.17g", (1 - p) / 2 }')
    sampled 1 0.5 --event 'n>125' | grep -v ,no, | agrees <(printf 'time\n0.5,event,yes,%s\n' "$half")
}

@test "the gradient is right over a gap of a million moves" {
    printf '%s\n' 'param a 1' 'param b 1' 'param c 1' 'variable x 0 1 dead' 'initial x = 0' 'cim x' \
        '0 -> 1 a' '1 -> 0 b' '0 -> dead c' '1 -> dead c' >m.ctbn
    evidence 1000,,x,1
    gradient 300,900,0.002 | is "$(values 'log(1 / 4) - 2' '1 / 300 - 1 / 1200' '-1 / 1200' -1000)" 1e-6
}

@test "the gradient is right for a state that is held against a fast rate" {
    gauge
    evidence 0,100,part,up
    gradient 500 | is '-50000 -100'
}

@test "the gradient is right for a count with a chance of 1e-193" {
    counter
    evidence 1,,n,150
    gradient 3 | is "$(awk 'BEGIN { for (k = 1; k <= 150; k++) sum += log(3 / k); printf "%.17g 49", sum - 3 }')"
}

@test "the gradient is right for a record with a chance of 1e-3000" {
    counter
    # shellcheck disable=SC2046
    evidence $(seq 300 | sed 's/.*/&,,n,&/')
    gradient 1e-10 | is "$(values '300 * (log(1e-10) - 1e-10)' '300 * (1e10 - 1)')"
}

@test "the gradient is right for readings that are far from every state" {
    gauge
    evidence 1,,level,-30 2,,level,70
    gradient 1 | is "$(values '-1800 - 1 + log(1 - exp(-1))' '-1 + 1 / (exp(1) - 1)')"
}
