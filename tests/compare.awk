# Compares two comma-separated files: numbers to `relative` and `absolute` accuracy, the rest exactly.

function is_number(text) {
    return text ~ /^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$/
}

function size(x) {
    return x < 0 ? -x : x
}

function differs(want, got) {
    if (!is_number(want) || !is_number(got))
        return want "" != got ""
    return size(want - got) > relative * size(want + 0) + absolute
}

FILENAME == ARGV[1] { expected[++rows] = $0; next }

{
    count = split(expected[++seen], want, ",")
    wrong = split($0, got, ",") != count
    for (i = 1; i <= count; i++)
        wrong = wrong || differs(want[i], got[i])
    if (wrong && ++faults <= 5)
        print "line " seen ": expected " expected[seen] " but got " $0
}

END {
    if (seen != rows || !rows)
        print "expected " rows + 0 " lines but got " seen + 0
    exit faults || seen != rows || !rows
}
