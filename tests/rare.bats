load common

# Right values are closed forms, or from mpmath at 100 digits.
FAILED=(--first-passage --event 'U0=down U1=down U2=down U3=down')

# both MODEL PATTERN 'NUMBER...' RELATIVE OPTION...: from the model, and through the pipe.
both() {
    ctbn-expm "${@:5}" "$1" | pick "$2" | is "$3" "$4"
    ctbn-amalgamate "$1" | ctbn-expm "${@:5}" | pick "$2" | is "$3" "$4"
}

@test "a rare trap that is slow to leave doubles the mean time" {
    sed 's/^param \(eps\|slow\) .*/param \1 3e-13/' "$DATA/faults/trap.ctbn" >m.ctbn
    both m.ctbn event,no 1.9999999999994 1e-9 -t inf --event job=done --first-passage --dwell
}

@test "a rare failure is relatively right at every time, and so is the time since" {
    units=$DATA/faults/units13.ctbn
    both "$units" yes '9.988008129336e-33 3.503114871448e-16 0.3296683352808' 1e-6 -t 0.001,8760,1e19 "${FAILED[@]}"
    both "$units" event,no 1.948654374207e-174 1e-6 -t 1e22 "${FAILED[@]}"
    both "$units" yes '8.043500807501e-22 1.534043226041e-12 1.757934470965e18' 1e-6 -t 1,8760,1e19 --dwell "${FAILED[@]}"
    both "$units" event,no 2.50010833525e19 1e-8 -t inf --dwell "${FAILED[@]}"
}

@test "two wells behind a high barrier share the mass" {
    awk -v n=4200 -f "$DATA/faults/wells.awk" >m.ctbn
    for solve in 'ctbn-expm -t inf m.ctbn' 'ctbn-amalgamate m.ctbn | ctbn-expm -t inf'; do
        bash -c "$solve" | awk -F, 'NR > 1 && NR <= 2101 { low += $4 } END { printf "%.15g\n", low }' | is 0.5 1e-10
    done
}

@test "a leak of 1e-25 is followed to its limit" {
    ring 12 | sed 's/^cim X0 |/& S=a|b/' >m.ctbn
    printf 'variable S a b\ncim S\na -> b 1e-25\nb -> a 3e-25\ninitial S 1 0\n' >>m.ctbn
    ctbn-expm -t inf m.ctbn | pick S,b | is 0.25 0 1e-10
}

@test "the likelihood of staying up is within the tolerance over any interval" {
    units=$DATA/faults/units13.ctbn
    ctbn-expm --loglik --evidence "$DATA/faults/stayed-up.csv" "$units" | tail -n 1 | pick . | is -0.876 0 1e-10
    ctbn-amalgamate "$units" | ctbn-expm --loglik --evidence "$DATA/faults/stayed-up.csv" | tail -n 1 | pick . | is -0.876 0 1e-10
    printf 'time,until,var,state\n0,1e15,U0,up\n' | ctbn-expm --loglik --evidence - "$units" | tail -n 1 | pick . | is -1e10 1e-12
}

@test "two queues in a grid: the chance that both are full, by the product form" {
    awk 'BEGIN { n = 150; print "variable A", states(n); print "variable B", states(n)
        print "cim A"; moves(n, 0.5)
        printf "cim B | A=0"; for (i = 1; i <= n; i++) printf "|%d", i; print ""; moves(n, 0.25) }
        function states(n, i, s) { for (i = 0; i <= n; i++) s = s " " i; return s }
        function moves(n, up, i) { for (i = 0; i < n; i++) print i, "->", i + 1, up "\n" i + 1, "->", i, 1 }' >m.ctbn
    ctbn-amalgamate m.ctbn | ctbn-expm -t inf --event 'A=150 B=150' | pick yes |
        is "$(awk 'BEGIN { printf "%.15g", 0.5 * 0.5 ^ 150 * 0.75 * 0.25 ^ 150 }')" 1e-9
}

@test "a probability that is not known to be relatively right is written as 0" {
    # A Poisson count: each state is either 0, or right to a few digits; and the zeros hold no mass.
    queue 400 1 0 | ctbn-expm -t 100 --initial length=0 | awk -F, 'NR > 1 {
        log_p = $3 ? log_p + log(100 / $3) : -100; p = exp(log_p)
        if ($4 == 0) { zeros++; lost += p } else if ($4 > 1.5 * p || $4 < p / 1.5) false++ }
        END { exit !(zeros > 100 && lost < 1e-10 && !false) }'
}

@test "an average given evidence on a large chain is the integral of the smoothed curve" {
    ring 9 >m.ctbn
    printf 'time,until,var,state\n0.5,,X0,+1\n1,1.5,X3,-1\n2,,X5,+1\n' >seen.csv
    simpson=$(ctbn-expm -t 0:2:0.0025 --var X1 --evidence seen.csv m.ctbn | pick '[+]' |
        awk '{ sum += $1 * (NR == 1 || NR == 801 ? 1 : NR % 2 ? 2 : 4) } END { printf "%.15g", sum / 2400 }')
    ctbn-expm --average -t 2 --var X1 --evidence seen.csv m.ctbn | pick '[+]' | is "$simpson" 0 1e-9
}

@test "a refusal at inf does not send the user to the sampler" {
    run -1 ctbn-expm -t inf <(ring 40)
    assert_output --partial 'too large for memory'
    refute_output --partial ctbn-sample
}
