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
        cp -R "$ROOT/share" "${page##*/}"
        cd "${page##*/}" || return
        # A page has only the files of the folders that it names.
        sed -n '/^\.Sh EXAMPLES/,/^\.Bd/s/^\.Pa \([^ ]*\).*/\1/p' "$page" |
            xargs -I FOLDER find FOLDER -maxdepth 1 -type f -exec cp {} . ';'
        sed 's/\\e/\\/g; s/\\&//g' "$page" | run_examples
        cd "$BATS_TEST_TMPDIR" || return
    done
}

@test "the manual's model is a model" {
    sed -n '/^# Two pumps/,/^\.Ed/p' "$ROOT/man/ctbn-model.5" | sed '$d; s/\\&//g' | ctbn-expm -t 0 | pick 'B,down' | is 0
}
