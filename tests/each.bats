# ctbn-expm --each, and ctbn-summary.
# shellcheck disable=SC2094 # singly only reads its files
load common

PUMPS=$MODELS/pumps.ctbn

# singly TABLE OPTION...: what --each must write, by one run for each row of a plain table.
singly() {
    local names cells options header
    {
        IFS=, read -ra names
        while IFS= read -r row; do
            IFS=, read -ra cells <<<"$row,"
            options=()
            for i in "${!names[@]}"; do
                case ${names[i]} in
                draw | label) ;;
                clamp | initial) [[ -z ${cells[i]} ]] || options+=("--${names[i]}" "${cells[i]}") ;;
                *) options+=(-D "${names[i]}=${cells[i]}") ;;
                esac
            done
            ctbn-expm "${options[@]}" "${@:2}" >single.csv
            [[ -n ${header:-} ]] || echo "$(head -n 1 "$1"),$(head -n 1 single.csv)"
            header=written
            sed "1d; s/^/$row,/" single.csv
        done
    } <"$1"
}

@test "every question is answered for each row as by a run of its own" {
    printf '%s\n' draw,lambda,repair 1,1e-3,0.1 2,0,1 3,5,0 4,1e-3,0.1 5,1e-9,1e3 >params.csv
    printf '%s\n' label,clamp,lambda,initial wild,,0.01, a,A=down,0.02, b,,0.5,B=down 'c,A=up,1,A=down B=down' >mixed.csv
    printf 'time,repair\n5,3\n' >s.csv
    both='[A=down]*[B=down]'
    for question in '-t 10,0,inf' '-t 7 --joint --average' "-t 9,inf --event $both --first-passage --dwell" \
        "-t 9 --event $both --entries --mean lambda*[A=up]" '-t 2 --event [A=down]*lambda>0.1' '-t 3 --clamp B=down --var A' \
        '-t 4 --initial A=down --dwell'; do
        read -ra question <<<"$question"
        for table in params.csv mixed.csv; do
            ctbn-expm --each $table "${question[@]}" "$PUMPS" | like <(singly $table "${question[@]}" "$PUMPS")
        done
    done
    for columns in 1,2 1-3; do
        cut -d, -f $columns params.csv >some.csv
        ctbn-expm --each some.csv --schedule s.csv -t 1,9 "$PUMPS" | like <(singly some.csv --schedule s.csv -t 1,9 "$PUMPS")
    done
}

@test "each row takes the evidence, which is read once" {
    printf '%s\n' id,time,var,state a,1,A,down b,2,B,up b,3,A,down >e.csv
    printf '%s\n' lambda 0.1 2 >rates.csv
    for question in '-t 2' --loglik '-t rows' --likeliest '--ahead -t 1 --event B=down --first-passage'; do
        read -ra question <<<"$question"
        ctbn-expm --each rates.csv --evidence <(cat e.csv) "${question[@]}" <"$PUMPS" |
            like <(singly rates.csv --evidence e.csv "${question[@]}" "$PUMPS")
    done
}

@test "a computed parameter follows the row, unless the row sets it" {
    printf 'param a 1\nparam b 2*a\nparam p 0 in 0:1\nvariable x u d\ninitial x 1-p p\ncim x\nu -> d b\n' >m.ctbn
    printf 'a,p\n0.5,0\n1,0.5\n' | ctbn-expm --each - -t 1 m.ctbn | pick ,u, | is '0.367879441171442 0.0676676416183064'
    printf 'b\n1\n0\n' | ctbn-expm --each - -t 1 m.ctbn | pick ,u, | is '0.367879441171442 1'
}

@test "a bare rate is set by the name that ctbn-fit gives it" {
    printf 'variable x u d\ninitial x = u\ncim x\n-1 1\n0 0\n' >m.ctbn
    printf 'x u->d\n2\n3\n' | ctbn-expm --each - -t 1 m.ctbn | grep -v ,d, |
        like <(printf '%s\n' 'x u->d,time,var,state,probability' 2,1,x,u,0.135335283236613 3,1,x,u,0.0497870683678639)
}

@test "many rows give the same bytes on any threads" {
    awk 'BEGIN { print "lambda"; for (i = 1; i <= 1200; i++) print i / 1000 }' >rates.csv
    ctbn-expm -j 1 --each rates.csv -D repair=0 -t 1 --joint "$PUMPS" >one.csv
    ctbn-expm -j 3 --each rates.csv -D repair=0 -t 1 --joint "$PUMPS" | cmp - one.csv
    pick up,up <one.csv | is "$(awk 'NR > 1 { printf "%.15g ", exp(-2 * $1) }' rates.csv)"
    ring 12 >m.ctbn
    printf '%s\n' clamp X{0..5}=+1 >held.csv
    ctbn-expm -j 3 --each held.csv -t 1 m.ctbn | cmp - <(ctbn-expm -j 1 --each held.csv -t 1 m.ctbn)
}

@test "tables as people save them" {
    printf 'lambda,repair\n0.5,2\n1.5,3\n' | ctbn-expm --each - -t 1 "$PUMPS" >clean.csv
    for table in 'Lambda;Repair\r\n0,5;2\r\n;\r\n1,5;3\r\n' '\xef\xbb\xbfMy rates\n\nlambda\trepair\n0.5\t2\n1.5\t3' \
        '"","lambda","repair"\n"1",0.5,2\n"2",1.5,3\n' 'lambda repair\n0.5 2\nlambda repair\n1.5 3\n'; do
        printf '%b' "$table" | ctbn-expm --each - -t 1 "$PUMPS" | like clean.csv
    done
    printf 'Rates to try\r\n"lambda"\r\n0,5\r\n' | ctbn-expm --each - -D repair=2 -t 1 "$PUMPS" | like <(cut -d, -f 1,3- clean.csv | head -n 5)
    printf 'label,lambda\n"=1+1, or so",1\n' | ctbn-expm --each - -t 1 "$PUMPS" | ctbn-summary | count "^\"'=1[+]1, or so\"," | is 4
}

@test "a bad row or column is named" {
    printf 'param a 1\nparam p 0 in 0:1\nparam mean 1\nvariable x u d\ncim x\nu -> d a\n' >m.ctbn
    each() { printf '%b' "$1" >t.csv && ctbn-expm --each t.csv "${@:2}" m.ctbn; }
    refused 1 't.csv:3: m.ctbn:6: .*negative' each 'a\n1\n-1\n2\n'
    refused 1 't.csv:3: .*p.* (range|outside)' each 'a,p\n1,0\n1,2\n'
    refused 1 "t.csv:2: the value 'NA' of 'a'" each 'a,p\nNA,0\n'
    refused 1 "t.csv:2: .*'y'" each 'clamp\ny=u\n'
    refused 1 "t.csv:1: the column 'b' is no parameter" each 'a,b\n1,1\n'
    refused 1 't.csv:1: .*one parameter is a' each 'b\n1\n'
    refused 1 "t.csv:1: two columns" each 'a,p,p\n1,0,1\n'
    refused 1 "t.csv:1: an answer has a column 'mean'" each 'mean\n1\n' --mean '[x=u]'
    refused 1 "t.csv:1: 'a' is set both by this table and by -D" each 'a\n1\n' -D a=2
    printf 'time,var,state,a\n1,x,u,2\n' >e.csv
    refused 1 'by the evidence' each 'a\n1\n' --evidence e.csv
}

@test "a summary has the median and the quantiles of each answer" {
    awk 'BEGIN { print "draw,q,time,name,mean"; for (i = 0; i <= 200; i++) print i "," i % 2 ",1,m," i * 37 % 201 "\n" i "," i % 2 ",inf,m," (i < 190 ? 1 : "inf") }' >a.csv
    ctbn-summary a.csv | like <(printf '%s\n' time,name,mean,lower,upper 1,m,100,5,195 inf,m,1,1,inf)
    ctbn-summary --level 0.505 a.csv | sed -n 2p | like <(echo 1,m,100,49.5,150.5)
    ctbn-summary --by q a.csv | cut -d, -f 1,2 | like <(printf '%s\n' q,time 0,1 0,inf 1,1 1,inf)
}

@test "labels, clamps and starts are never pooled" {
    printf '%s\n' label,lambda,clamp a,1, a,3, a,2,B=up b,2, >t.csv
    ctbn-expm --each t.csv -t 1 --mean lambda "$PUMPS" | ctbn-summary --level 1 |
        like <(printf '%s\n' label,clamp,time,name,mean,lower,upper a,,1,lambda,2,1,3 a,B=up,1,lambda,2,2,2 b,,1,lambda,2,2,2)
    printf 'id,time,var,state\ns,1,A,up\n' >e.csv
    printf 'lambda\n0\n' | ctbn-expm --each - --loglik --evidence e.csv "$PUMPS" | ctbn-summary |
        like <(printf 'IdSample,loglik,lower,upper\ns,0,0,0\n') 0 1e-15
}

@test "a picture keeps the labels apart" {
    printf '%s\n' label,lambda low,1e-3 high,1e-2 | ctbn-expm --each - -t 0:100:20 --var A "$PUMPS" | ctbn-summary | ctbn-plot -o p.svg
    count '>(low|high)<' <p.svg | is 2
}

@test "a summary of draws has their deviations too" {
    printf '%s\n' draw,a,b 1,1,7 2,2,7 3,6,7 | ctbn-summary --level 0.5 |
        like <(printf '%s\n' param,estimate,stderr,lower,upper a,2,2.64575131106459,1.5,4 b,7,0,7,7)
    # The exponential law: log 2, 1, and the quantiles -log 0.975 and -log 0.025.
    rsample --density 'exp(-x)' --support 0:inf -n 200000 --seed 1 | ctbn-summary |
        like <(printf 'param,estimate,stderr,lower,upper\nx,0.6931,1,0.02532,3.689\n') 0.05
}

@test "what cannot be summarised is refused" {
    refused 1 'a model' ctbn-summary "$PUMPS"
    ctbn-sample -n 5 -T 1 --seed 1 "$PUMPS" >t.csv
    refused 1 't.csv:1: .*no quantiles' ctbn-summary t.csv
    ctbn-posterior t.csv >p.csv
    refused 1 'p.csv:1: .*already' ctbn-summary p.csv
    printf 'draw,a\n1,1\n2,NA\n' >d.csv
    refused 1 "d.csv:3: the value 'NA' of 'a'" ctbn-summary d.csv
    refused 1 "no column 'b'" ctbn-summary --by b d.csv
    refused 2 'such as 0.95' ctbn-summary --level 95 d.csv
}
