# The numbers of subjects that were observed in each state, and that the model expects there, as in
# msm's prevalence.msm:
#     awk -v absorbing=dead -f prevalence.awk evidence.csv forecasts.csv
# The evidence is a panel of one variable from ctbn-tidy, and has no commas in its names. The
# forecasts are those of ctbn-expm --ahead from each subject's first visit, so times count from
# there. Join several absorbing states with |.
#
# A subject is counted until its last visit, or for good if that found it in an absorbing state.
# It is taken to be as it was last seen, so the observed numbers lag where visits are far apart.
# Deaths are overcounted once many of the living are no longer followed, and times after everyone's
# last visit are left out.
BEGIN { FS = OFS = "," }

FNR == 1 { file++; next }

file == 1 {
    if (!($1 in visits))
        start[$1] = $2
    visits[$1]++
    when[$1, visits[$1]] = $2 - start[$1]
    found[$1, visits[$1]] = $5
}

file == 2 {
    row = $2 OFS $3 OFS $4
    if (!listed[row]++)
        rows[++count] = row
    state = state_at($1, $2 + 0)
    if (state != "") {
        counted[row]++
        followed[row] += ($2 <= when[$1, visits[$1]])
        observed[row] += (state == $4)
        expected[row] += $5
    }
}

END {
    print "time,var,state,subjects,observed,expected"
    for (i = 1; i <= count; i++)
        if (followed[rows[i]])
            print rows[i], counted[rows[i]], observed[rows[i]], expected[rows[i]]
}

# The state in which a subject is counted at time t, or "" if it is no longer followed.
function state_at(subject, t,    visit) {
    visit = visits[subject]
    if (t > when[subject, visit] && !index("|" absorbing "|", "|" found[subject, visit] "|"))
        return ""
    while (when[subject, visit] > t)
        visit--
    return found[subject, visit]
}
