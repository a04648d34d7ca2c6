load common

TOOLS=(ctbn-{amalgamate,expm,sample,posterior,learn,random,dot,plot,tidy,import,fit} rsample)
READERS=(ctbn-{amalgamate,expm,sample,posterior,learn,dot,plot})

# Commands that write far more than a pipe holds.
writers() {
    ring 12 >m.ctbn
    ctbn-sample -T 50 --seed 1 m.ctbn >t.csv
    printf '%s\n' 'ctbn-amalgamate m.ctbn' 'ctbn-expm -t 0:9:0.001 m.ctbn' 'ctbn-sample -n 100 m.ctbn' \
        'ctbn-posterior -t 0:50:0.01 t.csv' 'ctbn-random -n 20000' 'rsample --density 1 --support 0:1 -n 1e6'
}

@test "every tool has help with an example, a version, and a man page that covers its options" {
    for tool in "${TOOLS[@]}"; do
        run -0 "$tool" --version
        assert_output --regexp "^$tool [0-9.]+$"
        run -0 "$tool" -h
        assert_output --regexp "^usage: $tool .*example: "
        grep -oE '^  (-., |    )--[a-z-]+' <<<"$output" | grep -oE -- '--.*' >options
        while read -r option; do
            grep -qE -- "Fl ${option#-}( |$)" "$ROOT/man/$tool.1" "$ROOT/man/ctbn.7" || fail "$tool $option is not in the manual"
        done <options
        refused 2 "^$tool: bad option --nonsense" "$tool" --nonsense
    done
}

@test "bad usage exits 2" {
    model=$MODELS/weather.ctbn
    for flags in '-t -1' '-t nan' '-t 1:0:1' '-t 0:1:0' '-t 1,,2' -t '-j 0' --first-passage --loglik \
        '--average --dwell' '--event rain' '--initial rain=snow' '--match (' '--tolerance 0' extra; do
        read -ra words <<<"$flags"
        refused 2 '^ctbn-expm: ' ctbn-expm "$model" "${words[@]}"
    done
    for flags in '-n 0' '-n 1.5' '-T inf' '-T -1' '--seed -1' '--method rejection' '-D x'; do
        read -ra words <<<"$flags"
        refused 2 '^ctbn-sample: ' ctbn-sample "$model" "${words[@]}"
    done
    refused 2 'one target' rsample
    refused 2 'proposal' rsample --density 1 --proposal normal:0,-1
    refused 2 'support' rsample --density 1 --support 1:0
}

@test "empty, missing and binary input fail, so a failed producer fails its pipeline" {
    for tool in "${READERS[@]}"; do
        refused 1 "^$tool: stdin: .*empty" "$tool" </dev/null
        refused 1 "^$tool: nowhere: " "$tool" nowhere
        refused 1 "^$tool: " "$tool" < <(gzip -c "$MODELS/drug.ctbn")
    done
}

@test "the wrong stream is named" {
    model=$MODELS/weather.ctbn
    refused 1 'trajectories.*ctbn-posterior' ctbn-expm <(ctbn-sample "$model")
    refused 1 'results' ctbn-posterior <(ctbn-expm "$model")
    refused 1 'results' ctbn-posterior <(ctbn-expm --dwell --joint "$model")
    refused 1 'results' ctbn-posterior <(ctbn-expm --dwell "$model")
    refused 1 'is a matrix' ctbn-posterior <(ctbn-amalgamate "$model")
    refused 1 'is a model' ctbn-learn "$model"
    refused 1 'totals' ctbn-learn <(ctbn-sample --totals "$model")
    refused 1 'is a matrix' ctbn-sample <(ctbn-amalgamate "$model")
    refused 1 'evidence' ctbn-posterior "$DATA/evidence/jump.evidence.csv"
}

@test "a full disk is a failure" {
    writers >commands
    printf '%s\n' 'ctbn-dot m.ctbn' 'ctbn-learn t.csv' 'ctbn-plot t.csv' 'rsample -h' >>commands
    while read -ra command; do
        run -1 bash -c '"$@" >/dev/full' - "${command[@]}" </dev/null
        assert_output --partial 'No space left'
    done <commands
}

@test "a closed pipe ends a tool quietly, even where the signal is ignored" {
    writers >commands
    while read -ra command; do
        run -141 bash -o pipefail -c 'trap "" PIPE; "$@" | head -c 1 >/dev/null' - "${command[@]}" </dev/null
        assert_output ''
    done <commands
}

@test "input past a limit is refused within a small address space" {
    no() { refused "$1" "$2" limited 600000 "${@:3}"; }
    no 1 'longer than the limit' ctbn-dot < <(yes | tr -d '\n' | head -c 70000000)
    no 1 'longer than the limit' ctbn-posterior < <(echo time,A && yes | tr -d '\n' | head -c 70000000)
    no 2 'nested past the limit' rsample --density "$(printf '(%.0s' {1..300})x"
    no 2 'limit of 10000000' ctbn-expm -t 0:1:1e-9 "$MODELS/weather.ctbn"
    no 1 'past the limit' ctbn-amalgamate <(ring 40)
    no 1 'limit' ctbn-random -n 100 --states 9 --max-parents 20
    no 1 'too large for memory' ctbn-expm <<<$'%%MatrixMarket matrix coordinate real general\n1e12 1e12 1'
    no 1 'limit is 2\^24' ctbn-dot <(ring 30 && printf 'variable Y a b\ncim Y\n' && echo "initial Y | $(printf 'X%d=-1 ' {0..29}) 1 0")
}

@test "a failed allocation is reported" {
    skip_if_sanitized
    ring 100000 >m.ctbn
    refused 1 'out of memory' limited 60000 ctbn-sample m.ctbn
}

@test "a locale with a decimal comma changes nothing, and -v speaks only on standard error" {
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8
    german() { env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8 "$@"; }
    assert_equal "$(german printf %.1f 2)" 2,0
    ctbn-sample -T 9.5 --seed 4 "$MODELS/weather.ctbn" >plain
    german ctbn-sample -v -T 9.5 --seed 4 "$MODELS/weather.ctbn" 2>notes | cmp - plain
    grep 'seed 4' notes
    for tool in ctbn-posterior ctbn-learn ctbn-plot; do
        german "$tool" plain | cmp - <("$tool" plain)
    done
}
