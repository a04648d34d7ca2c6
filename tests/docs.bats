load common

# Runs, in order and in one folder, the commands of standard input that start with "$ ". One goes on
# after a last \ or |, and from <<EOF to EOF. The other lines of its display are its output.
run_examples() {
    awk '/^(\.Ed|```)/ { inside = 0 }
        /^\$ / && !joined && !document { sub(/^\$ /, ""); print "exec >example-" (++n) ".real"; inside = joined = 1 }
        joined || document {
            print
            document = document ? $0 != "EOF" : /<<.?EOF.?$/
            joined = !document && /[\\|]$/
            next
        }
        inside && NF { print >("example-" n ".shown") }' >examples.sh
    [ -s examples.sh ] || fail 'no examples' || return
    bash -e -o pipefail examples.sh </dev/null || return
    for shown in example-*.shown; do
        [ ! -e "$shown" ] || awk -f "$ROOT/tests/shown.awk" "$shown" "${shown%.shown}.real" || return
    done
}

# shows LINE...: checks a page that shows these lines for a command that writes three.
shows() {
    printf '%s\n' '$ cat <<EOF' time,p 1,0.28586 2,1.9604e-4 EOF "$@" .Ed prose | run_examples
}

@test "the README's examples give what they show" {
    cp -R "$ROOT/share" .
    run_examples <"$ROOT/README.md"
}

@test "the manual's examples give what they show" {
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

@test "shown output must be right to its digits, and whole but for its dots" {
    shows time,p 1,0.286 2,0.000196
    shows ... 1,0.29 ... 2,2.0e-4 ...
    run -1 shows time,p 1,0.285 2,0.000196
    run -1 shows ... 2,1.97e-4
    run -1 shows time,q ...
    run -1 shows time,p 1,0.286
    run -1 shows time,p 2,0.000196
    run -1 shows ... 2,0.000196 3,0
}
