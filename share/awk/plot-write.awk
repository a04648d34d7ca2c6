# For ctbn-plot: writes a file for each series, and figure.gp, which tells gnuplot what is in them.

# A gnuplot string. All but letters and digits go as octal codes, so no name is ever a command.
# After a leading 0 gnuplot takes three more digits.
function text(raw,    i, c, out) {
    for (i = 1; i <= length(raw); i++) {
        c = substr(raw, i, 1)
        out = out (c ~ /[A-Za-z0-9 ]/ || !(c in code) ? c : sprintf(code[c] < 64 ? "\\%04o" : "\\%03o", code[c]))
    }
    return "\"" out "\""
}

function set(name, content) {
    print name " = " content >figure
}

function declare(name, size) {
    print "array " name "[" (size ? size : 1) "]" >figure
}

function note(message) {
    print "ctbn-plot: " message >"/dev/stderr"
}

function write_series(    series, file, i) {
    for (series in points) {
        file = ENVIRON["WORK"] "/" series
        for (i = 1; i <= points[series]; i++)
            print point[series, i] >file
        close(file)
    }
}

function describe_panels(    p, s, total) {
    if (panels > MAX_PANELS) {
        note("drawing the first " MAX_PANELS " of " panels " variables; choose others with --var")
        panels = MAX_PANELS
    }
    for (p = 1; p <= panels; p++)
        total += states[p]
    set("Panels", panels ? panels : 1)
    declare("Title", panels)
    declare("States", panels)
    declare("Before", panels)
    declare("Longest", panels)
    declare("Name", total)
    total = 0
    for (p = 1; p <= panels; p++) {
        set("Title[" p "]", text(panel_title[p]))
        set("States[" p "]", states[p])
        set("Before[" p "]", total)
        for (s = 1; s <= states[p]; s++) {
            set("Name[" ++total "]", text(state_name[p, s]))
            longest[p] = length(state_name[p, s]) > longest[p] ? length(state_name[p, s]) : longest[p]
        }
        set("Longest[" p "]", longest[p] + 0)
    }
}

# Tables are told apart as exact and sampled if that is enough, and otherwise by file.
function describe_laws(    t, name, p, s, series) {
    set("Sources", tables)
    declare("Source", tables)
    declare("Sampled", tables)
    for (t = 1; t <= tables; t++) {
        name = source_name[t]
        sub(/.*\//, "", name)
        if (tables <= 2 && sampled[1] != sampled[2] || name == "" || name == "-")
            name = sampled[t] ? "sampled" : "exact"
        if (!over_time && source_time[t] != source_time[1])
            name = name ", t = " source_time[t]
        set("Source[" t "]", text(name))
        set("Sampled[" t "]", sampled[t] + 0)
        for (p = 1; p <= panels; p++)
            for (s = 1; s <= states[p]; s++)
                if (!((series = "law-" p "-" s "-" t) in points))
                    add(series, "NaN NaN NaN")
    }
    if (infinite && (over_time || y_label != "probability"))
        note("values at inf are not drawn")
    set("YLabel", text(y_label))
    set("When", text(source_time[1] != "" && source_time[1] == source_time[tables] ? " at time " source_time[1] : ""))
    set("LogTime", first_time > 0 && last_time > 1e4 * first_time && times[1] < 200)
    kind = over_time ? "laws" : "bars"
}

# Numbers by value, and other names by length and then by letter, so that s2 is below s10.
function precedes(a, b) {
    if (a ~ NUMBER && b ~ NUMBER && a + 0 != b + 0)
        return a + 0 < b + 0
    return length(a) != length(b) ? length(a) < length(b) : a "" < b ""
}

function rank_states(    p, s, other, rank, total) {
    print "array Rank[|Name|]" >figure
    for (p = 1; p <= panels; p++)
        for (s = 1; s <= states[p]; s++) {
            rank = 1
            for (other = 1; other <= states[p]; other++)
                rank += precedes(state_name[p, other], state_name[p, s])
            set("Rank[" ++total "]", rank)
        }
}

function describe_paths(    i) {
    rank_states()
    if (paths > MAX_PATHS) {
        note("drawing the first " MAX_PATHS " of " paths " trajectories")
        paths = MAX_PATHS
    }
    set("Paths", paths)
    declare("Path", paths)
    for (i = 1; i <= paths; i++)
        set("Path[" i "]", text(path_name[i]))
}

END {
    if (failed)
        exit 1
    if (!rows)
        refuse(NR ? "there are no rows under the header" : "the input is empty: did the command that writes it fail?")
    for (i = 1; i < 128; i++)
        code[sprintf("%c", i)] = i
    figure = ENVIRON["WORK"] "/figure.gp"
    describe_panels()
    if (kind == "laws")
        describe_laws()
    if (kind == "paths")
        describe_paths()
    set("Kind", text(kind))
    set("Curves", text("curves" in points ? "curves" : "trace"))
    set("Accepted", "accepted" in points ? points["accepted"] : 0)
    set("Rejected", "rejected" in points ? points["rejected"] : 0)
    write_series()
    if (verbose)
        note(rows " rows drawn as " kind)
}
