# A station of n unlike pumps, of which `needed` must run: awk -v n=8 -f station.awk
# The pumps that are up share the load, and those that are down share the crews. Time is in hours.
BEGIN {
    print "param lambda 1e-3 in 0:inf\nparam repair 0.1 in 0:inf\nparam crews 2\nparam load 1"
    print "param needed " n - 2
    for (i = 1; i <= n; i++) {
        print "\nvariable P" i " up down\ninitial P" i " = up\ncim P" i
        print "  up -> down lambda * (1 + " i "/" n ") * load * " n " / running"
        print "  down -> up repair * min(1, crews / failed)"
        sum = sum (i > 1 ? " + " : "") "[P" i "=down]"
    }
    print "\nlet failed " sum "\nlet running " n " - failed\nlet outage running < needed"
    print "let cost 80 * crews + 150 * min(failed, crews) + 50000 * outage  # for each hour"
}
