# rsample with data, and in boxes. Statistical checks are within 4.5 standard errors.
load common

BIOASSAY=(--data "$ROOT/share/examples/rejection/bioassay.csv" --support a=-5:10 --support b=-10:60)
LOGIT='deaths*(a+b*dose) - animals*softplus(a+b*dose)'
UNIT=(--support x=0:1 --support y=0:1)
LEVELS=.001,.01,.05,.1,.25,.5,.75,.9,.95,.99,.999
NORMAL=-3.0902323,-2.3263479,-1.6448536,-1.2815516,-0.6744898,0,0.6744898,1.2815516,1.6448536,2.3263479,3.0902323

# each EXPR: its value for each row of draws x,y,z. beta(v, a, b) is the distribution function, for whole a and b.
each() {
    awk -F, 'function beta(v, a, b,   n, k, term, sum) {
            n = a + b - 1; term = v^n
            for (k = n; k >= a; k--) { sum += term; term *= k / (n - k + 1) * (1 - v) / v }
            return sum
        }
        NR > 1 { x = $1; y = $2; z = $3; printf "%.17g\n", '"$1"' }'
}

# bats test_tags=long
@test "the bioassay has the moments that quadrature gives, however it is written" {
    p='1/(1+exp(-a-b*dose))'
    for likelihood in "$LOGIT" "deaths*log($p) + (animals-deaths)*log(1-$p)" "log(($p)^deaths * (1-$p)^(animals-deaths))"; do
        rsample "${BIOASSAY[@]}" --log-likelihood "$likelihood" -n 1e6 --seed 1 >draws.csv
        assert_equal "$(head -n 1 draws.csv)" a,b
        each x <draws.csv | moments | is '1.314681 1.102010' 0 0.005
        each y <draws.csv | moments | is '11.635282 5.771910' 0 0.026
        each '(x - 1.314681) * (y - 11.635282)' <draws.csv | moments | cut -d' ' -f1 | is 4.140654 0 0.042
    done
}

@test "a Poisson rate from 10,000 rows has its Gamma posterior, under each kind of prior" {
    awk 'BEGIN { print "count"; for (i = 0; i < 10000; i++) print i % 9 }' >counts.csv
    # Gamma(39997, 10000), by SciPy.
    quantiles=3.93818255,3.9533219,3.96686111,3.97409144,3.9861926,3.99966667,4.01317106,4.02535139,4.03265259,4.04637222,4.06178742
    draw() { rsample --data counts.csv --support rate=0:inf -n 2e5 --seed 1 "$@" | has_quantiles "$quantiles"; }
    draw --log-likelihood 'count*log(rate) - rate - lgamma(count+1)'
    draw --log-likelihood 'count*log(rate) - rate' --proposal student:4,4,0.03
    draw --log-likelihood 'count*log(rate) - share*rate' -D share=0.5 --density 'exp(-5000*rate)'
    draw --log-likelihood 'count*log(rate) - rate' --table <(printf '0 1\n9 1\n')
}

@test "smooth and rough likelihoods on the whole line match a sum over a grid" {
    awk 'BEGIN { print "y"; for (i = 1; i <= 1000; i++) printf "%.6g\n", 3 + sin(i) / cos(i) }' >points.csv
    for term in '-log(1+(y-x)^2)' '-((y-x)^2 < 1 ? (y-x)^2 : 2*sqrt((y-x)^2) - 1)'; do
        exact=$(awk 'NR > 1 { y = $1; for (k = 0; k < 400; k++) { x = 2.6 + k / 500; height[k] += '"$term"' } }
            END { for (k = 0; k < 400; k++) { q = exp(height[k] - height[200]); x = 2.6 + k / 500; mass += q; sum += q * x; squares += q * x * x }
                printf "%.9g %.9g", sum / mass, sqrt(squares / mass - (sum / mass)^2) }' points.csv)
        rsample --data points.csv --log-likelihood "$term" -n 2e5 --seed 1 | moments | is "$exact" 0 0.00045
    done
}

@test "a normal's mean and spread, where the support starts at a spread of 0" {
    seq 20 >values
    rsample --data values --log-likelihood '-log(s) - (v-m)^2/(2*s^2)' --density 1/s \
        --support m=-100:100 --support s=0:200 -n 2e5 --seed 1 >draws.csv
    each '(x - 10.5) / y * sqrt(20)' <draws.csv | has_quantiles "$NORMAL"
    each '665 / y^2' <draws.csv | moments | is '19 6.164414' 0 0.062 # chi-squared
}

@test "a Dirichlet in three names has its Beta marginals" {
    rsample --density 'x+y+z < 1 ? y * z^2 * (1-x-y-z) : 0' "${UNIT[@]}" --support z=0:1 -n 2e5 --seed 1 >draws.csv
    for level in 'beta(x, 1, 7)' 'beta(y, 2, 6)' 'beta(z, 3, 5)' 'beta(x + y + z, 6, 2)'; do
        each "$level" <draws.csv | has_quantiles "$LEVELS"
    done
}

@test "a curved ridge" {
    rsample --log-density '-x^2/2 - (y-x^2)^2/2e-4' --support x=-6:6 --support y=-1:40 -n 2e5 --seed 1 >draws.csv
    each x <draws.csv | has_quantiles "$NORMAL"
    each '100 * (y - x^2)' <draws.csv | has_quantiles "$NORMAL"
}

@test "half the mass in a needle of width 1e-5" {
    rsample --density 'exp(-(x^2+y^2)/2) + 1e10*exp(-((x-1.3)^2+(y+0.7)^2)/2e-10)' \
        --support x=-9:9 --support y=-9:9 -n 4e5 --seed 1 >draws.csv
    inside='(x - 1.3)^2 + (y + 0.7)^2 < 1e-8'
    each "($inside)" <draws.csv | moments | is '0.5 0.5' 0 0.0036
    each "($inside ? (x - 1.3) * 1e5 : x)" <draws.csv | has_quantiles "$NORMAL"
    each "($inside ? (y + 0.7) * 1e5 : y)" <draws.csv | has_quantiles "$NORMAL"
}

@test "poles on the edges of a box" {
    rsample --density 'x^-0.95 * (1-y)^-0.5' "${UNIT[@]}" -n 2e5 --seed 1 >draws.csv
    each 'x^0.05' <draws.csv | has_quantiles "$LEVELS"
    each 'sqrt(1 - y)' <draws.csv | has_quantiles "$LEVELS"
    rsample --density '(1-x)^-0.95 * y' "${UNIT[@]}" -n 2e5 --seed 1 | each '(x > 1 - 1e-10)' | moments | cut -d' ' -f1 | is 0.316228 0 0.0047
}

@test "a trace and a summary in a box, and the same bytes on any threads" {
    box=("${BIOASSAY[@]}" --log-likelihood "$LOGIT" --seed 2)
    rsample "${box[@]}" --proposals 3000 --trace >trace.csv
    assert_equal "$(head -n 1 trace.csv)" a,b,y,target,envelope,accepted
    awk -F, 'NR > 1 && $3 <= $5 && $4 <= $5 && ($3 < $4) == $6' trace.csv | wc -l | is 3000
    rsample "${box[@]}" --proposals 3000 | cmp - <(sed -n '1p; /,1$/p' trace.csv | cut -d, -f1,2)
    rsample "${box[@]}" -n 200001 -j 1 | cmp - <(rsample "${box[@]}" -n 200001 -j 4)
    rsample --density 'x*y^2' "${UNIT[@]}" --summary | tail -n 1 | awk -F, '{ print $1 * $3 }' | is 0.1666666667 1e-5
    rsample --density 1 "${UNIT[@]}" --trace -n 1 | count '^x,y,height,' | is 1
}

@test "data as people save them give the same draws" {
    draw() { rsample --data "$1" --log-likelihood 'won*log(p) + (1-won)*log(1-p) - weight*p' --support p=0:1 --seed 1; }
    printf 'won,weight\n1,0.5\n0,2\n1,1.5\n' | draw - >clean
    printf '\357\273\277Results\r\n\r\nTeam;Won;Weight\r\n"a; b";1;0,5\r\n;;\r\nc;0;2\r\nd;1;1,5\r\n' | draw - | cmp - clean
    printf '"weight" "won"\n"1" 0.5 TRUE\n"2" 2 FALSE\n"3" NA TRUE\n"4" 1.5 TRUE\n' | draw - | cmp - clean
    printf ',won,weight,day\n0,True,0.5,2020-01-01\n1,False,2.0,\n2,True,1.5,2020-01-03\n3,True,,\n' | draw - | cmp - clean
    printf 'name\twon\tweight\tnote\nann lee\t1\t0.5\nbo\t0\t2\tlate, again\ncy\t1\t1.5\n' | draw - | cmp - clean
}

@test "what is wrong with data or a box is named" {
    printf 'x,y\n1,2\n2,-1\n3,none\n' >d.csv
    data() { refused 1 "$1" rsample --data d.csv --log-likelihood "${@:2}"; }
    data "d.csv:1: 'x' is both a column and a variable" '-x^2'
    data "d.csv:1: 'b' is not a column \(x, y\).*--support b=" '-(y-a-b)^2' --support a=0:1
    data "d.csv:4: the value 'none'" '-(y-a)^2' --support a=0:1
    sed -i '$d' d.csv
    data "'x' is both a column and a constant" '-(y-a*x)^2' -D x=1 --support a=0:1
    data 'd.csv:3: .* undefined on the whole support' 'a*log(y)' --support a=0:1
    data 'd.csv:3: .* is 0 on the whole support' 'log(a*(y>0))' --support a=0:1
    data 'd.csv:2: .* undefined at a = -' 'x*log(a)-a' --support a=-inf:inf
    data 'not integrable towards a = inf' '-softplus(-a*x)' --support a=-inf:inf
    refused 1 'not integrable towards .* finite ends' rsample --density 1 --support x=0:1 --support y=0:inf
    refused 2 'w is a fourth' rsample --density 1 "${UNIT[@]}" --support z=0:1 --support w=0:1
    refused 2 'each needs a name' rsample --density 1 --support x=0:1 --support 0:1
    refused 2 'only proposal is auto' rsample --density 1 "${UNIT[@]}" --proposal normal:0,1
    refused 2 'go together' rsample --data d.csv
    refused 1 'negative at x = .*, y = ' rsample --density 'x+y-0.01' "${UNIT[@]}"
    refused 1 'not integrable at y = 0' rsample --density 'x/y' "${UNIT[@]}"
    refused 1 'a pole must lie on an edge' rsample --density 'abs(x-y)^-0.5' "${UNIT[@]}"
}

@test "a line whose noise may be 0, and a parameter that may be huge" {
    awk 'BEGIN { print "x,y"; for (i = 1; i <= 24; i++) print i "," 1 + 2 * i + (i % 4 < 2 ? 1 : -1) }' >line.csv
    rsample --data line.csv --log-likelihood '-log(s)-(y-a-b*x)^2/(2*s^2)' --density 1/s \
        --support a=-100:100 --support b=-100:100 --support s=0:100 -n 20000 --seed 1 >draws.csv
    # The least squares slope is 2 + 0 / 1150, with a spread of sqrt(24 / 20 / 1150).
    each y <draws.csv | moments | is '2 0.032303' 0 0.00103
    seq 40 >counts
    size=(--data counts --density 'exp(-r/10)' --log-likelihood 'lgamma(y+r)-lgamma(r)+r*log(r/(r+20))+y*log(20/(r+20))')
    rsample "${size[@]}" --support r=0:inf -n 1 | count . | is 1
}

@test "poles at corners, and a likelihood that is 0 around its pole" {
    mass() { rsample "$@" --summary | tail -n 1 | awk -F, '{ print $1 * $3 }'; }
    mass --density '1/(x+y)' "${UNIT[@]}" | is 1.386294 1e-3
    mass --density '1/sqrt(x^2+y^2)' --support x=-1:1 --support y=-1:1 | is 7.050989 1e-3
    mass --density '1/(1-x*y)' "${UNIT[@]}" | is 1.644934 1e-3
    mass --density '1/sqrt(x*(1-x)*y*(1-y))' "${UNIT[@]}" | is 9.869604 1e-3
    refused 1 'not integrable near x = ' rsample --density '1/(x^2+y^2)' "${UNIT[@]}"
    refused 1 'not integrable at y = 0' rsample --density '1 + 1e-30/y' "${UNIT[@]}"
    # The integral of 1 / (b - a)^3 over 0 < a < 1 and 2 < b < 3.
    mass --data <(printf 'v\n1\n2\n1.5\n') --log-likelihood 'log((v>=a && v<=b)/(b-a))' --support a=0:3 --support b=0:3 | is 0.1666667 1e-3
    mass --log-density 'x+y < 1 ? 0 : -inf' "${UNIT[@]}" | is 0.5 1e-3
}

@test "a column from pandas or Excel" {
    draw() { rsample --data - --log-likelihood "-($1-m)^2" --support m=0:200 --seed 1; }
    printf '168\n171\n175\n180\n' | draw y >clean
    printf '0\n168\n171\n175\n180\n' | draw y | cmp - clean
    printf ',0\n0,168\n1,171\n2,175\n3,180\n' | draw y | cmp - clean
    printf 'Name,Height (cm)\na,168\nb,171\nc,#N/A\nd,175\ne,180\n' | draw '"Height (cm)"' | cmp - clean
    refused 1 'may be data, or the header' rsample --kde <(printf '0\n168.2\n171.3\n180.5\n')
    refused 2 "'ln' .* is not a function.* log " rsample --density 'ln(x)'
}
