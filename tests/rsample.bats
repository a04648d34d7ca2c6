load common

DEMO=$BATS_TEST_DIRNAME/../share/examples/rejection
KDE=(--kde "$DEMO/demo-data.txt" --bw-factor 0.48)

# has_quantiles LIST: the share of draws under each is its level, within 4.5 standard errors.
has_quantiles() {
    awk -v list="$1" 'BEGIN { split(list, q, ","); n = split(".001 .01 .05 .1 .25 .5 .75 .9 .95 .99 .999", p) }
        !/^-?[0-9]/ { print "not a number: " $0; bad = 1 }
        { for (i = n; i && $1 + 0 <= q[i] + 0; i--) under[i]++ }
        END { for (i = 1; i <= n; i++) if ((under[i] / NR - p[i])^2 > 4.5^2 * p[i] * (1 - p[i]) / NR) {
            print "level " p[i] " has " under[i] / NR; bad = 1 }
        exit bad || NR < 1e5 }'
}

moments() {
    awk '{ sum += $1; squares += $1^2 } END { printf "%.9g %.9g\n", sum / NR, sqrt(squares / NR - (sum / NR)^2) }'
}

@test "the hard densities" {
    while IFS=$'\t' read -r name flag expression support quantiles; do
        echo "$name"
        rsample "$flag" "$expression" --support "$support" -n 2e5 --seed 1 | has_quantiles "$quantiles"
    done <"$DATA/densities.tsv"
}

@test "the demo's draws follow the kernel estimate, tails included, under each kind of proposal" {
    # Roots of the exact distribution function, by SciPy.
    quantiles=-3.1935749,-2.6495595,-2.0278067,-1.5374155,-0.5913639,0.1895016,0.9531051,1.5986059,1.9140537,2.4179603,2.9136149
    for proposal in auto normal:0,1.1 student:3,0,1; do
        rsample "${KDE[@]}" --proposal "$proposal" -n 4e5 --seed 1 | has_quantiles "$quantiles"
    done
}

@test "both of the demo's bounds, from above and within 0.1%" {
    rsample "${KDE[@]}" --proposal normal:0,1.1 --summary | tail -n 1 | cut -d, -f1,3 | tr , ' ' |
        is '1.7668577743 0.5659764' 0.0004997
    rsample "${KDE[@]}" --proposal "linear:$DEMO/demo-knots.txt" --support -3:3 --summary | tail -n 1 | cut -d, -f1,3 | tr , ' ' |
        is '1.2437870659 0.841938' 0.0004997
}

@test "kernel widths" {
    rsample "${KDE[@]}" --curves -0.8:-0.8:1 | pick ^- 2 | is 0.1981010116
    rsample --kde <(echo 0 10) --bw-factor 0.5 --curves 0:0:1 | pick ^0 2 | is 0.05745231 1e-7
    rsample --kde <(echo 0 10) --bandwidth 0.5 --curves 0:0:1 | pick ^0 2 | is 0.39894228 1e-7
    rsample --kde <(echo 0 10) -n 4e5 --seed 1 | moments | is '5 7.93049' 0 0.06
}

@test "many points: the series gives the plain sum" {
    awk 'BEGIN { for (i = 1; i <= 5000; i++) printf "%.17g\n", sin(i)^3 }' >data
    for x in -1.7 0.003 0.9 2.5; do
        rsample --kde data --bandwidth 0.1 --curves "$x:$x:1" | pick '^[-0-9]' 2 |
            is "$(awk -v x="$x" '{ sum += exp(-50 * (x - $1)^2) } END { printf "%.15g", sum / NR / sqrt(0.02 * atan2(0, -1)) }' data)"
    done
}

@test "means and spreads, within 4.5 standard errors" {
    draw() { rsample "$@" -n 4e5 --seed 1 | moments; }
    draw --log-density '800*log(x)-x' --support 0:inf | is '801 28.302' 0 0.2
    draw --log-density '-1e5-(x-m)^2/2' -D m=3 | is '3 1' 0 0.007
    draw --density 'exp(-x^2/2)' --support 9:inf | is '9.1085231 0.1073' 0 0.001
    draw --density 'exp(-x)' --support 0:inf --proposal exponential:1 | is '1 1' 0 0.01
    draw --density 'sin(x)' --support 0:pi --proposal uniform:0,4 | is '1.570796 0.683667' 0 0.005
    draw --density '1/sqrt(x*(1-x))' --support 0:1 | is '0.5 0.353553' 0 0.0025
    draw --density 'x^3/(exp(x)-1)' --support 0:inf | is '3.83223 2.02812' 0 0.015
    printf '0 0\n1 2\n3 0\n' >triangle
    draw --table triangle | is '1.333333 0.623610' 0 0.0045
    draw --table triangle --proposal linear:triangle | is '1.333333 0.623610' 0 0.0045
}

@test "a trace has every proposal, and its accepted ones are the draws" {
    for proposal in auto normal:0,1.1; do
        rsample "${KDE[@]}" --proposal "$proposal" --proposals 3000 --trace --seed 2 >trace.csv
        awk -F, 'NR > 1 && !/n/ && $2 <= $4 && $3 <= $4 && ($2 < $3) == $5' trace.csv | wc -l | is 3000
        rsample "${KDE[@]}" --proposal "$proposal" --proposals 3000 --seed 2 | cmp - <(pick ',1$' 1 <trace.csv)
    done
    assert_equal "$(rsample "${KDE[@]}" --proposal normal:0,1.1 -n 200 --trace | grep -c ',1$')" 200
}

@test "one seed gives the same bytes on any threads" {
    rsample "${KDE[@]}" -n 300001 --seed 5 -j 1 >draws
    assert_equal "$(wc -l <draws)" 300001
    rsample "${KDE[@]}" -n 300001 --seed 5 -j 4 | cmp - draws
}

@test "a true --bound is used as given" {
    rsample --density 'exp(-x)' --support 0:inf --proposal exponential:1 --bound 1 --summary | pick '^1,0,' | is 1 1e-6
    rsample "${KDE[@]}" --bound 4 --proposals 1e5 --seed 1 | wc -l | is 25000 0.025
}

@test "what cannot be sampled is refused, with the place and the reason" {
    no() { refused 1 "$1" rsample "${@:2}"; }
    no 'not integrable towards x = inf' --density 1/x --support 1:inf
    no 'not integrable at x = 0' --density 1/x --support 0:1
    no 'negative at x = 3\.' --density 'sin(x)' --support 0:4
    no 'negative at x = 0.3' --density '1-2*exp(-((x-0.3)/1e-7)^2)' --support 0:1
    no 'undefined at x = -' --density 'sqrt(x)*exp(-x)'
    no '2.5% of the mass lies past the last double' --density '(1-x)^-0.9' --support 0:1
    no 'beyond the largest double' --density 'x^-1.01' --support 1:inf
    no 'faster than doubles' --density 'exp(-((x-1)/1e-20)^2)'
    no '0 on the whole support' --density 0
    no 'cannot cover' --density '1/(1+x^2)' --proposal normal:0,1
    no 'cannot cover' --density 'exp(-x^2/2.02)' --proposal normal:0,1
    no 'cannot cover.*--support' "${KDE[@]}" --proposal "linear:$DEMO/demo-knots.txt"
    no 'too small: q/g is 1.76597.* at x = -2.49' "${KDE[@]}" --proposal normal:0,1.1 --bound 1.7
    no 'too small' "${KDE[@]}" --proposal normal:0,1.1 --bound 1.7659146735
    no 'hopeless' --density 'exp(-x^2)' --proposal normal:0,1e7
    no 'one point.*--bandwidth' --kde <(echo 1)
    no ':2: .*sort' --table <(printf '1 1\n0 1\n')
    refused 2 'expected \) at the end' rsample --density 'exp(x'
}
