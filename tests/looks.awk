# Turns trajectories into looks at each variable that matches `seen`, at random times about `gap` apart.
BEGIN {
    FS = OFS = ","
    seed = 12345
    print "IdSample,time,until,var,state"
}

function wait() {
    seed = seed * 16807 % 2147483647
    return gap * (0.2 + 1.6 * seed / 2147483647)
}

NR > 1 && $3 ~ seen {
    if (!($1 in looks))
        for (time = 0; time < horizon; time += wait())
            look[$1, ++looks[$1]] = time
    for (; done[$1, $3] < looks[$1] && look[$1, done[$1, $3] + 1] < $2; done[$1, $3]++)
        print $1, look[$1, done[$1, $3] + 1], "", $3, $4
}
