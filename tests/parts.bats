# ctbn-expm on formulas over independent parts, which it joins by a decision diagram.
load common

# parts N RATE [REPAIR]: p1 to pN start up. RATE is a formula, in which @ is the part's number.
parts() {
    awk -v n="$1" -v rate="$2" -v repair="${3:-0}" 'BEGIN {
        for (i = 1; i <= n; i++) {
            own = rate
            gsub(/@/, i, own)
            printf "variable p%d up down\ninitial p%d = up\ncim p%d\nup -> down %s\n", i, i, i, own
            if (repair) print "down -> up", repair
        }
    }'
}

# chain N TERM OPERATOR: the terms for 1 to N, joined.
chain() {
    awk -v n="$1" -v term="$2" -v operator="$3" 'BEGIN {
        for (i = 1; i <= n; i++) {
            own = term
            gsub(/@/, i, own)
            printf "%s%s", own, i < n ? " " operator " " : "\n"
        }
    }'
}

# calc FORMULA: in awk, where tail(n, k, p) is the chance of k or more in n trials.
calc() {
    awk "function tail(n, k, p,    term, sum, i) {
        term = n * log(1 - p)
        for (i = 0; i <= n; i++) {
            sum += i >= k ? exp(term) : 0
            term += i < n ? log((n - i) / (i + 1) * p / (1 - p)) : 0
        }
        return sum
    }
    BEGIN { printf \"%.17g\", $1 }"
}

solve() {
    limited 2000000 ctbn-expm -j 1 "$@" m.ctbn
}

@test "votes keep tiny chances relatively right, on both sides" {
    { parts 100 1e-9 1 && echo "let down $(chain 100 '[p@=down]' +)"; } >m.ctbn
    solve -t inf --event 'down >= 20' | pick yes | is "$(calc 'tail(100, 20, 1e-9 / (1 + 1e-9))')"
    solve -t inf --event '!(down >= 20)' | pick no | is "$(calc 'tail(100, 20, 1e-9 / (1 + 1e-9))')"
    solve -t inf --mean '1 - (down < 3)' | pick inf | is "$(calc 'tail(100, 3, 1e-9 / (1 + 1e-9))')"
    solve -t inf --event '100 - down == 98' | pick yes | is "$(calc '4950e-18 / (1 + 1e-9)^100')"
}

@test "a majority of 601 parts" {
    parts 601 1 >m.ctbn
    solve -t 0.5 --first-passage --event "$(chain 601 '[p@=down]' +) > 300" | pick yes |
        is "$(calc 'tail(601, 301, 1 - exp(-0.5))')"
}

@test "a tree of 100 events with shared supplies and votes equals a sum over the supplies" {
    awk -v n=10 -f "$ROOT/tests/fault-tree.awk" >m.ctbn
    # Given the supplies, the stations that they leave working fail independently.
    awk 'function q(rate) { return 1 - exp(-rate * 0.01) }
    BEGIN {
        works = ((1 - q(1))^4 + 4 * q(1) * (1 - q(1))^3) * (1 - q(5)^3) * (1 - q(2)^2)
        for (set = 0; set < 1024; set++) {
            chance = 1; left = 10
            for (i = 0; i < 10; i++) {
                chance *= int(set / 2^i) % 2 ? q(3) : 1 - q(3)
                left -= int(set / 2^i) % 2 && int(set / 2^((i + 1) % 10)) % 2
            }
            ways = 1
            for (k = 0; k <= left; k++) {
                if (10 - left + k >= 3) sum += chance * ways * (1 - works)^k * works^(left - k)
                ways *= (left - k) / (k + 1)
            }
        }
        printf "%.17g", sum
    }' >expected
    solve -t 10 --event top | pick yes | is "$(<expected)"
    solve -t 10 --event top --first-passage | pick yes | is "$(<expected)"
    solve -t 10 --mean top | pick top | is "$(<expected)"
}

@test "a vote of 30 cold spares from a fault tree" {
    {
        echo "toplevel plant; plant 4of30 $(chain 30 'unit@' '');"
        chain 30 'unit@ csp a@ b@; a@ lambda=1; b@ lambda=1 dorm=0;' ''
    } >plant.dft
    ctbn-import plant.dft >m.ctbn
    solve -t 0.1 --first-passage --event top | pick yes | is "$(calc 'tail(30, 4, 1 - 1.1 * exp(-0.1))')"
}

@test "means of sums, products and choices" {
    { parts 60 @ 1 && echo "let down $(chain 60 '[p@=down]' +)"; } >m.ctbn
    awk 'BEGIN { product = 1
        for (i = 1; i <= 60; i++) { p = i / (i + 1); product *= 1 + p / i; mean += p; spread += p * (1 - p); cost += p * sqrt(i) }
        printf "%.17g %.17g %.17g", product, spread + mean^2, (cost - 1) / 2 / 61 }' >expected
    solve -t inf --mean "$(chain 60 '(1 + [p@=down] / @)' '*')" --mean 'down^2' \
        --mean "($(chain 60 'sqrt(@) * [p@=down]' +) - 1) / 2 / 61" | pick ^inf | is "$(<expected)"
    solve -t inf --mean 'down > 0 ? [p1=down] * [p2=up] * down / down : 7' | pick ^inf | is "$(calc 1/6)"
}

@test "gates nested 20,000 deep" {
    parts 20000 0.001 >m.ctbn
    awk 'BEGIN { print "let g1 [p1=down]"
        for (i = 2; i <= 20000; i++) print "let g" i, i % 2 ? "g" i - 1 " || [p" i "=down]" : "!([p" i "=up] || !g" i - 1 ")" }' >>m.ctbn
    # The chance after an even gate is the fixed point of x = p (x + p - x p).
    (ulimit -s 1024 && solve -t 700 --first-passage --event g20000) | pick yes |
        is "$(calc '(p = 1 - exp(-0.7))^2 / (1 - p + p^2)')"
}

@test "a part with many states shows the formula only its classes" {
    { parts 40 1 1 && queue 2000 1 2; } >m.ctbn
    solve -t inf --event "(length > 9) + $(chain 40 '[p@=down]' +) > 40" | pick yes | is "$(calc '2^-50')" 1e-6
}

@test "a part that reaches few of its states may be read in many places" {
    # s1 to s40 fail in turn, and each exposes a pump.
    { parts 40 '(@ == 1 || gone == @ - 1)' | sed 's/p\([0-9]\)/s\1/g' && parts 40 1 3; } >m.ctbn
    echo "let gone $(chain 40 '[s@=down]' +)" >>m.ctbn
    # Of a Poisson number of pumps, with mean 2, none is down.
    solve -t 2 --event "$(chain 40 '[s@=down] && [p@=down]' '||')" | pick no | is "$(calc 'exp(-2 * (1 - exp(-8)) / 4)')"
}

@test "first passage is split only where the event lasts" {
    # Both of two parts, and then none of the others: the chance to get there is 1/C(12,2).
    parts 12 1 >m.ctbn
    event="[p1=down] && [p2=down] && $(chain 12 '[p@=down]' +) == 2"
    solve -t inf --first-passage --event "$event" | pick yes | is "$(calc 1/66)"
    parts 6 1 1 >m.ctbn
    solve -t inf --first-passage --event "$(chain 6 '[p@=down]' '&&')" | pick yes | is 1
    # A repair that only a later phase allows counts too.
    { echo 'param mend 0' && parts 6 1 mend; } >m.ctbn
    printf 'time,mend\n0,0\n1,1\n' >phases.csv
    solve -t inf --schedule phases.csv --first-passage --event "$(chain 6 '[p@=down]' +) == 6" | pick yes | is 1
}

@test "first passage to a vote of parts that wear out, or to any of some that are repaired" {
    { parts 50 1 && parts 30 0.01 5 | sed 's/p\([0-9]\)/r\1/g'; } >m.ctbn
    solve -t 0.3 --first-passage --event "$(chain 50 '[p@=down]' +) >= 12 || $(chain 30 '[r@=down]' '||')" |
        pick no | is "$(calc '(1 - tail(50, 12, 1 - exp(-0.3))) * exp(-0.09)')"
}

@test "first passage stays whole where few states come before the event" {
    { echo 'variable x up down' && parts 30 '1 + 0 * down' && echo "let down $(chain 30 '[p@=down]' +)"; } >m.ctbn
    printf 'initial x = up\ncim x\nup -> down 1\n' >>m.ctbn
    solve -t 0.1,inf --first-passage --event 'down + [x=down] >= 2' | pick yes | is "$(calc 'tail(31, 2, 1 - exp(-0.1))') 1"
}

@test "evidence, schedules and tables of parameters" {
    { printf 'param k 3\nparam rate 1\n' && parts 50 rate && echo "let top $(chain 50 '[p@=down]' +) >= k"; } >m.ctbn
    evidence 0.01,,p1,down 0.02,,p2,up
    solve -t 0.015 --evidence e.csv --event top | pick yes | is "$(calc 'tail(48, 2, 1 - exp(-0.015))')"
    solve -t 0.01 --evidence e.csv --ahead --first-passage --event top | pick yes |
        is "$(calc '(q = exp(-0.01)) * tail(48, 2, p = 1 - exp(-0.03)) + (1 - q) * tail(48, 1, p)')"
    printf 'time,k,rate\n0,3,1\n0.1,20,2\n' >phases.csv
    solve -t 0.05,0.2 --schedule phases.csv --event top | pick yes |
        is "$(calc 'tail(50, 3, 1 - exp(-0.05))') $(calc 'tail(50, 20, 1 - exp(-0.3))')"
    printf 'k,rate\n5,1\n40,2\n' >rows.csv
    solve -t 0.1 --each rows.csv --first-passage --event top | pick yes |
        is "$(calc 'tail(50, 5, 1 - exp(-0.1))') $(calc 'tail(50, 40, 1 - exp(-0.2))')"
    printf 'IdSample,time,var,state,k\n1,0,p1,up,4\n2,0,p1,up,9\n' >e.csv
    solve -t 0.1 --evidence e.csv --event top | pick yes |
        is "$(calc 'tail(50, 4, 1 - exp(-0.1))') $(calc 'tail(50, 9, 1 - exp(-0.1))')"
    evidence 0.01,,p1,down 0.02,,p1,up
    refused 1 'e.csv:3' solve -t 1 --evidence e.csv --event top
}

@test "mean times to failure, durations and averages" {
    { parts 80 1e-6 && echo "let down $(chain 80 '[p@=down]' +)"; } >m.ctbn
    solve -t inf --first-passage --dwell --event 'down >= 30' | pick event |
        is "$(awk 'BEGIN { for (i = 51; i <= 80; i++) sum += 1e6 / i; printf "%.17g inf", sum }')"
    solve -t inf --first-passage --dwell --event 'down > 80' | pick event | is 'inf 0'
    # For a small x, the integral of (1 - exp(-x))^20 is x^21 (1/21 - 10 x / 22).
    solve -t 0,1 --dwell --event "$(chain 20 '[p@=down]' '*')" | pick yes | is "0 $(calc '1e-120 * (1 / 21 - 1e-5 / 22)')"
    solve -t 0,1e15,inf --average --mean 'down == 0' | pick ^[01i] | is "1 $(calc '1e-9 / 80') 0"
}

@test "a formula that is undefined, or whose diagram is too large, is refused" {
    { parts 60 1 1 && echo "let down $(chain 60 '[p@=down]' +)"; } >m.ctbn
    refused 1 'event is undefined.*guard' solve -t 1 --event '[p1=down] / down > 0.1'
    refused 1 'mean is undefined.*guard' solve -t 1 --mean '1 / down'
    refused 1 'diagram is too large' solve -t inf --event "$(chain 60 'sqrt(@) * [p@=down]' +) > 150"
}

# random_case SEED ONE_WAY: writes m.ctbn, with a let f. A variable may depend on the one before.
random_case() {
    awk -v seed="$1" -v one_way="$2" 'function draw(n) { seed = seed * 16807 % 2147483647; return int(seed / 2147483647 * n) }
    function grow(depth,    kind, a, b) {
        if (!depth) return (kind = draw(5)) < 2 ? "(v" draw(7) " > " draw(2) ")" : kind < 3 ? "v" draw(7) : kind < 4 && shared ? "shared" : "[v" draw(7) "=" 2 - draw(3 - 2 * one_way) "]"
        a = grow(depth - 1); b = grow(draw(depth)); kind = draw(one_way && draw(8) ? 5 : 10)
        if (kind < 3) return "(" a (kind == 0 ? " && " : kind == 1 ? " || " : " * ") b ")"
        if (kind < 5) return "(" a " + " b " + " grow(0) " >= " 1 + draw(3) ")"
        if (kind < 8) return kind == 5 ? "!" a : kind == 6 ? "(" a " - 0.5 * " b ")" : "(" a " + " b ")"
        return kind == 8 ? "(" a " ? " b " : " grow(0) ")" : "(" b " != 0 && " a " / " b " > 0.7)"
    }
    BEGIN {
        draw(1); draw(1)
        for (v = 0; v < 7; v++) {
            print "variable v" v " 0 1 2\ninitial v" v " 0.9 0.1 0\ncim v" v
            push = v && !draw(4) ? "+v" v - 1 : ""
            for (s = 0; s < 3 - one_way; s++) print s, "->", (s + 1) % 3, (1 + draw(9)) / 4 push
        }
        print "let shared " grow(1); shared = 1
        print "let f " grow(3)
    }' >m.ctbn
}

@test "random formulas equal the solution in one piece" {
    evidence 0.4,,v1,1 0.9,,v4,1
    for seed in {1..30}; do
        random_case "$seed" $((seed % 2))
        # A rate that reads all variables, and does not change, makes one part of them.
        sed "/^0 -> 1/s/\$/ + 0 * (v0 + v1 + v2 + v3 + v4 + v5 + v6)/" m.ctbn >whole.ctbn
        questions=('--event f -t 0,0.7,inf' '--mean f --mean f*shared -t 0.7')
        ((seed % 4 == 0)) || questions+=('--event f --first-passage -t 0.7,inf')
        ((seed % 5)) || questions+=('--event f --evidence e.csv -t 0.7,2')
        for question in "${questions[@]}"; do
            read -ra words <<<"$question"
            ctbn-expm -j 1 "${words[@]}" whole.ctbn >expected
            ctbn-expm -j 1 -v "${words[@]}" m.ctbn 2>>notes | like expected 1e-6 1e-9
        done
    done
    (($(count 'independent parts' <notes) > 40))
}

@test "entries into an event of too many parts are refused at once" {
    parts 80 1e-3 >m.ctbn
    refused 1 'too large for memory.*ctbn-sample' timeout 5 ctbn-expm -t 1 --entries --event "$(chain 80 '[p@=down]' +) > 3" m.ctbn
}
