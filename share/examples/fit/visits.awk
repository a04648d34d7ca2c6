# From trajectories, the table that a clinic would keep: a visit about once a year, and the day of
# any death. awk -v treated=0 -f visits.awk paths.csv
BEGIN { FS = OFS = "," }

NR > 1 {
    if ($1 != patient || NR == 2)
        visit = since = 0
    patient = $1
    if ($4 == "dead")
        print "P" patient, treated, since, $4
    for (; $4 != "dead" && visit < $2; visit += 0.7 + (++visits * 7 % 10) / 15)
        print "P" patient, treated, visit, $4
    since = $2
}
