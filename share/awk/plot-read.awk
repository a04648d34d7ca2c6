# For ctbn-plot: tells each table by its header, and sorts its rows into panels and series.

BEGIN {
    MAX_PANELS = 12
    MAX_PATHS = 5
    NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
}

function refuse(message,    file) {
    file = FILENAME == "" || FILENAME == "-" ? "stdin" : FILENAME
    sub(/^\.\//, "", file)
    print "ctbn-plot: " file (FNR ? ":" FNR : "") ": " message >"/dev/stderr"
    failed = 1
    exit 1
}

function get(name) {
    return name in column ? field[column[name]] : ""
}

function number(name) {
    if (get(name) !~ NUMBER && get(name) !~ /^(-?inf|nan)$/)
        refuse("the " name " '" get(name) "' is not a number")
    return get(name)
}

function read_header(    i, found) {
    split("", column)
    for (i = 1; i <= count; i++)
        if (!(tolower(header[i] = field[i]) in column))
            column[tolower(field[i])] = i
    width = count
    value = "probability" in column ? "probability" : "duration" in column ? "duration" : "loglik"
    if ("name" in column && "mean" in column)
        value = "mean"
    if ("envelope" in column && "x" in column)
        table = "accepted" in column ? "trace" : "curves"
    else if (value in column && ("time" in column || value == "loglik"))
        table = "result"
    else if ("given" in column && "count" in column)
        table = "statistics"
    else if ("time" in column && !("record" in column) && !("until" in column) && count > 1)
        table = "var" in column ? "path" : "wide"
    else
        refuse("expected results, trajectories, or rsample's curves, trace or draws")
    join(table ~ /trace|curves/ ? "rejection" : table ~ /path|wide/ ? "paths" : "laws")
    tables++
}

function join(wanted) {
    if (kind != "" && kind != wanted)
        refuse("this table cannot share a picture with the one before")
    kind = wanted
}

# The number of a panel, or 0 past the most that fit.
function panel_of(title) {
    if (!(title in panel))
        panel_title[panel[title] = ++panels] = title
    return panel[title] <= MAX_PANELS ? panel[title] : 0
}

function state_of(p, name) {
    if (!((p, name) in state))
        state_name[p, state[p, name] = ++states[p]] = name
    return state[p, name]
}

function add(series, line) {
    point[series, ++points[series]] = line
}

function add_law(title, name, time, height, error,    p, s) {
    if (!(p = panel_of(title)))
        return
    s = state_of(p, name)
    if (!((tables, time) in has_time) && ++times[tables] > 1)
        over_time = 1
    has_time[tables, time] = 1
    sampled[tables] = error != ""
    source_name[tables] = FILENAME
    source_time[tables] = time
    if (time == "inf" || height == "inf")
        infinite++
    if (time != "inf") {
        first_time = first_time == "" || time + 0 < first_time ? time + 0 : first_time
        last_time = time + 0 > last_time ? time + 0 : last_time
    }
    add("law-" p "-" s "-" tables, (time == "" ? 0 : time) " " height " " (error ~ NUMBER ? error : 0))
}

function read_result(    i, title, name) {
    y_label = value == "loglik" ? "log-likelihood" : value == "duration" ? "expected time" : value
    if (value == "loglik")
        return add_law("", get("idsample"), "", number(value), "")
    title = get(value == "mean" ? "name" : "var")
    name = value == "mean" ? "mean" : get("state")
    if (!("var" in column) && value != "mean") {
        title = name = ""
        for (i = column["time"] + 1; i < column[value]; i++) {
            title = title (title == "" ? "" : ", ") header[i]
            name = name (name == "" ? "" : ", ") field[i]
        }
    }
    title = title ("idsample" in column ? " (" get("idsample") ")" : "")
    add_law(title, name, number("time"), number(value), get("stderr"))
}

function add_step(variable, name,    p, id) {
    id = tables SUBSEP get("idsample")
    if (!(id in path))
        path_name[path[id] = ++paths] = get("idsample")
    if (path[id] > MAX_PATHS || !(p = panel_of(variable)))
        return
    id = "path-" p "-" path[id]
    # A long table names the state that ends at this time, and a wide one the state that begins.
    if (id in since)
        add(id, table == "path" ? since[id] " " state_of(p, name) : number("time") " " held[id])
    since[id] = number("time")
    held[id] = state_of(p, name)
    add(id, since[id] " " held[id])
}

function read_row(    i) {
    if (count != width)
        refuse(count " fields where the header has " width)
    if (table == "result")
        read_result()
    else if (table == "path")
        add_step(get("var"), get("state"))
    else if (table == "wide") {
        for (i = 1; i <= count; i++)
            if (tolower(header[i]) !~ /^(|time|idsample|logweight)$/)
                add_step(header[i], field[i])
    } else if (table == "statistics") {
        y_label = "moves"
        add_law(get("var"), get("from") ">" get("to") " " get("given"), "", number("count"), "")
    } else {
        add(table, number("x") " " number("target") " " number("envelope"))
        if (table == "trace")
            add(get("accepted") == 1 ? "accepted" : "rejected", number("x") " " number("y"))
    }
    rows++
}

FNR == 1 {
    sub(/^\357\273\277/, "")
    table = first_line = ""
}

/^[, \t\r]*$/ { next }

{ count = csv_split($0, field) }

count == 1 && (table == "" || table == "draws") && field[1] ~ NUMBER {
    table = "draws"
    join("draws")
    add("draws", field[1])
    rows++
    next
}

table == "" || $0 == first_line {
    first_line = $0
    read_header()
    next
}

{ read_row() }
