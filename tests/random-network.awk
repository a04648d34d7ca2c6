# A seeded network of n variables with two states and up to three parents: awk -v n=8 -v seed=1 -v kind=K
# K is plain (rates from 0.1 to 10), wide (from 0.001 to 1000), lasting (a third of the variables
# cannot move back) or logic (each follows a random truth table, so that half of its rates are 0).

function uniform() {
    seed = seed * 16807 % 2147483647
    return seed / 2147483647
}

function rate(decades) {
    return 10 ^ (decades * (uniform() - 0.5))
}

function write_rates(lasts,    on) {
    if (kind == "logic" && parents) {
        on = uniform() < 0.5
        print " " (on ? "0 -> 1" : "1 -> 0"), rate(1)
        return
    }
    print " 0 -> 1", rate(kind == "wide" ? 6 : 2) / (lasts ? 10 : 1)
    if (!lasts)
        print " 1 -> 0", rate(kind == "wide" ? 6 : 2)
}

BEGIN {
    for (seed = 1000 * seed + 7; warm++ < 5; )
        uniform()
    for (v = 0; v < n; v++)
        print "variable X" v, "0 1"
    for (v = 0; v < n; v++) {
        parents = v % 7 ? 1 + int(3 * uniform() ^ 2) : 0
        for (i = 0; i < parents; i++)
            parent[i] = (v + 1 + int((n - 1) * (i + uniform()) / parents + i / 3) % (n - 1)) % n
        parents -= parents > 1 && (parent[parents - 1] == parent[parents - 2] || parent[parents - 1] == parent[0])
        parents = parents > 1 && parent[0] == parent[1] ? 1 : parents
        lasts = kind == "lasting" && uniform() < 1 / 3
        for (config = 0; config < 2 ^ parents; config++) {
            line = "cim X" v (parents ? " |" : "")
            for (i = 0; i < parents; i++)
                line = line " X" parent[i] "=" int(config / 2 ^ i) % 2
            print line
            write_rates(lasts)
        }
        print "initial X" v, lasts ? "1 0" : "0.5 0.5"
    }
}
