load common

visits() {
    printf '%s\n' who,years,state,age,site b,2.5,4,62.5,X a,0,1,50,Y b,0,1,60,X a,1,NA,51,Y a,2,2,52,Y >v.csv
}

@test "a panel becomes evidence, by subject and time" {
    visits
    run -0 ctbn-tidy --as panel --id who --time years --var grade=state --exact grade=4 v.csv
    assert_output "$(printf '%s\n' IdSample,time,until,var,state,entered b,0,,grade,1,0 b,2.5,,grade,4,1 a,0,,grade,1,0 a,2,,grade,2,0)"
    tr ,. ';,' <v.csv | ctbn-tidy --as panel --id WHO --time years --var state --keep age >e.csv
    tail -n 4 e.csv | cmp - <(printf '%s\n' b,2.5,,state,4,62.5 a,0,,state,1,50 a,1,,,,51 a,2,,state,2,52)
    printf 'variable state 1 2 4\ncim state\n1 -> 2 1\n1 -> 4 1\ninitial state 1 0 0\n' >m.ctbn
    ctbn-expm --loglik --evidence e.csv m.ctbn | pick '^[ab]' | is '-0.699907930009434 -0.711632627385832'
    refused 1 'evidence or panel data' ctbn-learn e.csv
}

@test "a state that was entered gives a density, exactly and by sampling" {
    printf 'variable x well ill dead\ncim x\nwell -> ill 1\nwell -> dead 1\nill -> dead 3\ninitial x 1 0 0\n' >m.ctbn
    printf 'time,x\n1,dead\n' | ctbn-tidy --as panel --exact x=dead >e.csv
    # At time 1, well has e^-2 and ill has e^-2 - e^-3.
    ctbn-expm --loglik --evidence e.csv m.ctbn | pick ^0 | is "$(awk 'BEGIN { printf "%.15g", log(4 * exp(-2) - 3 * exp(-3)) }')"
    sed 's/^ill -> dead 3/&\ndead -> ill 1/' m.ctbn >back.ctbn
    printf 'time,var,state,entered\n1,x,ill|dead,TRUE\n2,x,ill,1\n' >e.csv
    ctbn-sample -n 20000 -T 2 --seed 1 --evidence e.csv back.ctbn | ctbn-posterior -t 0.5,1,1.9 --model back.ctbn |
        agrees <(ctbn-expm -t 0.5,1,1.9 --evidence e.csv back.ctbn)
    refused 1 ':2: entered is 1, 0 or empty' ctbn-expm --evidence - m.ctbn <<<$'time,var,state,entered\n1,x,ill,2'
}

@test "a log of several variables, shuffled, gives back the sampler's trajectories" {
    ctbn-sample -n 30 -T 200 --seed 1 "$MODELS/weather.ctbn" >t.csv
    # Going backwards, each row tells the state before it.
    tac t.csv | awk -F, -v OFS=, '$2 == 200 { now[$3] = $4; if ($3 == "cloudy") print $1, $2, now["cloudy"], now["rain"]; next }
        $2 == "time" || ($2 == 0 && $3 == "rain") { next }
        { print $1, $2, now["cloudy"], now["rain"]; now[$3] = $4 }' | sort -t, -k3,3 -k2,2 >rows
    { echo case,t,cloudy,rain && cat rows; } | ctbn-tidy --as log | sort -s -t, -k1,1n >back.csv
    sort -s -t, -k1,1n t.csv | cmp - back.csv
}

@test "dates count from each subject's first row, offsets included" {
    ctbn-tidy --as log --unit hour "$DATA/faults/process-log.csv" | ctbn-posterior | pick 'opened|review' 4 |
        is '0.428571428571429 0.571428571428571'
    since() { printf 'when;A\n"%s";u\n"%s";d\n' "$2" "$3" | ctbn-tidy --as panel --time when --unit "$1" | pick ',d$' 2; }
    since hour 2024-03-31T01:30:00+01:00 '2024-03-31 03:30+0200' | is 1
    since second 2023-12-31T23:59:59.75Z 2023-12-31T19:00:01,5-05 | is 1.75
    since day 2024-02-28 20240301 | is 2
    since week '1 Jan 1900' 15.01.1900 | is 2
    since year 2000-01-01 'January 1, 2004 0:00' | is 4
    no() { refused 1 "$1" ctbn-tidy --as log "${@:4}" <<<"time,A"$'\n'"$2,u"$'\n'"$3,d"; }
    no ':2: .*--unit' 2024-01-01 2024-01-02
    no ':3: .*2023-02-29' 2023-02-28 2023-02-29 --unit day
    no ':2: .*only one way' 01/02/2024 01/03/2024 --unit day
    no 'line 3 has an offset' 2024-01-01T08:00 2024-01-01T09:00Z --unit hour
    no 'look like dates' 20240131 20240201
}

@test "nothing is left to a guess" {
    visits
    refused 2 '--as log if.*--as panel if' ctbn-tidy v.csv
    refused 1 'name it with --time' ctbn-tidy --as panel v.csv
    refused 1 "'who' could tell subjects apart: name it with --id" ctbn-tidy --as panel --time years --var state v.csv
    refused 1 "'age' could be a time" ctbn-tidy --as panel --id who --time years <(sed -n '1p;3p;5,6p' v.csv)
    refused 2 "no column 'grade', only who, years" ctbn-tidy --as panel --id who --time years --var grade v.csv
    refused 1 "v.csv:5: .*'state' is missing" ctbn-tidy --as log --id who --time years --var state v.csv
    refused 2 '--exact goes with' ctbn-tidy --as log --exact state=4 v.csv
    ctbn-tidy --as panel --id '' --time years --var state v.csv | count '^0,' | is 4
}

@test "three million rows are sorted in little memory, alike on any threads" {
    skip_if_sanitized
    awk 'BEGIN { print "id,time,x"; for (i = 0; i < 3e6; i++) print i % 7 "," (i * 7919) % 3000017 "," i % 3 }' >big.csv
    MALLOC_ARENA_MAX=1 limited 300000 ctbn-tidy -j 2 --as panel big.csv >e.csv
    tail -n +2 e.csv | sort -c -s -t, -k1,1n -k2,2n
    ctbn-tidy -j 1 --as panel big.csv | cmp - e.csv
    wc -l <e.csv | is 3000001
}

@test "start and stop data keep their last interval" {
    printf 'id,time,until,U\n1,3,5,down\n2,0,10,up\n1,0,3,up\n' >w.csv
    ctbn-tidy --as log --var U w.csv | ctbn-learn --stats | pick ',up,down,' | is 13
    printf 'param rate 1 in 0:inf\nvariable U up down\ninitial U = up\ncim U\nup -> down rate\n' >m.ctbn
    ctbn-tidy --as panel w.csv | ctbn-fit --model m.ctbn --table | pick ^rate 2 | is 0.076923077 1e-5
    sed -i 1s/until/Tstop/ w.csv
    refused 1 "'Tstop' could be the end of an interval: name it with --until" ctbn-tidy --as log --var U w.csv
    ctbn-tidy --as log --until Tstop w.csv | ctbn-learn --stats | pick ',up,down,' | is 13
    ctbn-tidy --as log --var U --until '' w.csv | ctbn-learn --stats | pick ',up,down,' | is 3
    refused 1 "subject '1' ends at 2, but its next starts at 3" ctbn-tidy --as log --until Tstop <(sed s/0,3,up/0,2,up/ w.csv)
    printf 'date,until,U\n2024-01-01,2024-01-04,up\n2024-01-04,2024-01-05,down\n' |
        ctbn-tidy --as log --unit day | ctbn-posterior | pick ,up, 4 | is 0.75
}
