# The ring of share/awk/ring.awk with a block for each configuration: awk -v n=10 -f ring-tables.awk
BEGIN {
    for (i = 0; i < n; i++)
        print "variable X" i " -1 +1"
    for (i = 0; i < n; i++) {
        for (left = -1; left <= 1; left += 2)
            for (right = -1; right <= 1; right += 2) {
                printf "cim X%d | X%d=%+d X%d=%+d\n", i, (i + n - 1) % n, left, (i + 1) % n, right
                printf "  -1 -> +1 %.17g\n", 1 / (1 + exp(-left - right))
                printf "  +1 -> -1 %.17g\n", 1 / (1 + exp(left + right))
            }
        print "initial X" i " 1 0"
    }
}
