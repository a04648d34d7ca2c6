# Observes one trajectory from ctbn-sample at `count` random instants before `horizon`, each of a
# random variable: awk -v count=50 -v horizon=10 -v seed=1

function uniform() {
    seed = seed * 16807 % 2147483647
    return seed / 2147483647
}

BEGIN { FS = OFS = "," }

NR > 1 {
    if (!($3 in stays))
        name[variables++] = $3
    until[$3, ++stays[$3]] = $2
    state[$3, stays[$3]] = $4
}

END {
    print "time,var,state"
    for (seed = 1000 * seed + 3; warm++ < 5; )
        uniform()
    while (count-- > 0) {
        v = name[int(variables * uniform())]
        time = sprintf("%.6f", horizon * uniform()) + 0
        for (i = 1; i < stays[v] && until[v, i] <= time; )
            i++
        printf "%.6f,%s,%s\n", time, v, state[v, i]
    }
}
