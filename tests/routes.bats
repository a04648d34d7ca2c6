# How ctbn-sample chooses among rejection, exact blocks and chains. The exact answers are
# ctbn-expm's, or closed forms.
load common

# draw OPTION...: given e.csv, on m.ctbn. The notes are kept.
draw() {
    ctbn-sample -v --seed 1 --evidence e.csv "$@" m.ctbn 2>notes
}

# The number of trajectories that the last run drew by rejection.
rejected() {
    awk '/ by rejection: / { n = $2 } END { print n + 0 }' notes
}

# noted PATTERN COUNT
noted() {
    count "$1" <notes | is "$2"
}

# Each of $1 parts fails for good at rate $2, and the alarm rings at a rate of 1 for each that has.
alarm() {
    awk -v n="$1" -v rate="$2" 'BEGIN { for (i = 0; i < n; i++) {
            print "variable P" i, "0 1\ninitial P" i, "= 0\ncim P" i "\n 0 -> 1", rate; sum = sum (i ? "+" : "") "P" i }
        print "variable alarm 0 1\ninitial alarm = 0\ncim alarm\n 0 -> 1", sum }' >m.ctbn
}

@test "likely evidence on a large network is drawn by rejection, independently" {
    alarm 60 0.02
    evidence 1,,alarm,0
    draw -n 20000 -T 1 >t.csv
    rejected | is 20000
    head -n 1 t.csv | like <(echo IdSample,time,var,state)
    # Given silence the parts are independent, and a failure at time s weighs exp(s - 1).
    ctbn-posterior -t 1 --var P7 t.csv | grep -E 'time|P7,1' | agrees <(awk 'BEGIN {
        failed = 0.02 * (exp(-0.02) - exp(-1)) / 0.98; print "time\n1,P7,1," failed / (failed + exp(-0.02)) }')
    draw -n 20000 -T 1 -j 3 | cmp - t.csv
}

@test "a trajectory's route depends on its id alone, so shards have the bytes of one run" {
    ring 12 >m.ctbn
    evidence 1,,X0,+1 2,,X5,-1 3,,X9,+1
    draw -n 3000 -T 3 -j 1 >t.csv
    first=$(rejected)
    ((first > 50 && first < 2000))
    ctbn-posterior -t 0.5,2.5 t.csv | agrees <(ctbn-expm -t 0.5,2.5 --evidence e.csv m.ctbn)
    {
        draw -n 1 -T 3
        draw -n $((first - 2)) --first 1 -T 3 -j 3 | tail -n +2
        draw -n 2 --first $((first - 1)) -T 3 | tail -n +2
        draw -n $((2999 - first)) --first $((first + 1)) -T 3 -j 2 | tail -n +2
    } | cmp - t.csv
    rejected | is 0
    ctbn-sample -v -n 3000 -T 3 --seed 2 --evidence e.csv m.ctbn 2>notes >other.csv
    rejected | is "$first"
}

@test "a tiny block, a sensor and --method blocks leave nothing to rejection" {
    decay
    evidence 0.1,,x,up
    draw -n 10 -T 1 >t.csv
    rejected | is 0
    ring 12 >m.ctbn
    evidence 1,,X0,-1
    draw -n 10 -T 1 >t.csv
    rejected | is 10
    draw -n 10 -T 1 --method blocks >t.csv
    rejected | is 0
    printf 'sensor lamp dark lit\nemit lamp 0.5 0.5\nemit lamp | X0=+1 0.2 0.8\n' >>m.ctbn
    evidence 1,,lamp,lit
    draw -n 10 -T 1 >t.csv
    rejected | is 0
}

@test "each subject has its own route" {
    alarm 10 1e-7
    printf '%s\n' id,time,var,state quiet,1,alarm,0 loud,1,alarm,1 >e.csv
    draw -n 100 -T 1 >t.csv
    rejected | is 100
    grep -E '^(Id|loud)' t.csv | ctbn-posterior -t 1 | pick alarm,1 4 | is 1
    grep -E '^(Id|quiet)' t.csv | ctbn-posterior -t 1 | pick alarm,0 4 | is 1
}

@test "rates that are too fast for a block go to rejection" {
    printf 'variable x a b c\ninitial x = a\ncim x\na -> b 1\nb -> c 1e11\n' >m.ctbn
    evidence 1,,x,c
    draw -n 5000 -T 1 --totals -t 0.5 | ctbn-posterior | grep -E 'time|x,c' |
        agrees <(awk 'BEGIN { print "time\n0.5,x,c," (1 - exp(-0.5)) / (1 - exp(-1)) }')
    refused 1 'too fast' ctbn-sample -T 1 --method blocks --evidence e.csv m.ctbn
}

# bats test_tags=long
@test "unlikely evidence on 18 variables gets one block, found by a search or without one" {
    alarm 17 1e-8
    evidence 1,,alarm,1
    # One part has failed, at a time s of density proportional to 1 - exp(s - 1).
    draw -n 5000 -T 1 --totals -t 0.5 --mean "$(seq -s + -f P%g 0 16)" | ctbn-posterior | cut -d, -f 1,3,4 |
        agrees <(awk 'BEGIN { print "time\n0.5," (0.5 - exp(-0.5) + exp(-1)) / exp(-1) }')
    noted 'one block of 262143 states' 1
    ring 18 >m.ctbn
    evidence 0.2,,X{0,4,8,12},+1 0.4,,X{0,2,9},-1
    draw -n 3000 -T 0.4 --totals -t 0.1,0.3 | ctbn-posterior | agrees <(ctbn-expm -t 0.1,0.3 --evidence e.csv m.ctbn)
    noted 'one block of 262144 states' 1
    evidence 0.2,,X{0,4,8,12},+1 0,,X3,+1
    refused 1 'e.csv:6: impossible evidence' ctbn-sample -T 1 --evidence e.csv m.ctbn
}

@test "a block that memory does not allow is not tried" {
    skip_if_sanitized
    ring 20 >m.ctbn
    evidence 0.2,,X{0,4,8,12,16},+1
    limited 400000 ctbn-sample -v -j 1 -n 64 -T 0.2 --seed 1 --evidence e.csv m.ctbn 2>notes |
        ctbn-posterior -t 0.2 | pick 'X8,[+]1' 4 | is 1
    noted 'one block' 0
}

@test "many variables that reach few states are still one block" {
    awk 'BEGIN { for (i = 0; i < 60; i++)
        print "variable S" i, "0 1\ninitial S" i, "= 0\ncim S" i "\n 0 -> 1", i ? "S" i - 1 : 1 }' >m.ctbn
    evidence 1,,S58,1 1,,S59,0
    # The 59 steps are uniform over the unit of time.
    draw -n 2000 -T 1 --totals -t 0.25 --mean "$(seq -s + -f S%g 0 59)" | ctbn-posterior | cut -d, -f 1,3,4 |
        agrees <(printf 'time\n0.25,14.75\n')
    noted 'chains|by rejection' 0
}
