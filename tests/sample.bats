load common

@test "the trajectory format: opening rows, states left, closing rows" {
    run -0 ctbn-sample -T 1000 --seed 1 --first 7 <<<$'variable "a, b" up dead\ncim "a, b"\nup -> dead 1\ninitial "a, b" 1 0'
    assert_output --regexp $'^IdSample,time,var,state\n7,0,"a, b",up\n7,[0-9.]{14,},"a, b",up\n7,1000,"a, b",dead$'
}

@test "sampled averages agree with the exact ones" {
    ctbn-sample -n 5 --seed 1 "$MODELS/weather.ctbn" | ctbn-posterior | agrees <(ctbn-expm --average "$MODELS/weather.ctbn")
    ctbn-sample -n 200 -T 500 --seed 1 "$MODELS/drug.ctbn" | ctbn-posterior --model "$MODELS/drug.ctbn" |
        agrees <(ctbn-expm -t 500 --average "$MODELS/drug.ctbn")
}

@test "random models agree at instants, on average and jointly, by thinning and by the tree" {
    for spec in 1:1:2 2:0.5:5 3:0.02:20 4:0.02:20; do
        ctbn-random -n 6 --states 2:5 --max-parents 3 --seed "${spec%%:*}" --rates "${spec#*:}" >m.ctbn
        ctbn-sample -n 20000 -T 1 --seed 1 m.ctbn >t.csv
        for query in '-t 0,0.3,1' '-t 0.3,1 --average' '-t 0.5 --joint --var X0 --var X3'; do
            read -ra flags <<<"$query"
            ctbn-posterior "${flags[@]}" --model m.ctbn t.csv | agrees <(ctbn-expm "${flags[@]}" m.ctbn)
        done
    done
}

@test "a tree of several levels, and a hub with many children" {
    awk 'BEGIN { print "variable H a b\ncim H\n. 1\n2 ."
        for (i = 0; i < 100; i++) print "variable C" i " u d\ncim C" i "\n. 0.001\n" 10^(i % 3) " .\ncim C" i " | H=b\n. 30\n0 ." }' >m.ctbn
    ctbn-sample -n 4000 -T 2 --seed 1 --totals m.ctbn | ctbn-posterior --model m.ctbn | agrees <(ctbn-expm -t 2 --average m.ctbn)
}

@test "a queue of 5000 states" {
    queue 5000 1 2 >m.ctbn
    ctbn-sample -T 2e5 --seed 1 --initial length=0 m.ctbn | ctbn-posterior | sed -n 1,4p |
        agrees <(printf '%s\n' probability 0.5 0.25 0.125)
}

# bats test_tags=long
@test "two standard errors cover the truth 91% to 98.5% of the time, for few trajectories or many" {
    printf 'variable X0 s0 s1\ncim X0\n. 1\n3 .\ninitial X0 0.75 0.25\n' >m.ctbn
    for size in 1:1000 5:200 1000:2; do
        for seed in {1..400}; do
            ctbn-sample -j 1 --seed "$seed" -n "${size%:*}" -T "${size#*:}" m.ctbn | ctbn-posterior
        done | awk -F, '$3 == "s0" { n++; hit += $4 $5 !~ /n/ && ($4 - 0.75)^2 <= 4 * $5^2 }
            END { print hit / n; exit !(n == 400 && hit / n >= 0.91 && hit / n <= 0.985) }'
    done
}

@test "one seed gives the same bytes on any threads, and shards equal one run" {
    draw() { ctbn-sample -T 300 --seed 9 "$@" "$MODELS/drug.ctbn"; }
    draw -n 300 -j 1 >whole.csv
    draw -n 300 -j 5 | cmp - whole.csv
    { draw -n 120 && draw -n 180 --first 120 | tail -n +2; } | cmp - whole.csv
    draw -n 300 --totals -j 1 | cmp - <(draw -n 300 --totals -j 3)
    for file in one two; do ctbn-sample "$MODELS/weather.ctbn" >"$file"; done
    run -1 cmp -s one two
}

@test "merged totals equal the direct result, for few trajectories or many" {
    draw() { ctbn-sample -T 300 --seed 9 "$@" "$MODELS/weather.ctbn"; }
    for half in 2 15 40; do
        draw -n $((2 * half)) | ctbn-posterior >direct.csv
        draw -n "$half" --totals >a.csv
        draw -n "$half" --first "$half" | ctbn-posterior --totals >b.csv
        ctbn-posterior a.csv b.csv | like direct.csv
        cat a.csv b.csv | ctbn-posterior --totals | ctbn-posterior | like direct.csv
        { cat a.csv && draw -n "$half" --first "$half"; } | ctbn-posterior | like direct.csv
    done
}

@test "burn-in by events ends in an absorbing state, and by time reaches the stationary law" {
    ctbn-sample -n 100 -T 1 --burn-in 100 "$DATA/faults/mortal.ctbn" | count ,up | is 0
    printf 'variable x a b\ncim x\n. 1\n9 .\n' >m.ctbn
    ctbn-sample -n 20000 -T 0 --seed 1 m.ctbn | ctbn-posterior -t 0 | agrees <(printf '%s\n' probability 0.5 0.5)
    ctbn-sample -n 20000 -T 0 --seed 1 --burn-in-time 5 m.ctbn | ctbn-posterior -t 0 | agrees <(printf '%s\n' probability 0.9 0.1)
}

@test "a rate of 1e16 does not swallow one of 0.1" {
    printf 'variable A u d\nvariable B u d\ncim A\nu -> d 1e16\ncim B\nu -> d 0.1\n' >m.ctbn
    ctbn-sample -n 40000 -T 1000 --seed 1 --initial 'A=u B=u' m.ctbn | ctbn-posterior --var B |
        agrees <(printf '%s\n' probability 0.99 0.01)
}

# bats test_tags=long
@test "memory stays bounded for a long trajectory and for many short ones" {
    export MALLOC_ARENA_MAX=1
    ring 10 >m.ctbn
    limited 150000 ctbn-sample -j 2 -n 2 -T 2e6 m.ctbn | limited 100000 ctbn-posterior -j 2 | pick 'X0,[+]' 4 | is 0.5 0.02
    limited 150000 ctbn-sample -j 2 -n 2e6 -T 0.1 "$MODELS/pumps.ctbn" | limited 100000 ctbn-posterior -j 2 | pick A,up 4 | is 1 0.001
}
