# Ranks the parts by the first of three measures, from the answers to the table of cases.awk.
#   fussell_vesely      the share of the risk that goes if the part never fails
#   birnbaum            the risk with the part down, less that with it up
#   achievement_worth   the risk with the part down, over that of the system as it is
# Down means failed from the start, which matters where a tree has gates that depend on order.
BEGIN {
    FS = OFS = ","
    print "part,fussell_vesely,birnbaum,achievement_worth"
}

NR == 2 && (risk = $NF + 0) == 0 {
    print "importance.awk: the top event has no chance at this time, so no part matters" >"/dev/stderr"
    exit 1
}

NR > 2 && NR % 2 == 1 { up = $NF }

NR > 2 && NR % 2 == 0 {
    match($0, /^("([^"]|"")*"|[^,]*)/)
    insert((risk - up) / risk, substr($0, 1, RLENGTH) OFS (risk - up) / risk OFS ($NF - up) OFS $NF / risk)
}

END {
    for (i = 1; i <= parts; i++)
        print rows[i]
}

function insert(key, row,    i) {
    for (i = ++parts; i > 1 && keys[i - 1] < key; i--) {
        keys[i] = keys[i - 1]
        rows[i] = rows[i - 1]
    }
    keys[i] = key
    rows[i] = row
}
