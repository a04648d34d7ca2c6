# A random model with formulas: awk -v seed=1 -f random-formulas.awk. With -v tables=1, the same
# model as tables, whose numbers are computed here. Variables V1..Vn have the states 0..size-1.

function draw(count) {
    seed = seed * 16807 % 2147483647
    return int(seed / 2147483647 * count)
}

# A node of a formula that is never negative. Below the let, `limited` keeps it from using itself.
function grow(depth, limited,    node) {
    node = ++nodes
    kind[node] = depth ? 4 + draw(10) : draw(limited ? 3 : 4)
    a[node] = 1 + draw(n)
    b[node] = draw(size[a[node]])
    if (depth) {
        a[node] = grow(depth - 1, limited)
        b[node] = grow(draw(depth), limited)
        c[node] = grow(0, limited)
    }
    return node
}

function text(node,    k, x, y) {
    k = kind[node]
    if (k < 4)
        return k == 0 ? a[node] / 4 : k == 1 ? "V" a[node] : k == 2 ? "[V" a[node] "=" b[node] "]" : "shared"
    x = text(a[node])
    y = text(b[node])
    if (k < 8)
        return k < 6 ? "(" x " + " y ")" : k == 6 ? "(p * " x " * " y ")" : "(" x " / (1 + " y "))"
    if (k < 11)
        return k == 8 ? "min(" x ", " y ")" : k == 9 ? "(" x " && !" y ")" : "(" x " || " y " > 1)"
    return k == 11 ? "(" x " ? " y " : " text(c[node]) ")" : k == 12 ? "exp(-" x ")" : "floor(" x " + 0.3001)"
}

function value(node,    k, x, y) {
    k = kind[node]
    if (k < 4)
        return k == 0 ? a[node] / 4 : k == 1 ? state[a[node]] : k == 2 ? state[a[node]] == b[node] : value(shared)
    x = value(a[node])
    y = value(b[node])
    if (k < 8)
        return k < 6 ? x + y : k == 6 ? 0.75 * x * y : x / (1 + y)
    if (k < 11)
        return k == 8 ? (x < y ? x : y) : k == 9 ? x && !y : x || y > 1
    return k == 11 ? (x ? y : value(c[node])) : k == 12 ? exp(-x) : int(x + 0.3001)
}

function write_tables(v, u,    s, line) {
    if (u == v)
        return write_tables(v, u + 1)
    if (u <= n) {
        for (s = 0; s < size[u]; s++) {
            state[u] = s
            write_tables(v, u + 1)
        }
        return
    }
    for (u = 1; u <= n; u++)
        line = line (u == v ? "" : " V" u "=" state[u])
    print "cim V" v " |" line
    for (s = 0; s + 1 < size[v]; s++) {
        state[v] = s
        printf "%d -> %d %.17g\n", s, s + 1, value(up[v])
        state[v] = s + 1
        printf "%d -> %d %.17g\n", s + 1, s, value(down[v])
    }
}

BEGIN {
    for (i = 0; i < 5; i++)
        draw(1)
    n = n ? n : 4
    for (v = 1; v <= n; v++)
        size[v] = 2 + draw(2)
    shared = grow(2, 1)
    print "param p 0.75\nlet shared " text(shared)
    for (v = 1; v <= n; v++) {
        up[v] = grow(1 + draw(2))
        down[v] = grow(draw(3))
        print "variable V" v " 0.." size[v] - 1 "\ninitial V" v " = " draw(size[v])
    }
    for (v = 1; v <= n; v++)
        if (tables)
            write_tables(v, 1)
        else
            print "cim V" v "\nV" v " -> V" v "+1 " text(up[v]) "\nV" v " -> V" v "-1 " text(down[v])
}
