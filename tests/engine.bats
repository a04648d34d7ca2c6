load common

sis() {
    awk -f "$DATA/formulas/sis.awk" "$@"
}

# draws PATTERN MODEL OPTION...: the engine reports that layout, and its totals agree with `exact`.
draws() {
    ctbn-sample -v --seed 1 --totals "${@:3}" "$2" 2>report | ctbn-posterior | agrees exact
    assert_regex "$(cat report)" "$1"
}

# A model of $1 variables that are alike, from the rates $2 and $3; `on` counts those that are on.
mean_field() {
    awk -v n="$1" -v up="$2" -v down="$3" 'BEGIN { for (i = 1; i <= n; i++) {
        print "variable X" i " 0 1\ninitial X" i " = " (i <= 5) "\ncim X" i "\n0 -> 1 " up "\n1 -> 0 " down; sum = sum "+X" i }
        print "let on " sum }'
}

# The same as one count.
lumped() {
    printf 'variable on 0..%d\ninitial on = 5\ncim on\non -> on+1 (%d - on) * (%s)\non -> on-1 on * (%s)\n' "$1" "$1" "$2" "$3"
}

@test "an epidemic on a star with 200 leaves" {
    seq 2 201 | sed 's/^/1,/' | sis >m.ctbn
    printf 'time,name,mean\n1,infected,100.897452405\n5,infected,74.9307120979\n' >exact # by lumping, in SciPy
    draws '[0-9]01 contacts' m.ctbn -n 4000 -t 1,5 --mean infected
    ctbn-sample -n 500 -T 5 --seed 1 m.ctbn | ctbn-posterior --model m.ctbn -t 1,5 --mean infected | agrees exact
}

@test "epidemics on a regular graph and on one with hubs, beside dynSIS" {
    # Its figures are from 100 runs, so each side has an error near 0.4.
    for case in regular:509.7 hubs:521.0; do
        sis "$DATA/formulas/${case%:*}.edges" | ctbn-sample -n 100 --seed 1 --totals -t 21:100:1 --mean infected |
            ctbn-posterior | pick infected 3 | awk '{ sum += $1 } END { print sum / NR }' | is "${case#*:}" 0 2.5
    done
}

@test "an epidemic that dies out passes from the busy pool to the leaves" {
    awk 'BEGIN { for (i = 1; i <= 14; i++) print i "," i % 14 + 1 "\n" i "," (i + 4) % 14 + 1 }' | sis >m.ctbn
    for question in '--mean infected' '--var n3' '--joint --var n1 --var n2' '--event infected<3 --entries' '--average --var n3'; do
        read -ra words <<<"$question -t 0:60:6 -D beta=0.7"
        ctbn-expm "${words[@]}" m.ctbn >exact
        draws '70 contacts' m.ctbn -n 10000 "${words[@]}"
    done
}

@test "rates with a let that all share" {
    while IFS=';' read -r up down layout; do
        lumped 60 "$up" "$down" | ctbn-expm -t 0.5,4 --mean on >exact
        mean_field 60 "$up" "$down" >m.ctbn
        draws "$layout" m.ctbn -n 2000 -t 0.5,4 --mean on
    done <<'END'
0.01 + 2 * on / 60;1;1 shared factors and 0 formulas
1 / (1 + exp(3 - on / 10));min(1, 20 / on);2 shared factors and 0 formulas
(60 - on) / 100;1 / on;2 shared factors and 0 formulas
END
    mean_field 60 '(10.5 - on) / 10' 0.01 >m.ctbn
    refused 1 'is negative .* when on=11' ctbn-sample -n 10 --totals m.ctbn
}

@test "formulas that cannot be taken apart" {
    awk 'BEGIN { for (i = 1; i <= 15; i++) { sum = ""; for (k = 1; k <= 15; k++) sum = sum "+" (i * k % 7 - 3) / 4 "*X" k
        print "variable X" i " 0 1\ninitial X" i " = 0\ncim X" i "\n0 -> 1 softplus(" sum ")\n1 -> 0 1" } }' >m.ctbn
    ctbn-expm -t 0.5,3 m.ctbn >exact
    draws ' 15 formulas' m.ctbn -n 4000 -t 0.5,3
}

@test "only the ancestors of what is asked are drawn" {
    { cat "$MODELS/pumps.ctbn" && printf 'variable fast a b\ncim fast\na -> b 1e15\nb -> a 1e15\n'; } >m.ctbn
    ctbn-expm -t 1000 --event A=down m.ctbn >exact
    draws . m.ctbn -n 20000 -t 1000 --event A=down
}

@test "shards of any question equal one run, on any threads" {
    sis "$DATA/formulas/hubs.edges" >m.ctbn
    for question in '--mean infected' '--joint --match ^n1.$' '--joint --match ^n[12].$' '--event n1=0 --first-passage --average'; do
        read -ra words <<<"ctbn-sample --seed 1 --totals -t 1,4 $question m.ctbn"
        "${words[@]}" -n 60 -j 1 >whole
        "${words[@]}" -n 60 -j 3 | cmp - whole
        ctbn-posterior <("${words[@]}" -n 25) <("${words[@]}" -n 35 --first 25) | like <(ctbn-posterior whole)
    done
}

@test "an epidemic that has reached everyone costs nothing more" {
    sis "$DATA/formulas/hubs.edges" | sed '/1 -> 0 1/d; /^initial n1 /!s/= 1$/= 0/' >m.ctbn
    timeout 20 ctbn-sample -n 10 --seed 1 --totals -t 1e12 --mean 'infected > 900' m.ctbn | ctbn-posterior | pick infected 3 | is 1
    seq 2 15 | sed 's/^/1,/' | sis | sed 's/1 -> 0 1/1 -> 0 0.002/; s/0 -> 1 beta \* (0/& + 0.001/' >slow.ctbn
    ctbn-expm -t 3000 --average --mean infected slow.ctbn >exact
    draws '[1-9][0-9]* contacts' slow.ctbn -n 2000 -t 3000 --average --mean infected
}
