# Chebyshev series. The variables are independent, so their model is solved one small chain at a time,
# exactly, while their matrix is solved whole.
load common

# wheels SEED BACK: six variables go round three or four states, and back at this share of the rate.
wheels() {
    awk -v x="$1" -v back="$2" 'function rate() { x = x * 16807 % 2147483647; return 10^(x % 1000 / 500 - 1) }
        BEGIN { for (v = 0; v < 6; v++) {
            n = 3 + v % 2; print "variable W" v, "0.." n - 1 "\ninitial W" v, "= 0\ncim W" v
            for (s = 0; s < n; s++) print s, "->", (s + 1) % n, rate() "\n" (s + 1) % n, "->", s, back * rate() } }' >m.ctbn
    ctbn-amalgamate m.ctbn >q
}

# within TOLERANCE OPTION...: the matrix gives the model's answer, and by these series.
within() {
    ctbn-expm -v --tolerance "$1" "${@:2}" q 2>notes | like <(ctbn-expm "${@:2}" m.ctbn) 0 "$1"
    cat notes >>all-notes
}

products() {
    awk '/Chebyshev/ { print $7 }' notes
}

@test "curves and averages are within the tolerance, whether the chain drifts or not" {
    for seed in 1 2 3; do
        for back in 0 0.3 1; do
            wheels $seed $back
            for tolerance in 1e-3 1e-7 1e-11; do
                within $tolerance -t 0,0.01,0.4,3,10,30
                within $tolerance -t 0,0.4,30 --average
            done
        done
    done
    # Of the 54, most go all the way, and some are handed over on the way.
    (($(count 'Chebyshev.* up to time 30 ' <all-notes) > 27))
    (($(count 'Chebyshev.* up to time [0-9]+[.]' <all-notes) > 0))
}

# The least probabilities are written as 0, and the others are scaled to make up for them.
@test "the bound that is reported holds for the whole law" {
    for seed in 1 2 3 4; do
        wheels $seed 0.2
        ctbn-expm -v --tolerance 1e-4 --joint -t 8 q 2>notes >joint.csv
        ctbn-expm -t 8 m.ctbn | awk -F, -v bound="$(awk '/Chebyshev/ { print $NF }' notes)" '
            NR == FNR { p[$2, $3] = $4; next }
            FNR > 1 { exact[FNR] = 1; for (v = 0; v < 6; v++) exact[FNR] *= p["W" v, $(v + 2)]
                if ($NF > 0) { ours[FNR] = $NF; kept += exact[FNR] } }
            END { for (i in ours) { gap = ours[i] * kept - exact[i]; error += gap < 0 ? -gap : gap }
                print (error > 1e-10 && error < bound && bound + 2 * (1 - kept) < 1e-4) }' - joint.csv | is 1
    done
}

@test "a looser tolerance takes fewer products" {
    wheels 1 1
    within 1e-10 -t 30
    tight=$(products)
    within 1e-4 -t 30
    ((4 * $(products) < 3 * tight))
}

@test "a chain that has settled is handed over, with its average so far" {
    wheels 2 1
    within 1e-10 -t 1,100,2000
    within 1e-10 -t 1,100,2000 --average
    count 'Chebyshev.* up to time [1-9]|uniformisation' <all-notes | is 4
}

@test "early values that are too small for the series stay relatively right" {
    wheels 3 0.01
    question=(--event 'W1=3 W3=3 W5=3 W0=2' -t '0,0.001,0.1,10,40')
    ctbn-expm -v "${question[@]}" q 2>notes | like <(ctbn-expm "${question[@]}" m.ctbn) 1e-6
    count 'Chebyshev.* up to time 40 |uniformisation' <notes | is 2
}
