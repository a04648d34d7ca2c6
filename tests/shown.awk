# Compares the output that a page shows, in the first file, with the real one in the second.
# A number must round to the digits shown, and a line "..." stands for any lines, or none.

function is_number(text) {
    return text ~ /^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$/
}

function last_digit(number,    part, point) {
    split(number, part, /[eE]/)
    point = index(part[1], ".")
    return 10 ^ (part[2] - (point ? length(part[1]) - point : 0))
}

function same_word(want, got,    half) {
    if (!is_number(want) || !is_number(got))
        return want "" == got ""
    half = 0.500001 * last_digit(want)
    return want - got <= half && got - want <= half
}

function same_line(shown_line, real_line,    want, got, count, i) {
    count = split(shown_line, want, /,|[ \t]+/)
    if (split(real_line, got, /,|[ \t]+/) != count)
        return 0
    for (i = 1; i <= count; i++)
        if (!same_word(want[i], got[i]))
            return 0
    return 1
}

# Whether the shown lines from i on stand for the real ones from j on.
function same_rest(i, j) {
    for (; i <= shown_count && shown[i] != "..."; i++)
        if (j > real_count || !same_line(shown[i], real[j++]))
            return 0
    if (i > shown_count)
        return j > real_count
    for (; j <= real_count + 1; j++)
        if (same_rest(i + 1, j))
            return 1
    return 0
}

!NF { next }
FILENAME == ARGV[1] { shown[++shown_count] = $0; next }
{ real[++real_count] = $0 }

END {
    if (same_rest(1, 1))
        exit
    print "the page shows:"
    for (i = 1; i <= shown_count; i++)
        print "    " shown[i]
    print "but the output is:"
    for (j = 1; j <= real_count && j <= 40; j++)
        print "    " real[j]
    exit 1
}
