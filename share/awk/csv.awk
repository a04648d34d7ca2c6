# CSV for awk, for names that hold commas or quotes. Load it first: awk -f csv.awk -f other.awk

# Splits a line into field[1..n], without the quotes, and returns n.
function csv_split(line, field,    n, rest) {
    sub(/\r$/, "", line)
    if (line !~ /"/)
        return csv_unguard(field, split(line, field, ","))
    split("", field)
    for (rest = line ","; rest != ""; rest = substr(rest, RLENGTH + 1)) {
        if (match(rest, /^"([^"]|"")*",/)) {
            field[++n] = substr(rest, 2, RLENGTH - 3)
            gsub(/""/, "\"", field[n])
        } else {
            match(rest, /^[^,]*,/)
            field[++n] = substr(rest, 1, RLENGTH - 1)
        }
    }
    return csv_unguard(field, n)
}

# Removes the apostrophe that keeps a spreadsheet from running a name. Returns n.
function csv_unguard(field, n,    i) {
    for (i = 1; i <= n; i++)
        if (field[i] ~ /^'+[-=+@]./)
            field[i] = substr(field[i], 2)
    return n
}

function csv_quote(text) {
    if (text !~ /[",]/)
        return text
    gsub(/"/, "\"\"", text)
    return "\"" text "\""
}
