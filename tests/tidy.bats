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
    no ':2: .*two orders' 01/02/2024 01/03/2024 --unit day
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

# bats test_tags=long
@test "three million rows are sorted in little memory, alike on any threads" {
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

# rates: the rates of the model on standard input, in its order.
rates() {
    awk '$2 == "->" { print $4 }'
}

@test "the state entered at a row's end is read, and is never passed over in silence" {
    cp "$DATA/tidy/start-stop.csv" s.csv
    spells=(--time tstart --until tstop --var state=istate)
    # Ill to dead is 1/12, well to dead 1/13 and well to ill 2/13: events over time at risk.
    right='0.0833333333333333 0.0769230769230769 0.153846153846154'
    ctbn-tidy --as log "${spells[@]}" --to event --censor censor s.csv | ctbn-learn | rates | is "$right"
    # Rows in any order; a stay cut in two; an empty cell for no event.
    { head -n 1 s.csv && sed '1d; s/^2,0,6/2,0,1,well,Censor\n2,1,6/; s/10,ill,censor/10,ill,/' s.csv | tac; } >cut.csv
    ctbn-tidy --as log "${spells[@]}" --to event --censor censor cut.csv | ctbn-learn | rates | is "$right"
    printf 'variable state well ill dead\ninitial state = well\ncim state\nill -> dead 1\nwell -> dead 2\nwell -> ill 3\n' >m.ctbn
    ctbn-tidy --as panel "${spells[@]}" --to event --censor censor cut.csv | ctbn-expm --loglik --evidence - m.ctbn |
        pick '^[0-9]' | sort -g | is "$(awk 'BEGIN { printf "%.15g %.15g %.15g", log(2) - 30, log(3) - 25, log(3) - 22 }')"

    passed_over="could be the state that 'istate' enters.*--to.*--censor"
    for as in log panel; do
        refused 1 "s.csv:1: .*'event' $passed_over" ctbn-tidy --as "$as" "${spells[@]}" s.csv
        refused 1 "'then' $passed_over" ctbn-tidy --as "$as" "${spells[@]}" <(sed 1s/event/then/ cut.csv)
    done
    refused 1 "$passed_over" ctbn-tidy --as log --time tstart --until tstop s.csv
    refused 1 "$passed_over" ctbn-tidy --as log "${spells[@]}" <(sed -n '1p;4p' s.csv)
    ctbn-tidy --as log "${spells[@]}" --to '' s.csv | count dead | is 0
    sed '1s/$/,site/; 2,$s/$/,ill/; s/^3,3,10,ill/3,3,10,dead/' s.csv | cut -d, -f1-4,6 |
        ctbn-tidy --as log "${spells[@]}" | count dead | is 1

    refused 1 "'censor' in the column 'event' could mean" ctbn-tidy --as log "${spells[@]}" --to event s.csv
    refused 1 "'censor' in the column" ctbn-tidy --as log "${spells[@]}" --to event --censor censored s.csv
    ctbn-tidy --as log "${spells[@]}" --to event --censor '' s.csv | count censor | is 1
    refused 1 "subject '1' ends in 'dead' at 4, but its next starts in 'ill'" \
        ctbn-tidy --as log "${spells[@]}" --to event --censor censor <(sed 2s/ill/dead/ s.csv)
    refused 1 ":4: .*the time of its end is missing" ctbn-tidy --as log "${spells[@]}" --to event <(sed s/0,6/0,/ s.csv)
    refused 2 'with --until' ctbn-tidy --as log --time tstart --var istate --to event s.csv
    refused 2 '--censor is a value' ctbn-tidy --as log --censor censor s.csv
}

# illness: the log-likelihood of the panel on standard input, whose state 3 is death.
illness() {
    ctbn-tidy --as panel --exact state=3 | ctbn-expm --loglik --start first --evidence - "$DATA/tidy/illness.ctbn" |
        awk -F, '{ sum += $2 } END { printf "%.12g\n", sum }'
}

@test "a death is entered once, and after a visit on the same day" {
    # The first two values are from msm.
    illness <"$DATA/tidy/dead-twice.csv" | is -3.786816 1e-6
    illness <"$DATA/tidy/same-day.csv" | is -3.901016 1e-6
    { sed '4{h;d};5G' "$DATA/tidy/same-day.csv" && printf '1,2,3\n1,4,NA\n1,5,3\n'; } | illness | is -3.901016 1e-6
    # Seen ill and dead at time 0: the density is the rate, 1/4.
    printf 'time,state\n0,2\n0,3\n0,3\n' | illness | is -1.38629436112
    # Earlier entries stay, and so does one from another exact state.
    printf '%s\n' time,x 0,a 1,b 2,a 3,b 4,c 5,c | ctbn-tidy --as panel --exact 'x=b|c' | pick ^0 | is '0 1 0 1 1 0'
}

@test "an exact state that no one reaches is no error, but a slip of spelling is" {
    printf '%s\n' time,x 0,well 1,Ill >v.csv
    run -0 --separate-stderr ctbn-tidy --as panel --exact x=dead v.csv
    assert_output "$(printf '%s\n' IdSample,time,until,var,state,entered 0,0,,x,well,0 0,1,,x,Ill,0)"
    ctbn-tidy --as panel --exact 'x=dead|Ill' v.csv 2>warning | pick ^0 | is '0 1'
    grep "no row has 'x' in the state 'dead'" warning
    refused 2 "'ill', which the table spells 'Ill'" ctbn-tidy --as panel --exact x=ill v.csv
    refused 2 "'y'" ctbn-tidy --as panel --exact y=dead v.csv
}

@test "in quotes, NA is an id" {
    refused 1 'na-id.csv:5: .*in quotes, as "NA"' ctbn-tidy --as log --unit hour "$DATA/tidy/na-id.csv"
    sed 's/^NA/"NA"/' "$DATA/tidy/na-id.csv" >q.csv
    ctbn-tidy --as log --unit hour q.csv | ctbn-learn | awk '$1 == "triage" && $3 == "ward" { print $4 }' | is 0.333333333333333
    ctbn-tidy --as panel --unit hour q.csv | count '^"NA",' | is 3
    printf 'id,time,A\n"NA",100,up\n' | ctbn-tidy --as panel | ctbn-expm --loglik --evidence - "$MODELS/pumps.ctbn" | count NA, | is 1
    refused 1 ':6: .*missing' ctbn-tidy --as log --unit hour <(sed '6s/"//g' q.csv)
    printf '%s\r\n' 'note;;time;id;x' '"a ""b"";" ;;0; "N/A" ;u' '' $'"c\nd";"";1;"N/A";d' ' e ;;2;N/A;d' >odd.csv
    refused 1 ':6: .*missing \(N/A\)' ctbn-tidy --as log odd.csv
    sed '$d' odd.csv | ctbn-tidy --as log | count '^"N/A",' | is 3
}

# days TIME... [-- OPTION...]: those times of one subject, in days from the earliest, in their order.
days() {
    local row=0
    echo 'time;row' >days.csv
    for (( ; $#; row++)); do
        [[ $1 == -- ]] && shift && break
        echo "$1;$row" >>days.csv
        shift
    done
    ctbn-tidy --as panel --unit day "$@" days.csv | sort -t, -k5,5n | pick ^0 2
}

@test "dates are read in the one order that fits the whole table" {
    for pair in '01/31/2024 03/01/2024' '31/01/2024 1/3/2024' '31-01-2024 01-03-2024' '1/31/24 3/1/24' \
        '31-Jan-24 1-Mar-24' '31JAN2024 01MAR2024' '31jan24 2024-03-01' '31JAN2024:06:00:00 01MAR2024:06:00:00'; do
        days "${pair% *}" "${pair#* }" | is '0 30'
    done
    days 01/02/2024 01/03/2024 01/13/2024 | is '0 1 11'
    days 01/02/2024 01/03/2024 13/03/2024 | is '0 29 41'
    days '1/31/2024 12:00 AM' '1/31/2024 12:00 PM' '1/31/2024 6:00:00 pm' | is '0 0.5 0.75'
    refused 1 ':2: .*two orders: give --date-format %d/%m/%Y or --date-format %m/%d/%Y' days 01/02/2024 01/03/2024
    days 01/02/2024 '01/03/2024 12:00' -- --date-format %d/%m/%Y | is '0 29.5'
    days 01/02/2024 01/03/2024 -- --date-format %m/%d/%Y | is '0 1'
    refused 1 'two orders.*%y/%m/%d' days 24/01/31 24/02/01
    refused 1 ':3: .*another order than that on line 2' days 13/01/2024 01/13/2024
    refused 1 ':3: the century' days 1-Jan-68 1-Jan-70
    refused 1 ':2: .*give --unit' ctbn-tidy --as log <<<$'time,x\n31-Jan-24,a'
    # The first row ends before it starts only in the order that the second rules out.
    printf '%s\n' time,until,x 01/03/2024,02/01/2024,a 02/01/2024,02/13/2024,b >s.csv
    ctbn-tidy --as log --unit day s.csv | pick ^0 2 | is '0 29 41'
    refused 1 ':2: the row ends before' ctbn-tidy --as log --unit day <(sed s,02/13,13/02, s.csv)
}

@test "--date-format reads what is not guessed, and packed dates never pass for numbers" {
    refused 1 'look like dates.*--date-format such as %d%m%Y' ctbn-tidy --as panel "$DATA/tidy/packed-dates.csv"
    ctbn-tidy --as panel --date-format %d%m%Y --unit day "$DATA/tidy/packed-dates.csv" | pick ^1 2 | is '0 1'
    for pair in '31012024 1022024' '01312024 02012024' '310124 010224' '202401310800 202402010800'; do
        printf 'time,x\n%s,a\n%s,b\n' "${pair% *}" "${pair#* }" >p.csv
        refused 1 'look like dates' ctbn-tidy --as panel p.csv
    done
    ctbn-tidy --as panel --date-format '' p.csv | pick ^0 2 | is '202401310800 202402010800'
    printf 'time,x\n100101,a\n110101,b\n' | ctbn-tidy --as panel | pick ^0 2 | is '100101 110101'
    refused 1 ':2: .*--date-format' days 31012024 01022024
    days 31012024 1022024 -- --date-format %d%m%Y | is '0 1'
    days 2024-01 2024-03 -- --date-format %Y-%m | is '0 60'
    days 0 43200.864 -- --date-format %s | is '0 0.50001'
    days '2024 31 06h +0000' '2024 32 06h +0600' -- --date-format '%Y %j %Hh %z' | is '0 0.75'
    refused 1 ":3: .*'30022024' is not a date in the form" days 31012024 30022024 -- --date-format %d%m%Y
    refused 1 ":2: .*'112024' is not a date in the form" days 112024 -- --date-format %d%m%Y
    refused 2 '--unit day' ctbn-tidy --as panel --date-format %d%m%Y p.csv
}

@test "a table with a var column is not sent to ctbn-tidy, and the ways out work" {
    loglik() { ctbn-expm --loglik --evidence "$1" "$MODELS/pumps.ctbn"; }
    refused 1 "'inspector' could tell subjects apart: name it IdSample if it does, and remove it if it does not$" \
        loglik "$DATA/tidy/inspector.csv"
    loglik <(cut -d, -f1-3 "$DATA/tidy/inspector.csv") | count ^0, | is 1
    loglik <(sed s/inspector/IdSample/ "$DATA/tidy/inspector.csv") | count '^(JS|MK),' | is 2
    refused 1 'name any column of subjects IdSample, remove' ctbn-tidy --as panel "$DATA/tidy/inspector.csv"
    refused 1 "'end' could be the end.*otherwise remove it$" loglik - <<<$'time,end,var,state\n1,2,A,up'
    refused 1 'time goes back.*rows at one time$' ctbn-learn --entered <<<$'time,var,state\n1,A,u\n0,A,d'
}
