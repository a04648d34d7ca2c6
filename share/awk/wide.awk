# Turns a table of results into one row for each time, and one column for each state or mean:
#     ctbn-expm -t 0:10:1 weather.ctbn | awk -f wide.awk
# It needs no other file, so it splits quoted fields itself.

function unquoted(text) {
    if (text ~ /^"/) {
        text = substr(text, 2, length(text) - 2)
        gsub(/""/, "\"", text)
    }
    return text ~ /^'+[-=+@]./ ? substr(text, 2) : text
}

# Takes the next field off the front of `rest`, as written.
function take(    field) {
    if (!match(rest, /^"([^"]|"")*",/))
        match(rest, /^[^,]*,/)
    field = substr(rest, 1, RLENGTH - 1)
    rest = substr(rest, RLENGTH + 1)
    return field
}

{ sub(/\r$/, ""); rest = $0 "," }

NR == 1 {
    while (rest != "")
        header[++width] = take()
    keys = header[1] == "IdSample" ? 2 : 1
    value = width - (header[width] == "stderr")
    if (header[keys] != "time" || header[value] !~ /^(probability|duration|mean)$/) {
        print "wide.awk: expected the results of ctbn-expm or ctbn-posterior" >"/dev/stderr"
        exit failed = 1
    }
    marginal = value == keys + 3 && header[keys + 1] == "var" && header[keys + 2] == "state"
    next
}

{
    key = take()
    key = keys == 2 ? key "," take() : key
    name = marginal ? unquoted(take()) : ""
    name = marginal ? name "=" unquoted(take()) : ""
    if (header[value] == "mean")
        name = unquoted(take())
    else if (!marginal)
        for (i = keys + 1; i < value; i++)
            name = name (name == "" ? "" : " ") unquoted(header[i]) "=" unquoted(take())
    if (!(key in row))
        key_of[row[key] = ++rows] = key
    if (!(name in column))
        name_of[column[name] = ++columns] = name
    cell[row[key], column[name]] = take()
}

END {
    if (failed || !rows)
        exit 1
    printf "%s", (keys == 2 ? "IdSample,time" : "time")
    for (c = 1; c <= columns; c++) {
        name = (name_of[c] ~ /^'*[-=+@]/ ? "'" : "") name_of[c] # so that no spreadsheet runs it
        gsub(/"/, "\"\"", name)
        printf ",%s", (name ~ /[",]/ ? "\"" name "\"" : name)
    }
    print ""
    for (r = 1; r <= rows; r++) {
        printf "%s", key_of[r]
        for (c = 1; c <= columns; c++)
            printf ",%s", cell[r, c]
        print ""
    }
}
