# A line of n rollers on one shaft: awk -v n=40 -f line.awk. Time is in days. A worn bearing shakes
# its neighbours, which then wear faster, and it makes its own roller loud. 40 rollers have 1e31 states.
BEGIN {
    for (i = 1; i <= n; i++) {
        print "variable bearing" i, "good worn failing"
        print "variable noise" i, "quiet loud"
    }
    for (i = 1; i <= n; i++) {
        shaken = "1" (i > 1 ? " + 2 * ![bearing" i - 1 "=good]" : "") (i < n ? " + 2 * ![bearing" i + 1 "=good]" : "")
        print "initial bearing" i, "= good\ncim bearing" i
        print "  good -> worn (" shaken ") / 200\n  worn -> failing 1/60"
        print "initial noise" i, "= quiet\ncim noise" i
        print "  quiet -> loud [bearing" i "=good] ? 0.02 : 0.3\n  loud -> quiet [bearing" i "=good] ? 0.5 : 0.1"
    }
}
