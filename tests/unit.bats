load common

@test "number text matches printf and strtod" {
    "$BUILD/unit/number"
}

@test "intervals hold their points" {
    "$BUILD/unit/interval"
}

@test "Taylor models hold their sums" {
    "$BUILD/unit/taylor"
}

@test "the expression graph keeps values, and its reverse pass gives the differences" {
    "$BUILD/unit/graph"
}

@test "random streams and alias tables" {
    "$BUILD/unit/random"
}

@test "a stopped run releases the threads that wait" {
    "$BUILD/unit/ordered"
}

@test "the memory limit is the least on the path of the process's own cgroup, in both versions" {
    mkdir -p fs/{,memory/}jobs/7/step
    echo max >fs/jobs/7/step/memory.max
    echo 3000 >fs/jobs/7/memory.max
    echo 5000 >fs/jobs/memory.max
    echo 2000 >fs/memory/jobs/memory.limit_in_bytes
    "$BUILD/unit/cgroup" <(echo 0::/jobs/7/step) fs | is 3000
    "$BUILD/unit/cgroup" <(printf '5:cpu:/\n4:memory:/jobs/7\n0::/\n') fs | is 2000
    "$BUILD/unit/cgroup" <(echo 0::/other) fs | is inf
}

@test "the comparers notice a difference" {
    run ! is '1 2' <<<'1 2.00001'
    run ! is '1 2' <<<'1'
    run ! is '1' <<<'nan'
    printf 'probability\n0.5\n' >exact
    agrees exact <<<$'probability,stderr\n0.52,0.01'
    for row in 0.6,0.01 nan,0.01 0.5,nan 0.6,inf 0.5001,0 0.5; do
        run ! agrees exact <<<$'probability,stderr\n'"$row"
    done
    run ! agrees exact </dev/null
    run ! agrees <(printf 'state,probability\nup,0.5\n') <<<$'state,probability,stderr\ndown,0.5,0.1'
    run ! count x </dev/null
}
