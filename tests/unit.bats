load common

@test "number text matches printf and strtod" {
    "$BUILD/unit/number"
}

@test "intervals hold their points" {
    "$BUILD/unit/interval"
}

@test "random streams and alias tables" {
    "$BUILD/unit/random"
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
