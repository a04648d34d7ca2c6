# A graph with hubs, as lines "a,b": awk -v n=1000 -f graph.awk
# Each new node meets two others, chosen in proportion to their degree.
function draw(count) {
    seed = seed * 16807 % 2147483647
    return 1 + int(seed / 2147483647 * count)
}

function link(a, b) {
    print a "," b
    end[++ends] = a
    end[++ends] = b
}

BEGIN {
    seed = 20270104
    link(1, 2)
    for (v = 3; v <= n; v++) {
        first = end[draw(ends)]
        second = end[draw(ends)]
        link(first, v)
        if (second != first)
            link(second, v)
    }
}
