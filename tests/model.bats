load common

dense() {
    ctbn-amalgamate --dense "$@" | tail -n +2 | cut -d, -f2- | paste -sd';' -
}

# bad LINE PATTERN TEXT: a model that follows two declarations is refused at that line.
bad() {
    printf 'variable A u d\nvariable B u d\n%b\n' "$3" >m.ctbn
    refused 1 "^ctbn-amalgamate: m.ctbn:$1: .*$2" ctbn-amalgamate m.ctbn
}

@test "the published joint matrices" {
    assert_equal "$(dense "$MODELS/weather.ctbn")" '-0.6,0.1,0.5,0;1,-3,0,2;1000,0,-1100,100;0,2,0.5,-2.5'
    assert_equal "$(dense "$MODELS/nodelman.ctbn")" '-6,1,5,0;2,-9,0,7;6,0,-9,3;0,8,4,-12'
}

@test "Matrix Market output declares its entries and keeps rates exact" {
    run -0 ctbn-amalgamate <<<$'variable A u d\ncim A\nu -> d 1/3'
    assert_line --index 0 '%%MatrixMarket matrix coordinate real general'
    assert_output --partial $'2 2 3\n1 1 -0.33333333333333331\n1 2 0.33333333333333331\n2 2 0'
}

@test "long comment lines are folded and read back" {
    queue 900 1 2 | sed 's/length/longueur_é/' >m.ctbn
    ctbn-amalgamate m.ctbn >m.mtx
    awk 'length > 1024 { exit 1 }' m.mtx
    ctbn-expm -t 1 m.mtx | like <(ctbn-expm -t 1 m.ctbn)
}

@test "--clamp gives the conditional matrix, and --keep the ancestors" {
    assert_equal "$(dense --clamp rain=yes "$MODELS/weather.ctbn")" '-100,100;0.5,-0.5'
    run -0 ctbn-amalgamate --keep uptake --keep barometer "$MODELS/drug.ctbn"
    assert_line '6 6 21'
    run -0 ctbn-amalgamate --keep concentration --clamp stomach=full "$MODELS/drug.ctbn"
    assert_line --regexp '^6 6 '
    refused 2 'one state' ctbn-amalgamate --clamp 'rain=no|yes' "$MODELS/weather.ctbn"
}

@test "expressions, parameters and -D" {
    printf 'param a 2\nparam b a*3\nvariable X p q\ncim X\np -> q -a^2 + 2^3**2 + b\nq -> p a>=2 ? min(b, 9, 7) : pi\n' >m.ctbn
    assert_equal "$(dense m.ctbn)" '-514,514;6,-6'
    assert_equal "$(dense -D a=4 m.ctbn)" '-508,508;7,-7'
    refused 2 "no parameter 'c'" ctbn-amalgamate -D c=1 m.ctbn
}

@test "the most specific block wins, and lines may come in any order" {
    printf 'cim A | B=y|z\n. 2\n0 .\ncim A\ninitial -> b 1\nvariable A initial b\nvariable B x y z\ncim B\n' >m.ctbn
    assert_equal "$(dense --clamp B=x m.ctbn)" '-1,1;0,0'
    assert_equal "$(dense --clamp B=z m.ctbn)" '-2,2;0,0'
}

@test "a rounded diagonal is only a check, and a rounded start is rescaled" {
    printf 'variable A u d\ncim A\n-0.335 0.333\n1 -1\ninitial A 0.333 0.666\n' >m.ctbn
    assert_equal "$(dense m.ctbn)" '-0.333,0.333;1,-1'
    ctbn-expm -t 0 m.ctbn | pick ,u, | is 0.333333333333333
}

@test "faults are named by file, line and cause" {
    bad 4 'diagonal' 'cim A\n-2 1\n1 -1'
    bad 4 'negative' 'cim A\nu -> d -1'
    bad 4 'not finite' 'cim A\nu -> d 1/0'
    bad 4 'not a finite number' 'cim A\nu -> d nan'
    bad 4 "no state 'x'" 'cim A\nu -> x 1'
    bad 5 'already has a rate' 'cim A\nu -> d 1\nu -> d 2'
    bad 4 'needs 2 entries' 'cim A\n. 1 2'
    bad 3 'needs 2 rows' 'cim A\n. 1'
    bad 4 'decimal mark' 'cim A\nu -> d 1,5'
    bad 3 'applies when B=d' 'cim A | B=u\ncim B'
    bad 4 'ties .* line 3 when B=d' 'cim A | B=u|d\ncim A | B=d\nu -> d 1\ncim B'
    bad 3 'own parent' 'cim A | A=u'
    bad 3 "no variable 'C'" 'cim C'
    bad 2 'has no cim' 'cim A'
    bad 3 'declared twice' 'variable A x y'
    bad 3 'quote' 'variable "C x y'
    bad 3 'sum to 0.9' 'initial A 0.5 0.4'
    bad '[56]' 'cycle' 'cim A\ncim B\ninitial A | B=u|d 1 0\ninitial B | A=u|d 1 0'
    bad 3 'expected param' 'varaible C x y'
    bad 3 'UTF-8' 'variable caf\xe9 x y'
}

@test "ctbn-dot writes each arc, and Graphviz reads odd names" {
    run -0 ctbn-dot "$MODELS/weather.ctbn"
    assert_line '"rain" -> "cloudy";'
    assert_line '"cloudy" -> "rain";'
    printf '%s\n' 'variable "a""\n&lt;\" u' 'cim "a""\n&lt;\"' | ctbn-dot | dot -Tsvg | grep -F '>a&quot;\n&amp;lt;\<'
}

@test "ctbn-random follows its options and its seed" {
    ctbn-random -n 30 --states 3 --max-parents 3 --rates 2:4 --seed 1 >m.ctbn
    ctbn-random -n 30 --states 3 --max-parents 3 --rates 2:4 --seed 1 | cmp - m.ctbn
    assert_equal "$(grep -c '^variable X[0-9]* s0 s1 s2$' m.ctbn) $(grep -c ^initial m.ctbn)" '30 30'
    awk '$2 == "->" { rates++; good += $4 ~ /^[23][.]/ } END { exit !rates || good != rates }' m.ctbn
    assert_equal "$(ctbn-dot m.ctbn | awk '/->/ { print $3 }' | uniq -c | sort -n | awk 'END { print $1 }')" 3
}

@test "two moves at once, and a rate that reads the time, are told the way round" {
    solve() { printf 'variable a 0..3\nvariable b 0..3\ncim b\ncim a\n%s\n' "$1" | ctbn-expm -t 1; }
    refused 1 'stdin:5: .*one variable moves at a time.*count its firings' solve 'a -> a-1, b -> b+1 2'
    refused 1 'stdin:5: .*one variable moves at a time' solve '1 -> 0 & b -> b+1 2'
    refused 1 "stdin:5: 'time'.*--schedule" solve '0 -> 1 2*time'
    refused 1 "stdin:5: 't'.*--schedule" solve '0 -> 1 exp(t)'
    solve '0 -> 1 2 # and then 1 -> 2' | pick ,a,0, | is "$(awk 'BEGIN { printf "%.12g", exp(-2) / 4 }')"
}
