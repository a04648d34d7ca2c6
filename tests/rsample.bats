load common

DEMO=$BATS_TEST_DIRNAME/../share/examples/rejection
KDE=(--kde "$DEMO/demo-data.txt" --bw-factor 0.48)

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
    no 'pole at x = 0 is not a plain power' --density '-1/(x*log(x))' --support 0:0.5
    no 'cannot cover' --density '(1-x)^-0.9' --support 0:1 --proposal uniform:0,1
    no 'beyond 1e300' --density 'x^-1.01' --support 1:inf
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

# bats test_tags=long
@test "a tail that cancels is drawn whole, or refused with the function to use" {
    # A normal plus an exponential of mean 0.1, by SciPy.
    quantiles=-3.00325261,-2.23662894,-1.55249259,-1.18769675,-0.577991841,0.0996755631,0.777633995,1.38810538,1.75359603,2.43953869,3.20903371
    for tail in '1-erf((10-x)/sqrt(2))' '0.5+0.5*erf((x-10)/sqrt(2))' '1-(1+erf((10-x)/sqrt(2)))/2'; do
        rsample --density "exp(-10*x)*($tail)" -n 2e5 --seed 1 | has_quantiles "$quantiles"
    done
    # The logit of a Beta(0.99, 0.01), whose mean is pi cot(0.01 pi).
    for tail in '1-tanh(x/2)' '1-1/(1+exp(-x))' '1-exp(x)/(1+exp(x))'; do
        rsample --density "exp(0.99*x)*($tail)" -n 2e5 --seed 1 | moments | is '99.967 100.016' 0 1.5
    done
    refused 1 'rounding leaves.*erfc' rsample --density 'exp(-10*x)*(1-erf((10-x)/sqrt(2))^2)' --support -inf:10
    refused 1 'rounding leaves.*expm1' rsample --density '(1-(1-exp(-x))^5)*exp(0.99*x)' --support 0:inf
    refused 1 'rounding leaves' rsample --log-density '-(x^2-2e8*x+1e16)'
    # Here what cancels has no mass. The mean of the longest of five lives, squared, over twice it.
    rsample --density '1-(1-exp(-x))^5' --support 0:inf -n 2e5 --seed 1 | moments | cut -d' ' -f1 | is 1.462165 0 0.013
}

@test "the mass that doubles cannot resolve at a pole is drawn there" {
    below() { awk -v x="$1" '{ under += $1 + 0 < x + 0 } END { print under / NR }'; }
    rsample --density 'x^-0.6*(1-x)^-0.6' --support 0:1 -n 2e5 --seed 1 |
        has_quantiles 1.17494398e-07,3.71544011e-05,0.00207517937,0.011690458,0.110503342,0.5,0.889496658,0.988309542,0.997924821,0.999962846,0.999999883
    rsample --density 'x^-0.99*exp(-x)' --support 0:inf -n 1e6 --seed 1 >draws
    below 1e-10 <draws | is 0.79886109 0 0.0018
    count '^0$' <draws | is 843 0 130
    # 69% of this lies within one step of 1.
    rsample --density '(1-x)^-0.99' --support 0:1 -n 1e6 --seed 1 | below 0.999 | is 0.06674570 0 0.0011
    rsample --density '(1-x)^-0.99' --support 0:1 --summary | tail -n 1 | awk -F, '{ print $1 * $3 }' | is 100 1e-4
    rsample --density 'abs(x-0.3)^-0.9' --support 0:1 --summary | tail -n 1 | awk -F, '{ print $1 * $3 }' | is 18.5152125 1e-4
}
