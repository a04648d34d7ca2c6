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
    run ! agrees exact <<<$'probability,stderr\n0.6,0.01'
    run ! agrees exact </dev/null
}
