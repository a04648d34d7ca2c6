# An SIS epidemic on a graph given as lines "1,2" or "1 2", with everyone infected at first:
#     awk -f sis.awk edges.csv
# A node recovers at rate 1, and each infected neighbour infects it at rate beta.
function meet(node, other) {
    if (!(node in degree))
        order[++nodes] = node
    near[node, ++degree[node]] = other
}

{ gsub(/[,;"\r]/, " ") }

$1 ~ /^[0-9]+$/ && $2 ~ /^[0-9]+$/ {
    meet($1 + 0, $2 + 0)
    meet($2 + 0, $1 + 0)
}

END {
    print "param beta 0.6 in 0:inf"
    for (i = 1; i <= nodes; i++) {
        v = order[i]
        printf "variable n%d 0 1\ninitial n%d = 1\ncim n%d\n  1 -> 0 1\n  0 -> 1 beta * (", v, v, v
        for (k = 1; k <= degree[v]; k++)
            printf "%sn%d", (k > 1 ? " + " : ""), near[v, k]
        print ")"
    }
    printf "let infected "
    for (i = 1; i <= nodes; i++)
        printf "%sn%d", (i > 1 ? " + " : ""), order[i]
    print ""
}
