# From trajectories, the table that a clinic would keep: a visit about once a year, and the day of
# any death. awk -v treated=0 -f visits.awk paths.csv
BEGIN { FS = OFS = "," }

NR > 1 {
    if ($1 != patient || NR == 2) {
        close_record()
        visit = since = 0
    }
    patient = $1
    state = $4
    if (state == "dead")
        print "P" patient, treated, since, state
    for (; state != "dead" && visit < $2; visit += 0.7 + (++visits * 7 % 10) / 15)
        print "P" patient, treated, visit, state
    since = $2
}

END { close_record() }

# Deaths are recorded to the end of the study, so the living are seen then too. Otherwise the rate
# of death would come out too high.
function close_record() {
    if (state != "" && state != "dead")
        print "P" patient, treated, since, state
}
