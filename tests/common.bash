# What all the suites share. Each test starts in its own empty folder.
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
export ROOT DATA=$ROOT/tests/data MODELS=$ROOT/share/models BUILD=${BUILD:-$ROOT/build}
export PATH=$BUILD/bin:$PATH LC_ALL=C

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# evidence ROW...: writes e.csv.
evidence() {
    printf '%s\n' time,until,var,state "$@" >e.csv
}

decay() {
    printf 'variable x up dead\ncim x\nup -> dead 1\ninitial x 1 0\n' >m.ctbn
}

ring() {
    awk -v n="$1" -f "$DATA/ring-tables.awk"
}

# A birth-death chain of $1 states from 0, up at rate $2 and down at rate $3.
queue() {
    awk -v n="$1" -v up="$2" -v down="$3" 'BEGIN {
        printf "variable length"
        for (i = 0; i < n; i++) printf " %d", i
        print "\ncim length"
        for (i = 1; i < n; i++) print i - 1, "->", i, up "\n" i, "->", i - 1, down
    }'
}

# The times of a table of results, as a comma list.
times_of() {
    tail -n +2 "$1" | cut -d, -f1 | uniq | paste -sd, -
}

# like FILE [RELATIVE [ABSOLUTE]]: standard input is the same table, to that accuracy.
like() {
    awk -v relative="${2:-1e-9}" -v absolute="${3:-1e-290}" -f "$ROOT/tests/compare.awk" "$1" -
}

# is 'NUMBER...' [RELATIVE [ABSOLUTE]]: the same for the words on standard input.
is() {
    tr -s ' ' '\n' | like <(tr -s ' ' '\n' <<<"$1") "${@:2}"
}

# pick PATTERN [FIELD]: a field, by default the last, of the rows that match.
pick() {
    awk -F, -v pattern="$1" -v field="${2:-0}" '$0 ~ pattern { print $(field ? field : NF) }'
}

# agrees FILE: each estimate on standard input is within 4.5 standard errors of the exact table.
agrees() {
    awk -F, -f "$ROOT/tests/agrees.awk" "$1" -
}

# count PATTERN: how many lines match. Unlike grep -c it succeeds on none, so a pipeline that ends
# in it fails only if an earlier command does; and it fails on empty input.
count() {
    awk -v pattern="$1" '$0 ~ pattern { found++ } END { print found + 0; exit !NR }'
}

# refused STATUS PATTERN COMMAND...: one line on standard error, and no result.
refused() {
    local status=0
    "${@:3}" >refused.out 2>refused.err || status=$?
    assert_regex "$(cat refused.err)" "$2"
    assert_equal "$status" "$1"
    assert_equal "$(wc -l <refused.err)" 1
    assert_equal "$(cat refused.out)" ''
}

# limited KILOBYTES COMMAND...; the sanitizers reserve too much address space for a limit.
limited() {
    if [[ -n ${SANITIZED:-} ]]; then "${@:2}"; else (ulimit -v "$1" && exec "${@:2}"); fi
}

skip_if_sanitized() {
    [[ -z ${SANITIZED:-} ]] || skip 'not under the sanitizers'
}

# has_quantiles LIST: the share of draws under each is its level, within 4.5 standard errors.
has_quantiles() {
    awk -v list="$1" 'BEGIN { split(list, q, ","); n = split(".001 .01 .05 .1 .25 .5 .75 .9 .95 .99 .999", p) }
        !/^-?[0-9]/ { print "not a number: " $0; bad = 1 }
        { for (i = n; i && $1 + 0 <= q[i] + 0; i--) under[i]++ }
        END { for (i = 1; i <= n; i++) if ((under[i] / NR - p[i])^2 > 4.5^2 * p[i] * (1 - p[i]) / NR) {
            print "level " p[i] " has " under[i] / NR; bad = 1 }
        exit bad || NR < 1e5 }'
}

moments() {
    awk '{ sum += $1; squares += $1^2 } END { printf "%.9g %.9g\n", sum / NR, sqrt(squares / NR - (sum / NR)^2) }'
}
