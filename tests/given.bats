# Sampling given evidence. The exact answers are ctbn-expm's, or closed forms.
load common

FAULTS=$DATA/faults

# glimpse COUNT SEED: e.csv has so many observations of path.csv, a path of m.ctbn up to time 10.
glimpse() {
    ctbn-sample -T 10 --seed "$2" m.ctbn >path.csv
    awk -v count="$1" -v horizon=10 -v seed="$2" -f "$ROOT/tests/glimpses.awk" path.csv >e.csv
}

# matches_exact DRAWS HORIZON TIMES [OPTION...]: through the text pipe. The notes are kept.
matches_exact() {
    ctbn-expm -t "$3" --evidence e.csv "${@:4}" m.ctbn >exact.csv
    ctbn-sample -v -n "$1" -T "$2" --seed 1 --evidence e.csv "${@:4}" m.ctbn 2>notes >t.csv
    ctbn-posterior -t "$3" --model m.ctbn t.csv | agrees exact.csv
}

used_chains() {
    count ' chains on ' <notes | is 1
}

# Writes big.ctbn and big.csv, which are past any block. They add a row of 30 variables that hangs
# from the first one, too weakly to tell anything about it.
add_ballast() {
    awk '{ print } $1 == "variable" && !tie { tie = "1e-12*[" $2 "=\"" $3 "\"]" }
        END { for (i = 0; i < 30; i++)
            print "variable B" i, "0 1\ncim B" i "\n 0 -> 1 0.1 +", i ? "0.1*B" i - 1 : tie, "\n 1 -> 0 0.1" }' m.ctbn >big.ctbn
    awk -F, -v OFS=, '{ print } NR == 1 { split($0, name) }
        END { for (i in name) $i = name[i] == "var" ? "B29" : name[i] == "state" ? 0 : name[i] ~ /until|entered/ ? "" : $i
            print }' e.csv >big.csv
}

# chains_match_exact DRAWS HORIZON TIMES
chains_match_exact() {
    add_ballast
    ctbn-sample -v -n "$1" -T "$2" --seed 1 --method blocks --evidence big.csv big.ctbn 2>notes |
        ctbn-posterior -t "$3" --model big.ctbn | grep -v ',B[0-9]*,' | agrees <(ctbn-expm -t "$3" --evidence e.csv m.ctbn)
    used_chains
}

@test "both methods agree with the reference cases" {
    for run in {points,interval}:{blocks,rejection} jump:blocks long-interval:blocks; do
        case=$DATA/evidence/${run%:*}
        times=$(times_of "$case.csv")
        [[ $run == long* ]] && draws=500 || draws=10000
        ctbn-sample -n "$draws" --seed 1 --method "${run#*:}" --evidence "$case.evidence.csv" --totals -t "$times" \
            -T "$(cut -d, -f 1,2 "$case.evidence.csv" "$case.csv" | tr , '\n' | sort -g | tail -n 1)" "$case.ctbn" |
            ctbn-posterior -t "$times" --model "$case.ctbn" | agrees "$case.csv"
    done
}

@test "five rare stages explain an alarm, and twenty observations are no trouble" {
    ctbn-sample -n 1000 -T 10 --seed 1 --evidence "$FAULTS"/stages5{.evidence.csv,.ctbn} | ctbn-posterior -t 10 |
        grep -E 'time|broken' | agrees <(printf 'time\n10,wear,broken,0.98535\n')
    ctbn-sample -n 3000 -T 10 --seed 1 --evidence "$FAULTS"/eight{.evidence.csv,.ctbn} >t.csv
    head -n 1 t.csv | like <(echo IdSample,time,var,state)
    ctbn-posterior -t 3 t.csv | grep -E 'time|X4,s0' | agrees <(printf 'time\n3,X4,s0,0.12856\n')
}

@test "totals agree with exact averages on random models" {
    evidence 0.4,,X0,s1 0.5,0.9,X1,'s0|s2' 0.9,,X1,s1 1.2,,X2,s0
    for seed in 1 2 3; do
        ctbn-random -n 4 --states 3 --rates 0.3:3 --seed "$seed" >m.ctbn
        ctbn-sample -n 40000 -T 1.5 --seed 1 --totals --evidence e.csv m.ctbn | ctbn-posterior --model m.ctbn |
            agrees <(ctbn-expm -t 1.5 --average --evidence e.csv m.ctbn)
    done
}

@test "random networks of each kind, in one block" {
    for kind in plain lasting logic wide; do
        awk -v n=8 -v kind=$kind -v seed=2 -f "$ROOT/tests/random-network.awk" >m.ctbn
        glimpse 40 2
        matches_exact 500 10 0:10:2
    done
}

# bats test_tags=long
@test "random networks by sweeps" {
    for kind in plain lasting logic; do
        awk -v n=12 -v kind=$kind -v seed=3 -f "$ROOT/tests/random-network.awk" >m.ctbn
        glimpse 50 3
        chains_match_exact 2000 10 0:10:2
    done
}

# A ring of 17 in formulas, with two sensors, a parameter, and two variables that hang from it.
sensed_ring() {
    awk 'BEGIN {
        print "param pull 1\nvariable tail a b c\nvariable leaf 0 1"
        for (i = 0; i < 17; i++) {
            print "variable X" i, "-1 1\ncim X" i
            near = "pull * (X" (i + 16) % 17 " + X" (i + 1) % 17 ")"
            print " -1 -> 1 1/(1+exp(-" near "))\n 1 -> -1 1/(1+exp(" near "))"
        }
        print "initial X1 | X0=1 0 1\ninitial X1 | X0=-1 0.7 0.3"
        print "cim tail\n a -> b 3*[X2=1]\n b -> c 1\n c -> a 2*[X9=1]\ncim leaf\n 0 -> 1 [tail=b]\n 1 -> 0 pull"
        print "sensor level\nemit level exp(-(x-X3-X11)^2)\nsensor lamp dark lit\nemit lamp 1 0\nemit lamp | X7=1 0.2 0.8"
    }' >m.ctbn
}

# bats test_tags=long
@test "sweeps take every kind of evidence, and other variables follow" {
    sensed_ring
    printf '%s\n' time,until,var,state,entered,pull 0.2,0.9,X0,1,,1 0.9,,X0,-1,,1 0.5,,level,1.7,,1 1,,X4,1,1,0.3 \
        1.2,,lamp,lit,,0.3 1.3,1.6,X12,-1,,1.5 1.8,,level,-40,,1.5 2,,X16,1,,1.5 >e.csv
    chains_match_exact 3000 2.5 0,0.7,1,1.5,2,2.5
}

# bats test_tags=long
@test "chains give the same bytes on any threads, and the same errors through totals" {
    ring 26 >m.ctbn
    evidence 0.3,,X0,+1 0.5,1,X8,+1 1,,X3,-1
    draw() { ctbn-sample -n 160 -T 1.5 --seed 1 --method blocks --evidence e.csv "$@" m.ctbn; }
    draw -j 1 >t.csv
    draw -j 3 | cmp - t.csv
    cut -d, -f 5 t.csv | uniq | like <(echo chain && seq 0 10 150)
    for question in '-t 0.4,1' '-t 1 --average' '-t 1 --joint --match X1.' '-t 1 --mean X1+X2'; do
        read -ra question <<<"$question"
        ctbn-posterior --model m.ctbn "${question[@]}" t.csv >piped.csv
        draw --totals "${question[@]}" | ctbn-posterior --model m.ctbn "${question[@]}" | like piped.csv 1e-8
        ctbn-posterior --model m.ctbn --totals "${question[@]}" t.csv | ctbn-posterior --model m.ctbn "${question[@]}" | like piped.csv 1e-8
    done
    draw --first 160 >more.csv
    cut -d, -f 5 more.csv | uniq | count '^(160|310)$' | is 2
    ctbn-posterior -t 0.3 t.csv more.csv | pick 'X0,[+]1' 4 | is 1
    ctbn-learn t.csv | count '^variable' | is 26
}

@test "the error of draws from chains is that of their means" {
    # 40 chains of 25 draws that never differ within a chain: a standard error of sqrt(1/4/39).
    chains() {
        awk -v n="$1" -v OFS=, 'BEGIN { print "IdSample,time,var,state,chain"
            for (i = 0; i < 25 * n; i++) for (t = 0; t < 2; t++) print i, t, "x", int(i / 25) % 2, int(i / 25) }'
    }
    chains 40 | ctbn-posterior -t 1 | pick ,x, | is '0.080064 0.080064' 1e-4
    chains 40 | ctbn-posterior --totals | ctbn-posterior | pick ,x, | is '0.080064 0.080064' 1e-4
    chains 40 | cut -d, -f 1-4 | ctbn-posterior -t 1 | pick ,x, | is '0.015819 0.015819' 1e-4
    chains 4 | ctbn-posterior -t 1 | pick ,x, | like <(printf 'nan\nnan\n')
    chains 4 | sed 's/,2$/,0/' >t.csv
    refused 1 "t.csv:102: .*chain '0' are not together" ctbn-posterior t.csv
}

@test "a state that chains never saw has four times the error of one that independent draws missed" {
    draws() { awk -v chained="$1" 'BEGIN { print "IdSample,time,var,state" (chained ? ",chain" : "")
        for (i = 0; i < 1000; i++) for (t = 0; t < 2; t++) print i "," t ",x,up" (chained ? "," int(i / 50) : "") }'; }
    decay
    draws 0 | ctbn-posterior --model m.ctbn -t 0.5 | pick dead | is 0.002
    draws 1 | ctbn-posterior --model m.ctbn -t 0.5 | pick dead | is 0.008
}

# bats test_tags=long
@test "a ring of 100 is calibrated against the path that it was seen from" {
    ring 100 >m.ctbn
    glimpse 500 1
    ctbn-sample -n 4000 -T 10 --seed 2 --evidence e.csv --totals -t 0:10:0.5 m.ctbn | ctbn-posterior >p.csv
    ctbn-posterior -t 0:10:0.5 --model m.ctbn path.csv >truth.csv
    # In each fifth of the probabilities, their mean is the share that came true, within 0.12.
    awk -F, 'NR == FNR { truth[$1, $2, $3] = $4; next }
        $3 == "+1" { k = int(4.999 * $4); n[k]++; gap[k] += $4 - truth[$1, $2, $3]; wide += $5 > 0.019 }
        END { for (k = 0; k < 5; k++) print gap[k] / n[k]; print wide }' truth.csv p.csv | is '0 0 0 0 0 0' 0 0.12
    # Calibration would survive a loss of evidence, so every draw must also meet every observation.
    ctbn-sample -n 24 -T 10 --seed 2 --evidence e.csv m.ctbn >t.csv
    awk -F, 'NR == FNR { if (FNR > 1) { at[$2, ++n[$2]] = $1; seen[$2, n[$2]] = $3 }; next }
        FNR > 1 { for (i = 1; i <= n[$3]; i++) if (at[$3, i] >= since[$1, $3] && at[$3, i] < $2) met += seen[$3, i] == $4
            since[$1, $3] = $2 }
        END { print met / 24 }' e.csv t.csv | is 500
}

# 60 stages, each of which can start only after the one before.
cascade() {
    awk 'BEGIN { for (i = 0; i < 60; i++) {
        print "variable S" i, "0 1\ninitial S" i, "= 0\ncim S" i "\n 0 -> 1", i ? "S" i - 1 : 1
        print "variable N" i, "0 1\ncim N" i "\n 0 -> 1 0.1 + 0.01 * S" i "\n 1 -> 0 0.1" } }' >m.ctbn
}

# bats test_tags=long
@test "a first path is found through a long cascade, and an impossible row is named" {
    cascade
    evidence 0,,N{0..24},0 25,,S24,1
    # Stage 9 is through by time 8 if 10 points of a Poisson process are, given that 25 are by 25.
    ctbn-sample -v -n 500 -T 25 --seed 1 --evidence e.csv --totals -t 8 --var S9 m.ctbn 2>notes | ctbn-posterior |
        grep -E 'time|S9,1' | agrees <(awk 'function tail(k, mean,   p, sum, i) {
            p = exp(-mean); for (i = 0; i < 200; p *= mean / ++i) sum += p * (i >= k); return sum }
            BEGIN { p = exp(-8); for (i = 0; i < 100; p *= 8 / ++i) if (i >= 10) both += p * tail(25 - i, 17)
                print "time\n8,S9,1," both / tail(25, 25) }')
    used_chains
    evidence 0,,N{0..24},0 20,,S24,1 21,,S3,0 22,,N1,1
    refused 1 'e.csv:28: impossible evidence' ctbn-sample -T 25 --seed 1 --evidence e.csv m.ctbn
}

@test "a fixed regime is found, however unlikely its children's paths make a change" {
    ctbn-sample -n 1000 -T 6 --seed 1 --totals -t 3 --var M --evidence "$FAULTS"/storm.{csv,ctbn} | ctbn-posterior |
        pick ,M, 4 | is '0 1'
}

@test "a change point is drawn with its 40 children summed out" {
    awk 'BEGIN { print "variable M 0 1\ninitial M = 0\ncim M\n 0 -> 1 1e-6"
        for (i = 0; i < 40; i++) print "variable C" i, "0 1\ninitial C" i, "= 0\ncim C" i "\n 0 -> 1 0.1 + 2*M" }' >m.ctbn
    evidence 1,,C{0..16},1 1,,C{17..39},0
    ctbn-sample -v -n 2000 -T 1 --seed 1 --evidence e.csv --totals -t 0.7,1 --mean M m.ctbn 2>notes | ctbn-posterior |
        agrees <(awk 'function chance(t,   p) { p = exp(-0.1 - 2 * (1 - t)); return (1 - p)^17 * p^23 }
            BEGIN { for (t = 5e-5; t < 1; t += 1e-4) { all += 1e-10 * chance(t); if (t < 0.7) early = all }
                print "time\n0.7,M," early / (all + chance(1)) "\n1,M," all / (all + chance(1)) }')
    count 'chains on hubs' <notes | is 1
}

@test "two explanations of a trip are found in proportion" {
    skip_if_sanitized
    awk -v n=30 -v m=3 -v r=3 -f "$FAULTS/trains.awk" >m.ctbn
    draw() { ctbn-sample --seed 1 -n 1000 -T 1 --evidence "$FAULTS/trip.csv" --totals -t 1 --mean trains "$@" m.ctbn; }
    draw | ctbn-posterior | agrees <(printf 'time\n1,trains,0.47256\n')
    draw -D q=5e-3 | ctbn-posterior | agrees <(printf 'time\n1,trains,0.99099\n')
}

@test "one failure of 60 parts, or five of seven, explain a trip alike" {
    awk 'BEGIN { for (i = 0; i < 67; i++) {
            print "variable C" i, "0 1\ninitial C" i, "= 0\ncim C" i "\n 0 -> 1", i < 7 ? 0.02 : 1e-9
            sum[i < 7] = sum[i < 7] "+C" i }
        print "let five (0" sum[1] ">=5)\nlet top five || 0" sum[0] ">0\nsensor trip no yes\nemit trip 1-top top" }' >m.ctbn
    evidence 1,,trip,yes
    ctbn-sample --seed 1 -n 1000 -T 1 --evidence e.csv --totals -t 1 --mean five m.ctbn | ctbn-posterior |
        agrees <(awk 'BEGIN { q = exp(-0.02); p = 1 - q; five = 21 * p^5 * q^2 + 7 * p^6 * q + p^7
            print "time\n1,five," five / (five + 6e-8) }')
}

@test "a latch that six rare starts set is found beside a likelier one" {
    skip_if_sanitized
    # latches LUMPED: with 1, each crowd is one count, and ctbn-expm can solve it.
    latches() {
        awk -v lumped="$1" 'function crowd(x, n, on, off,   i, sum, p) {
                if (lumped) {
                    printf "variable %s", x; for (i = 0; i <= n; i++) printf " %d", i
                    printf "\ninitial %s", x
                    for (p = (1 - on)^n + (i = 0); i <= n; p *= (n - i) / ++i * on / (1 - on)) printf " %.17g", p
                    print "\ncim", x; for (i = 1; i <= n; i++) print i, "->", i - 1, i * off
                    return x }
                for (i = 1; i <= n; i++) {
                    print "variable", x i, "0 1\ninitial", x i, 1 - on, on "\ncim", x i "\n 1 -> 0", off; sum = sum "+" x i }
                return 0 sum }
            function latch(x, sum) { print "variable", x, "0 1\ninitial", x, "= 0\ncim", x "\n 0 -> 1 1.7 * (" sum ">=6)" }
            BEGIN { latch("A", crowd("p", 18, 0.023, 0.8)); latch("B", crowd("q", 13, 0.026, 1.2))
                for (i = 0; i < 10; i++) print "variable r" i, "0 1\ninitial r" i, "= 0\ncim r" i "\n 0 -> 1 A || B" }'
    }
    evidence 2,,r{0..2},1 2,,r{3..9},0
    ctbn-sample -v -n 1000 -T 2 --seed 1 --evidence e.csv --totals -t 1,2 --var A --var B <(latches 0) 2>notes | ctbn-posterior |
        agrees <(ctbn-expm -t 1,2 --var A --var B --evidence e.csv <(latches 1))
    count 'chains on whole paths' <notes | is 1
}

@test "an epidemic's times of infection and recovery are drawn rightly" {
    awk 'BEGIN { for (i = 0; i < 7; i++) {
        print "variable n" i, i ? "S I R" : "S I", "\ninitial n" i, i ? "0.8 0.15 0.05" : "0.9 0.1", "\ncim n" i
        print " S -> I 0.1 + 0.8 * [n" (i + 1) % 7 "=I] + 0.4 * [n" (i + 5) % 7 "=I]", i ? "\n I -> R " 0.3 * i : "" } }' >m.ctbn
    evidence 0.5,,n1,S 1,,n2,I 3,,n1,R 3,,n4,S '3,,n6,I|R'
    chains_match_exact 3000 3 0:3:0.5
    count 'chains on variables' <notes | is 1
}

# bats test_tags=long
@test "chains that disagree are an error that names variables" {
    # A row of 400 copies can only change as a whole, and one of its two values is seen faintly.
    awk 'BEGIN { print "variable C0 0 1\ncim C0"; for (i = 1; i < 400; i++)
        print "variable C" i, "0 1\ninitial C" i, "| C" i - 1 "=0 1 0\ninitial C" i, "| C" i - 1 "=1 0 1\ncim C" i "\n 0 -> 1 0.01"
        print "sensor lamp dark lit\nemit lamp 0.6 0.4\nemit lamp | C399=1 0.4 0.6" }' >m.ctbn
    evidence 0.1,,lamp,lit
    refused 1 'e.csv:2: the Markov chains disagree about C' ctbn-sample -T 1 --seed 1 --evidence e.csv m.ctbn
}

@test "a rare hidden fault that explains the evidence is drawn" {
    printf 'variable %s a b\n' G P C >m.ctbn
    printf 'cim %b\n' 'G\na -> b 1e-5' 'P\na -> b 1e-4' 'P | G=b\na -> b 3' 'C\na -> b 1e-6' 'C | P=b\n. 10\n1 .' >>m.ctbn
    printf 'initial %s\n' 'G 1-1e-4 1e-4' 'P 1 0' 'C 1 0' >>m.ctbn
    for rows in 1,,C,b '0,0.5,C,a 0.5,1,C,b 0.2,,P,a'; do
        read -ra rows <<<"$rows"
        evidence "${rows[@]}"
        matches_exact 20000 2 0,0.7,2
    done
}

@test "explanations far outside the range of a double" {
    printf 'variable k a b\ncim k\nvariable x u d\ncim x | k=a\n. 1\n3 .\ncim x | k=b\n. 3\n1 .\ninitial x 1 0\n' >m.ctbn
    evidence 0,1000,x,u 1000,2000,x,d
    ctbn-sample -n 2000 -T 2000 --seed 1 --evidence e.csv m.ctbn | ctbn-posterior -t 5 --var k |
        agrees <(printf 'time\n5,k,a,0.25\n5,k,b,0.75\n')
    # 300 arrivals in a unit of time are uniform over it.
    printf 'variable n 0..400\ninitial n = 0\ncim n\nn -> n+1 1\n' >m.ctbn
    evidence 1,,n,300 2,,n,301 3,,n,303
    ctbn-sample -n 500 -T 3 --seed 1 --evidence e.csv --totals -t 0.1,2.5 --mean n m.ctbn | ctbn-posterior |
        agrees <(printf 'time\n0.1,n,30\n2.5,n,302\n')
    evidence 1,,n,3 2,,n,4 3,,n,6
    ctbn-sample -n 500 -T 3 --seed 1 --evidence e.csv --totals -t 0.1,2.5 --mean n m.ctbn | ctbn-posterior |
        agrees <(printf 'time\n0.1,n,0.3\n2.5,n,5\n')
}

@test "several subjects get their draws each, from their own first rows and covariates" {
    printf 'param q 1\nvariable x up dead\ncim x\nup -> dead q\n' >m.ctbn
    printf '%s\n' id,time,var,state,q '"a, b",1,x,up,1' '"a, b",3,x,dead,1' c,0,x,up,2 c,1,,,0 c,2,x,dead,0 >e.csv
    ctbn-sample -n 4000 -T 3 --seed 1 --start first --evidence e.csv m.ctbn >t.csv
    sed -n 2p t.csv | like <(echo '"a, b_0",1,x,up')
    grep -E '^(Id|"a)' t.csv | ctbn-posterior -t 2 | agrees <(printf 'time\n2,x,dead,0.731058578630005\n2,x,up,0.268941421369995\n')
    grep -E '^(Id|c_)' t.csv | ctbn-posterior -t 0.5,1 | grep -v dead | agrees <(printf 'time\n0.5,x,up,0.268941421369995\n1,x,up,0\n')
    ctbn-sample -n 4000 -T 3 --seed 1 --start first --evidence e.csv --totals -t 0.5,2 --mean q m.ctbn | ctbn-posterior |
        pick ,q, 3 | is '2 0.5'
}

@test "a schedule, a clamp and a burn-in apply" {
    printf 'param q 1\nvariable x 0 1\nvariable y 0 1\nvariable z 0 1\ncim x\n0 -> 1 q\n1 -> 0 1\n' >m.ctbn
    printf 'cim %b\n' 'y\n0 -> 1 x*q\n1 -> 0 1' 'z\n0 -> 1 3*y\n1 -> 0 q' >>m.ctbn
    printf 'initial %s = 0\n' x y z >>m.ctbn
    printf 'time,q\n0.5,4\n1.5,0.2\n' >s.csv
    evidence 1,,y,1
    matches_exact 10000 2 0.4,1,1.6,2 --schedule s.csv
    ctbn-sample -n 10000 -T 2 --seed 1 --schedule s.csv --method rejection --evidence e.csv m.ctbn |
        ctbn-posterior -t 0.4,1,1.6,2 | agrees exact.csv
    matches_exact 10000 2 0.4,2 --clamp x=1
    ctbn-sample -n 10000 -T 2 --seed 1 --burn-in-time 0.7 --evidence e.csv m.ctbn | ctbn-posterior -t 0,1,2 | cut -d, -f 2- >burnt.csv
    evidence 1.7,,y,1
    agrees <(ctbn-expm -t 0.7,1.7,2.7 --evidence e.csv m.ctbn | cut -d, -f 2-) <burnt.csv
}

# x dies at the rate q z. In subject a that is 0.5 up to time 1, 1.5 up to 1.5, and then 3; b starts
# at 0.5, and its rate is 1 up to time 1, and then 3.
scheduled_subjects() {
    printf 'param q 1\nparam z 0\nvariable x up dead\ninitial x = up\nvariable y up dead\ninitial y = up\n' >m.ctbn
    printf 'cim %s\nup -> dead q*z\n' x y >>m.ctbn
    printf 'time,q\n0,0.5\n1,1.5\n' >s.csv
    printf '%s\n' id,time,var,state,z a,0,x,up,1 a,1.5,,,2 a,2,x,dead,2 b,0.5,x,up,2 >e.csv
}

# per_time NAME FORMULA: a table of exact values at three times, from the cumulative rates a and b.
per_time() {
    awk -v name="$1" 'BEGIN { print "time"; split("0.75 1.25 1.75", t); split("0.375 0.875 2", A); split("0.25 1.25 2.75", B)
        for (i = 1; i <= 3; i++) { a = A[i]; b = B[i]; q = i > 1 ? 1.5 : 0.5; z = i > 2 ? 2 : 1
            xa = (1 - exp(-a)) / (1 - exp(-2.75)); xb = yb = 1 - exp(-b); ya = 1 - exp(-a)
            printf "%s,%s,%.15g\n", t[i], name, ('"$2"') / 2 } }'
}

@test "covariates go with a schedule" {
    scheduled_subjects
    for method in blocks rejection; do
        draw() { ctbn-sample -n 10000 -T 2 --seed 1 --start first --method $method --schedule s.csv --evidence e.csv "$@" m.ctbn; }
        when=(-t '0.75,1.25,1.75')
        draw | ctbn-posterior "${when[@]}" | grep -E 'time|x,dead' | agrees <(per_time x,dead 'xa + xb')
        draw --totals "${when[@]}" | ctbn-posterior | grep -E 'time|y,dead' | agrees <(per_time y,dead 'ya + yb')
        draw --totals "${when[@]}" --mean 'q*z*[x=dead]' | ctbn-posterior |
            agrees <(per_time 'q*z*[x=dead]' 'q * (z * xa + 2 * xb)')
        draw --totals "${when[@]}" --event '[x=dead]*q*z > 2' | ctbn-posterior | grep -v ,no, |
            agrees <(per_time event,yes '(q * z > 2) * xa + (q * 2 > 2) * xb')
    done
}

@test "the error of a mean that never moved is sized by the subject's covariates" {
    printf 'param z 0\nvariable x up dead\ninitial x = up\ncim x\nup -> dead 1e-3\n' >m.ctbn
    printf 'time,var,state,z\n0,x,up,500\n' >e.csv
    ctbn-sample -n 100 -T 1 --seed 1 --evidence e.csv --totals -t 1 --mean 'z*[x=dead]' m.ctbn | ctbn-posterior >p.csv
    pick ^1, 3 <p.csv | is 0
    agrees <(printf 'time\n0.49975\n') <p.csv
}

@test "an event does not see between a jump and a switch at the same instant" {
    printf 'param q 1\nvariable x up dead\ninitial x = up\ncim x\nup -> dead q\n' >m.ctbn
    printf 'time,q\n1,2\n' >s.csv
    evidence 0,1,x,up 1,,x,dead
    for event in '[x=up]*q > 1:0' '[x=dead]*q == 1:0' '[x=dead]*q == 2:1'; do
        ctbn-sample -n 2 -T 2 --schedule s.csv --evidence e.csv --totals -t 1,2 --first-passage --event "${event%:*}" m.ctbn |
            ctbn-posterior | pick ,yes, 4 | is "${event#*:} ${event#*:}"
    done
}

@test "totals of other schedules or covariates do not merge" {
    scheduled_subjects
    totals() { ctbn-sample -n 5 -T 2 --seed "$1" --totals --schedule "$2" --evidence "$3" m.ctbn; }
    totals 1 s.csv e.csv >a.csv
    totals 2 s.csv e.csv | ctbn-posterior a.csv - | count ',x,' | is 2
    for change in 's/^0,0.5/0,0.6/' 's/^1,1.5/1,1.6/' 's/^1,1.5/1.1,1.5/' 's/up,2$/up,3/'; do
        totals 2 <(sed "$change" s.csv) <(sed "$change" e.csv) >b.csv
        refused 1 'another model' ctbn-posterior a.csv b.csv
    done
}

@test "only the settings that a subject passes through must be valid" {
    printf 'param q 2\nparam z 1\nvariable x up dead\ninitial x = up\ncim x\nup -> dead q-z\n' >m.ctbn
    printf 'time,q\n0,0.5\n5,0\n' >s.csv
    printf '%s\n' time,var,state,z 1,x,up,0.25 >e.csv
    ctbn-sample -n 4000 -T 3 --seed 1 --schedule s.csv --evidence e.csv m.ctbn | ctbn-posterior -t 3 | grep -v dead |
        agrees <(printf 'time\n3,x,up,0.606530659712633\n')
    refused 1 'm.ctbn:6: .*negative' ctbn-sample -T 6 --schedule s.csv --evidence e.csv m.ctbn
}

# bats test_tags=long
@test "chains take a schedule that runs past the horizon, with covariates or without" {
    sensed_ring
    sed -i 's/^ 1 -> 0 pull/&*z/; 1i param z 1' m.ctbn
    printf 'time,pull\n0.4,0.3\n9,2\n' >s.csv
    printf '%s\n' time,var,state,z,pull 0.2,X0,1,2,1 0.4,,,2,0.3 0.6,leaf,1,3,0.3 >both.csv
    mv both.csv e.csv
    add_ballast
    mv big.csv both.csv
    draw() { ctbn-sample -n 32 -T 1 --seed 1 --method blocks "$@" big.ctbn; }
    for columns in 1-3 1-4; do
        draw --schedule s.csv --evidence <(cut -d, -f $columns both.csv) >t.csv
        draw --evidence <(cut -d, -f $columns,5 both.csv) | cmp - t.csv
        head -n 1 t.csv | count chain | is 1
    done
}

@test "a subject is conditioned on its first row after the burn-in" {
    # y flips at rate 1 from 0, and x at rate 2 while y is 1. The burn-in of one event is y's.
    printf 'variable %s 0 1\ninitial %s = 0\n' x x y y >m.ctbn
    printf 'cim y\n0 -> 1 1\n1 -> 0 1\ncim x\n0 -> 1 2*y\n1 -> 0 2*y\n' >>m.ctbn
    evidence 0.5,,x,1
    ctbn-expm -t 0.5,1.5 --evidence e.csv m.ctbn | cut -d, -f 2- >exact.csv
    evidence 3,,x,1
    draw() { ctbn-sample -n 5000 -T 4 --seed 1 --start first --evidence e.csv "$@" m.ctbn; }
    for method in blocks rejection; do
        draw --burn-in-time 0.5 --method $method | ctbn-posterior -t 3,4 | cut -d, -f 2- | agrees exact.csv
    done
    draw --burn-in 2 --method rejection | ctbn-posterior -t 3 | pick ',[xy],1,' 4 | is '1 1'
    printf 'variable x up dead\ninitial x = dead\ncim x\nup -> dead 1\n' >m.ctbn
    evidence 3,,x,up
    refused 1 'e.csv:2: impossible evidence' draw --burn-in-time 1
}

# bats test_tags=long
@test "exact draws are the same on any threads and in shards, also when their terms are not kept" {
    evidence 1,,rain,yes 2,3,cloudy,no
    for method in blocks rejection; do
        draw() { ctbn-sample -T 8e5 --seed 1 --method $method --evidence e.csv "$@" "$MODELS/weather.ctbn"; }
        draw -n 2 -j 1 >t.csv
        { draw -n 1 && draw -n 1 --first 1 -j 3 | tail -n +2; } | cmp - t.csv
        ctbn-posterior -t 1,2.5 t.csv | pick '^(1,rain,yes|2.5,cloudy,no)' 4 | is '1 1'
    done
    skip_if_sanitized
    ring 16 >m.ctbn
    glimpse 40 1
    matches_exact 2000 10 0:10:2.5
}

@test "what sampling cannot do is refused" {
    decay
    evidence 0,1,x,up 1,,x,dead
    refused 1 'e.csv:3: rejection cannot meet a jump' ctbn-sample --method rejection --evidence e.csv m.ctbn
    refused 1 'past the horizon' ctbn-sample -T 0.5 --evidence e.csv m.ctbn
    refused 2 'blocks .* or rejection' ctbn-sample --method importance --evidence e.csv m.ctbn
    refused 2 'burn-in-time' ctbn-sample --burn-in 5 --evidence e.csv m.ctbn
    evidence 60,,x,up
    refused 1 'e.csv:2: .*hopeless' ctbn-sample --method rejection --evidence e.csv m.ctbn
    printf 'variable x up dead\ncim x\nup -> dead 1e12\ndead -> up 1\n' >m.ctbn
    refused 1 "rates of 'x' are too fast" ctbn-sample --evidence e.csv m.ctbn
    printf 'variable x up dead\nvariable n 0..2\ninitial n = 2\ncim n\nn -> n-1 1\ncim x\nup -> dead 1/n\n' >m.ctbn
    refused 1 'm.ctbn:7: .*not finite' ctbn-sample --evidence e.csv m.ctbn
}
