# rsample with many rows, slanted cells, open boxes and removable singularities. Each check of a mean
# and a spread allows 4.5 standard errors of the mean.
load common

# rows N: u is evenly spread, z is 1 + 2 u with noise, and y is a binary outcome.
rows() {
    awk -v n="$1" 'BEGIN { print "u,year,y,z"
        for (i = 1; i <= n; i++) { u = 4 * (i - 0.5) / n - 2; r = i * 0.6180339887 % 1
            printf "%.6f,%.6f,%d,%.6f\n", u, 2000 + u, r < 1 / (1 + exp(0.5 - u)), 1 + 2 * u + log(r / (1 - r)) } }' >rows.csv
}

draw() {
    rsample -n 20000 --seed 1 "$@" >draws.csv
}

# has COLUMN 'MEAN SD'
has() {
    tail -n +2 draws.csv | cut -d, -f"$1" | moments | is "$2" 0 "$(awk '{ print 4.5 * $2 / sqrt(20000) }' <<<"$2")"
}

# by_grid TERM A0 A1 B0 B1: the mean and spread of a, and then of b, by the midpoint rule.
by_grid() {
    awk -F, -v a0="$2" -v a1="$3" -v b0="$4" -v b1="$5" '
        function point(k) { a = a0 + (a1 - a0) * (k % 24 + 0.5) / 24; b = b0 + (b1 - b0) * (int(k / 24) + 0.5) / 24 }
        NR > 1 { u = $1; y = $3; z = $4; for (k = 0; k < 576; k++) { point(k); height[k] += '"$1"' } }
        END { for (k = 0; k < 576; k++) { point(k); q = exp(height[k] - height[300]); mass += q
                sa += q * a; saa += q * a * a; sb += q * b; sbb += q * b * b }
            print sa / mass, sqrt(saa / mass - (sa / mass)^2); print sb / mass, sqrt(sbb / mass - (sb / mass)^2) }' rows.csv
}

# least_squares: for z against u, the mean of z, the slope, and the sums of squares of u and of the residuals.
least_squares() {
    awk -F, 'NR > 1 { n++; z += $4; zz += $4^2; uu += $1^2; uz += $1 * $4 }
        END { printf "%.12g %.12g %.12g %.12g\n", z / n, uz / uu, uu, zz - z * z / n - uz * uz / uu }' rows.csv
}

calculate() {
    awk "BEGIN { printf \"%.12g %.12g\n\", $1 }"
}

@test "a line through 20,000 rows by year, on open ranges, has Student's law about the least squares" {
    rows 20000
    read -r mean slope squares residual < <(least_squares)
    draw --data rows.csv --log-likelihood '-log(s)-(z-a-b*year)^2/(2*s^2)' --support a=-inf:inf --support b=-inf:inf --support s=0:inf
    has 1 "$(calculate "$mean - 2000 * $slope, sqrt($residual / 19995 * (1 / 20000 + 2000^2 / $squares))")"
    has 2 "$(calculate "$slope, sqrt($residual / 19995 / $squares)")"
    has 3 "$(calculate "sqrt($residual / 19995.5), sqrt($residual / 19995.5 / 2 / 19995)")"
}

@test "logistic and Student's likelihoods match a sum over a grid" {
    rows 400
    by_grid 'y * (a + b * u) - log(1 + exp(a + b * u))' -1.3 0.3 0.2 1.9 >exact
    draw --data rows.csv --log-likelihood 'y*(a+b*u)-softplus(a+b*u)' --support a=-1e3:1e3 --support b=-inf:inf
    has 1 "$(head -n 1 exact)"
    has 2 "$(tail -n 1 exact)"
    student='-b-2.5*log(1+((z-2*u-a)/exp(b))^2/4)'
    by_grid "$student" 0.5 1.5 0 0.7 >exact
    draw --data rows.csv --log-likelihood "$student" --support a=-100:100 --support b=-10:10
    has 1 "$(head -n 1 exact)"
    has 2 "$(tail -n 1 exact)"
    # A trace sums the rows at every proposal, and checks that against the models.
    rsample --data rows.csv --log-likelihood "$student" --support a=-100:100 --support b=-10:10 --seed 1 --proposals 3000 --trace |
        awk -F, 'NR > 1 && ($3 + 0 < $4 + 0) == $6' | wc -l | is 3000
}

@test "slanted cells keep to a support that cuts through the posterior" {
    rows 500
    read -r mean slope squares residual < <(least_squares)
    read -r middle sd < <(calculate "$mean - 2000 * $slope, sqrt(1 / 500 + 2000^2 / $squares)")
    edge=$(calculate "$middle - $sd, 0" | cut -d' ' -f1)
    draw --data rows.csv --log-likelihood '-(z-a-b*year)^2/2' --support "a=$edge:1e5" --support b=-10:10
    # A normal law above one standard deviation below its mean.
    has 1 "$(calculate "$middle + 0.287600 * $sd, 0.793528 * $sd")"
    awk -F, -v edge="$edge" 'NR > 1 && $1 < edge + 0' draws.csv | wc -l | is 0
}

@test "a distant mode of a posterior, 10,000 times as narrow, gets its half of the draws" {
    rows 2000
    # The intercept is 1 at a = 1 and at a = 70, and the prior is in proportion to its slope there.
    draw --data rows.csv --log-likelihood '-(z-1-(a-1)*(a-70)*exp(a/7.5)/69-b*u)^2/2' --log-density a/7.5 \
        --support a=-9:100 --support b=-100:100
    awk -F, 'NR > 1 { print ($1 > 50) }' draws.csv | moments | is '0.5 0.5' 0 0.016
}

@test "removable singularities, at an edge of the support and inside it" {
    # By Gauss and Legendre's rule, in NumPy.
    pareto() { draw --data "$DATA/faults/pareto.csv" --log-likelihood "$1" --support "k=$2" --support "s=$3"; }
    pareto '-(1+1/k)*log1p(k*y/s)-log(s)' 0:1 0:30
    has 1 '0.41892 0.27595'
    has 2 '4.98800 2.71553'
    pareto '1+k*y/s>0 ? log((1+k*y/s)^(-1/k-1)/s) : -inf' -0.4:1 0:30
    has 1 '0.23006 0.36570'
    has 2 '5.71545 2.94746'
    pareto '(k-1)*log(y)-((y^k-1)/k-s)^2/2' -2:2 -10:10
    has 1 '-0.13201 0.22763'
    has 2 '0.84636 0.40840'
}

@test "a box with open sides" {
    draw --density 'exp(-(x-1e6)^2/2-y)' --support x=-inf:inf --support y=0:inf
    awk -F, 'NR > 1 { print $1 - 1e6 }' draws.csv | moments | is '0 1' 0 0.032
    has 2 '1 1'
    refused 1 'beyond 1e20' rsample --density 'x*y^-1.1' --support x=0:1 --support y=1:inf
    # A line separates these outcomes, so the likelihood never falls as the slope grows.
    refused 1 'not integrable towards' rsample --data <(printf 'u,y\n-2,0\n-1,0\n1,1\n3,1\n') \
        --log-likelihood 'y*(a+b*u)-softplus(a+b*u)' --support a=-inf:inf --support b=-inf:inf
}
