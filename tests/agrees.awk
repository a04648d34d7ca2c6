# Compares estimates, whose last two columns are a value and its standard error, with the exact
# table that is named first. Each must lie within 4.5 standard errors. Where the exact table has
# labels, they must be the same.

function is_number(text) {
    return text ~ /^-?[0-9]+([.][0-9]+)?(e[-+][0-9]+)?$/
}

FILENAME == ARGV[1] {
    exact[++rows] = $NF
    label[rows] = substr($0, 1, length($0) - length($NF))
    next
}

++seen > 1 {
    numbers = NF > 1 && is_number(exact[seen]) && is_number($(NF - 1)) && is_number($NF)
    labelled = substr($0, 1, length(label[seen])) == label[seen]
    if (!numbers || !labelled || ($(NF - 1) - exact[seen])^2 > (4.5 * $NF + 1e-9)^2) {
        print "exact " label[seen] exact[seen] " but sampled " $0
        faults++
    }
}

END { exit faults || seen != rows || rows < 2 }
