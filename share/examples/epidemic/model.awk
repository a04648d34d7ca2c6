# An SIS epidemic on the graph of graph.awk, with everyone infected at first. A node recovers at
# rate 1, and each infected neighbour infects it at rate beta. For an edge list of your own, which
# may have a header, weights or repeated edges, use the toolkit's sis.awk instead.
BEGIN { FS = "," }

{
    meet($1, $2)
    meet($2, $1)
}

END {
    print "param beta 0.6 in 0:inf"
    for (v = 1; v in neighbours; v++) {
        print "variable n" v " 0 1\ninitial n" v " = 1\ncim n" v
        print "  1 -> 0 1\n  0 -> 1 beta * (" neighbours[v] ")"
    }
    printf "let infected n1"
    for (v = 2; v in neighbours; v++)
        printf " + n%d", v
    print ""
}

function meet(node, other) {
    if (node in neighbours)
        neighbours[node] = neighbours[node] " + "
    neighbours[node] = neighbours[node] "n" other
}
