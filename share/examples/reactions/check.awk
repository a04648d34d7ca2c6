# Sets the exact and the sampled means beside the published ones. It fails if an exact one is off
# by a relative 1e-6, or a sampled one by 4.5 standard errors.
#     awk -f check.awk published.csv exact.csv sampled.csv
BEGIN {
    FS = OFS = ","
    print "time,name,published,exact,sampled,stderr"
}

FNR == 1 { file++; next }

{ key = $1 OFS $2 }
file == 1 { published[key] = $3 }
file == 2 { exact[key] = $3 }

file == 3 && (key in published) {
    mean = published[key]
    print key, mean, exact[key], $3, $4
    if (abs(exact[key] - mean) > 1e-6 * mean || abs($3 - mean) > 4.5 * $4) {
        print "check.awk: the mean of " $2 " at time " $1 " is published as " mean ", but is " \
            exact[key] " exactly and " $3 " by sampling" >"/dev/stderr"
        exit 1
    }
}

function abs(x) { return x < 0 ? -x : x }
