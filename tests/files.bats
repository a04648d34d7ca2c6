load common

# Writes a comma-separated file again as spreadsheets, R, pandas and Windows do, into saved/.
resave() {
    mkdir -p saved
    sed 's/$/\r/' "$1" >saved/crlf
    tr '\n' '\r' <"$1" >saved/cr
    { printf '\357\273\277' && cat "$1"; } >saved/bom
    tr , '\t' <"$1" >saved/tabs
    tr ,. ';,' <"$1" >saved/semicolons
    sed 's/,/ , /g' "$1" >saved/padded
    sed 's/[^,]*/"&"/g' "$1" >saved/quoted
    sed '2s/^/\n,,,\n  \n/; $s/$/\n,,,\n/' "$1" >saved/empty-rows
    sed 's/$/,/' "$1" >saved/trailing-separator
    { printf 'Export of "run 7", time in hours\n\n' && cat "$1"; } >saved/title
    printf %s "$(cat "$1")" >saved/unended
    awk '{ print (NR > 1 ? "\"" NR - 1 "\"" : "\"\"") "," $0 }' "$1" >saved/r-row-names
    awk '{ print (NR > 1 ? NR - 2 : "") "," $0 }' "$1" >saved/pandas-index
}

resave_long() {
    resave "$1"
    awk 'NR == 1 { $0 = toupper($0) } 1' "$1" >saved/upper-header
    awk '{ print (NR > 1 ? $0 ",1" : $0 ",duration") }' "$1" >saved/extra-column
    awk -F, '{ for (i = NF; i; i--) printf "%s%s", $i, (i > 1 ? "," : "\n") }' "$1" >saved/reversed
    awk '{ print (NR > 1 ? "\"" 2 * NR "\"\t" : "") $0 }' saved/tabs >saved/r-write-table
}

# all_alike CLEAN COMMAND...: the command, given a file last, treats each of saved/ as the clean one.
all_alike() {
    "${@:2}" "$1" >expected
    for file in saved/*; do
        echo "$file"
        "${@:2}" "$file" | cmp - expected
    done
}

@test "trajectories" {
    ctbn-sample -n 3 -T 5 --seed 1 "$MODELS/weather.ctbn" >t.csv
    resave_long t.csv
    all_alike t.csv ctbn-posterior
}

@test "long trajectories, which are split on several threads" {
    ctbn-sample -n 3 -T 20000 --seed 1 "$MODELS/weather.ctbn" >t.csv
    resave t.csv
    all_alike t.csv ctbn-posterior -j 3
    refused 1 ':70000: .*quote' ctbn-posterior -j 3 <(sed '70000s/,/,x"y"/' saved/crlf)
}

@test "wide tables" {
    printf 'time,A,B\n0,u,x\n1.5,d,x\n4,d,y\n' >t.csv
    resave t.csv
    all_alike t.csv ctbn-posterior
}

@test "totals" {
    ctbn-sample -n 3 -T 5 --seed 1 --totals "$MODELS/weather.ctbn" >t.csv
    resave_long t.csv
    all_alike t.csv ctbn-posterior
}

@test "evidence" {
    cp "$DATA/evidence/points.evidence.csv" e.csv
    resave_long e.csv
    sed 's/,,/,NA,/' e.csv >saved/r-missing
    all_alike e.csv ctbn-expm -t 1 "$DATA/evidence/points.ctbn" --evidence
}

@test "square tables, with and without names" {
    printf 'a,b,c\n-1.5,1.5,0\n2,-3,1\n0.25,0,-0.25\n' >q.csv
    resave q.csv
    paste -d, <(printf '%s\n' '' a b c) q.csv >saved/both-names
    paste -d, <(printf '%s\n' from a b c) q.csv >saved/corner
    sed 1d saved/both-names >saved/row-names
    sed 's/-[0-9.]*//' saved/both-names >saved/no-diagonal
    all_alike q.csv ctbn-expm -t 1 --initial state=a
    rm saved/*
    sed 1d q.csv >plain.csv
    tr , ' ' <plain.csv >saved/numpy
    paste -d, <(printf '%s\n' '""' '"1"' '"2"' '"3"') <(echo '"V1","V2","V3"' && cat plain.csv) >saved/r
    { echo 1,2,3 && cat plain.csv; } >saved/numbered
    { printf 'Generator 1\n' && cat plain.csv; } >saved/title
    all_alike plain.csv ctbn-expm -t 1 --initial state=1
}

@test "tables from --dense read back with their start, whatever their names" {
    for model in "$MODELS/drug.ctbn" "$DATA/exact/quoted-names.ctbn"; do
        ctbn-amalgamate --dense "$model" | ctbn-expm -t 1 | pick ^1 | like <(ctbn-expm -t 1 --joint "$model" | pick ^1) 0 1e-10
    done
    ctbn-amalgamate --dense "$MODELS/pumps.ctbn" >q.csv
    ctbn-expm -t 10 q.csv | pick 'A=down B=down' | is 7.909947854e-5
    ctbn-expm -t 0 --initial 'state="A=up B=down"' q.csv | pick ^0 | is '0 0 1 0'
    refused 1 'stdin:1: the corner' ctbn-expm < <(sed '1s/ 0,/,/' q.csv)
}

@test "models and Matrix Market files" {
    ctbn-amalgamate "$MODELS/drug.ctbn" >m.mtx
    for clean in "$MODELS/drug.ctbn" m.mtx; do
        resave "$clean"
        find saved -type f ! -name crlf ! -name cr ! -name bom ! -name unended -delete
        sed '/^%/!s/ /\t/g; s/$/ \n/' "$clean" >saved/spaced
        all_alike "$clean" ctbn-expm -t 1
    done
}

@test "rsample's data and points" {
    printf 'x\n1.5\n-0.25\n3\n7.125\n' >data.csv
    resave data.csv
    sed 1d data.csv >saved/no-header
    printf '1.5 -0.25  3\n7.125\n' >saved/several
    printf '# heights\n1.5, -0.25\n3, 7.125\n' >saved/commas
    printf ',0\n0,1.5\n1,-0.25\n2,3\n3,7.125\n' >saved/pandas-series
    printf '"x"\n"1" 1.5\n"2" -0.25\n"3" 3\n"4" 7.125\n' >saved/r-write-table
    printf '"x"\n"9" 1.5\n"4" -0.25\n"b" 3\n"7" 7.125\n' >saved/r-filtered
    { echo 2024 heights && cat data.csv; } >saved/year
    sed -i 's/$/;/' saved/semicolons
    all_alike data.csv rsample --seed 1 -n 5 --kde
    rm saved/*
    printf 'x,q\n0,1\n1.5,2\n3,0\n' >points.csv
    resave points.csv
    printf 'q,X\n1,0\n2,1.5\n0,3\n' >saved/reversed
    all_alike points.csv rsample --seed 1 -n 5 --table
}

@test "what is ambiguous or unsupported is named" {
    data() { refused 1 "$1" rsample --kde <(printf '%b' "$2"); }
    data ':1: the comma' '1,5\n2,25\n3\n'
    data ':2: the comma' 'weight\n1,234.5\n987.1\n'
    data 'names 2 columns' 'id,weight\n17,2.5\n18,3.5\n'
    data 'names 2 columns' 'height,weight\n170.5,70\n180.5,\n'
    data 'names 2 columns.*decimal points' 'Mass, kg\n71,5\n80\n'
    data ":2: .*'about'" 'x\nabout 1\n2\n3\n'
    data ":1: .*'#DIV/0!'" '#DIV/0!\n2\n3\n'
    data ":3: .*'#DIV/0!'" '1\n2\n#DIV/0!\n'
    data ':1: .*names 2 columns' ',a,b\n0,,1\n'
    data ':2: .*missing' ',a\n0,\n'
    data ':1: .*UTF-16' '\xff\xfe1\x00\n\x00'
    table() { refused 1 "$1" ctbn-posterior <(printf '%b' "$2"); }
    table ':3: .*decimals or thousands' 'time\tA\n0\tu\n1,234\td\n'
    table ':4: .*thousands' 'time;A\n0;u\n1,5;d\n1.234;u\n'
    table ':2: .*date' 'time,A\n31/01/2024,u\n'
    table ':2: .*UTF-8' 'time,A\n0,caf\xe9\n'
    table ':4: .*cut short' 'time,A\n0,down\n1,up\n2,do'
}

@test "stored files of every format keep opening" {
    ctbn-expm -t 10 --event 'A=down B=down' "$DATA/format1/pumps.mtx" | pick yes | is 7.909947854e-5
    ctbn-posterior "$DATA/format1/totals.csv" | like <(ctbn-posterior -t 1,2 --average --joint "$DATA/format1/trajectories.csv")
    ctbn-expm -t 0 "$DATA/format1/pumps-dense.csv" | pick ^0 | is '0.25 0.25 0.25 0.25'
    for totals in format1/shard.csv format2/totals.csv; do
        ctbn-posterior "$DATA/$totals" | like "$DATA/format1/shard-result.csv"
    done
    # The fingerprint of a model must not change, or stored shards would not merge with new ones.
    ctbn-sample -n 2 -T 300 --seed 2 --totals "$MODELS/weather.ctbn" |
        ctbn-posterior --totals - "$DATA"/{format1/shard,format2/totals}.csv | pick ^begin 6 | is 6
}
