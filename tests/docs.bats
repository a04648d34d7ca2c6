load common

# Runs, in order and in one folder, the lines of standard input that start with "$ ".
run_examples() {
    awk '/^\$ / || joined { sub(/^\$ /, ""); print; joined = /[\\|]$/ }' >examples.sh
    [ -s examples.sh ] || fail 'no examples'
    bash -e -o pipefail examples.sh >/dev/null </dev/null
}

@test "the README's examples run" {
    cp -R "$ROOT/share" .
    run_examples <"$ROOT/README.md"
}

@test "the manual's examples run" {
    for page in "$ROOT"/man/*.[15] "$ROOT/man/ctbn.7"; do
        echo "$page"
        cp "$MODELS"/* "$ROOT"/share/examples/{rejection/{demo-*,*.csv},hidden/*.c*,boolean/*.bnet} .
        sed 's/\\e/\\/g; s/\\&//g' "$page" | run_examples
    done
}

@test "the manual's model is a model" {
    sed -n '/^# Two pumps/,/^\.Ed/p' "$ROOT/man/ctbn-model.5" | sed '$d; s/\\&//g' | ctbn-expm -t 0 | pick 'B,down' | is 0
}
