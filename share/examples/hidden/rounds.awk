# What is known of one trajectory of the line: a round every ten days hears each roller, and on day 70
# the bearings are opened. A row of a trajectory names the state that ends at its time.
BEGIN {
    FS = OFS = ","
    print "time,var,state"
}

NR > 1 {
    for (; (day = 10 * (rounds[$3] + 1)) < $2; rounds[$3]++)
        if ($3 ~ /^noise/ || day == 70)
            print day, $3, $4
}
