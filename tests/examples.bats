load common

# example NAME [ARGUMENT...]: makes it in a copy of its folder alone, and goes to its results.
example() {
    [ -d "$1" ] || cp -R "$ROOT/share/examples/$1" .
    rm -rf "$1/out"
    PARALLEL_HOME=$PWD MAKEFLAGS='' make -s -j 3 -C "$@" && cd "$1/out" || return
}

teardown() {
    [ ! -f "$BATS_TEST_TMPDIR/sshd.pid" ] || kill "$(cat "$BATS_TEST_TMPDIR/sshd.pid")"
}

one_run() {
    ctbn-sample -n 400 -T 100 --seed 1 "$MODELS/drug.ctbn" | ctbn-posterior --model "$MODELS/drug.ctbn"
}

# Starts an ssh server on loopback for this user alone, and writes the client's ssh.conf.
start_sshd() {
    ssh-keygen -q -t ed25519 -N '' -f host_key
    ssh-keygen -q -t ed25519 -N '' -f user_key
    [ "$(id -u)" != 0 ] || mkdir -p /run/sshd
    for port in {42200..42219}; do
        /usr/sbin/sshd -f /dev/null -h "$PWD/host_key" -p "$port" -o ListenAddress=127.0.0.1 -o StrictModes=no \
            -o "AuthorizedKeysFile=$PWD/user_key.pub" -o "PidFile=$PWD/sshd.pid" -o PasswordAuthentication=no \
            -o "SetEnv=HOME=$PWD" -E "$PWD/sshd.log" 3>&-
        for _ in {1..30}; do [ -s sshd.pid ] || sleep 0.1; done
        [ ! -s sshd.pid ] || break
    done
    echo "[127.0.0.1]:$port $(cat host_key.pub)" >known_hosts
    printf '%s\n' 'Host node' 'HostName 127.0.0.1' "Port $port" "IdentityFile $PWD/user_key" \
        "UserKnownHostsFile $PWD/known_hosts" 'BatchMode yes' >ssh.conf
}

# A ctbn-sample whose shard 200 is killed halfway through its output, the first $1 times.
flaky_sampler() {
    cat >flaky <<END
#!/bin/sh
case "\$*" in *'--first 200 '*) echo "\${SSH_CONNECTION:-local}" >>'$PWD/tries' ;; *) exec '$BUILD/bin/ctbn-sample' "\$@" ;; esac
[ "\$(wc -l <'$PWD/tries')" -le $1 ] || exec '$BUILD/bin/ctbn-sample' "\$@"
'$BUILD/bin/ctbn-sample' "\$@" | head -n 9
kill -KILL \$\$
END
    chmod +x flaky
}

@test "importance" {
    example importance
    assert_equal "$(cut -d, -f1 importance.csv | head -n 5 | paste -sd ' ')" 'part PumpC PumpB PumpA Valve'
    # In the long run each part is down with the odds of its two rates.
    awk 'function risk(v, g, d, a, b, c) { return 1 - (1 - v) * (1 - g * d) * (1 - a * b - a * c - b * c + 2 * a * b * c) }
        function measures(up, down) { print 1 - up / r, down - up, down / r }
        BEGIN { v = 1 / 5001; g = 1 / 1001; d = 1 / 21; a = 1 / 201; b = 1 / 101; c = 1 / 26; r = risk(v, g, d, a, b, c)
            measures(risk(v, g, d, a, b, 0), risk(v, g, d, a, b, 1))
            measures(risk(0, g, d, a, b, c), 1)
            measures(risk(v, 0, d, a, b, c), risk(v, 1, d, a, b, c)) }' >expected
    grep -E '^(PumpC|Valve|Grid),' importance.csv | cut -d, -f 2- | tr , ' ' | is "$(paste -sd ' ' expected)" 1e-5
}

@test "importance in another tree, whose names need quotes" {
    echo 'toplevel S; S or "pump 1" "a,b=c"; "pump 1" prob=0.2; "a,b=c" prob=0.5;' >mine.dft
    (example importance TREE="$PWD/mine.dft")
    tail -n +2 importance/out/importance.csv | diff - <(printf '%s\n' '"a,b=c",0.666667,0.8,1.66667' 'pump 1,0.166667,0.5,1.66667')
    run ! example importance TIME=0
    assert_output --partial 'the top event has no chance'
}

@test "reactions" {
    example reactions
    # The published mean and standard deviation of P at time 50 are 28.542298 and 4.789331.
    pick ^50,P, <exact.csv | is 28.542298 1e-7
    pick ^50,P, 6 <check.csv | is 0.15145 0.1
    agrees exact.csv <sampled.csv
    [ -s species.png ]
    for wrong in exact sampled; do
        cp exact.csv sampled.csv ..
        sed 's/^50,P,28/50,P,29/' "$wrong.csv" >"../$wrong.csv"
        run -1 awk -f ../check.awk ../published.csv ../exact.csv ../sampled.csv
        assert_output --partial 'P at time 50 is published as 28.542298'
    done
}

@test "uncertainty" {
    example uncertainty DRAWS=201
    # The pair's mean life is (3 lambda + repair) / (2 lambda^2), and its law nearly exponential.
    for place in 101:4 6:5 196:6; do
        awk -F, 'NR > 1 { print 1 - exp(-8760 * 2 * $1^2 / (3 * $1 + $2)) }' draws.csv | sort -g | sed -n "${place%:*}p" |
            is "$(pick ^8760,event,yes "${place#*:}" <unreliability.csv)" 0.05
    done
    [ -s unreliability.png ]
}

@test "a screen of knock-outs" {
    example boolean out/screen.csv
    pick '^(Guard|Repair|Death),' <screen.csv | is '0 1 0'
    pick ^Growth, <screen.csv | is "$(pick ^wild, <screen.csv)"
}

@test "rejection" {
    example rejection FORMAT=svg
    grep -F '0.20 / 0.49' principle.svg
    grep -F 'Of 200 proposals' proposals.svg
    grep -F '84% of proposals' linear.svg
    # By quadrature.
    tail -n 1 ld50.csv | tr , ' ' | is '-0.2758 -0.1117 0.1034' 0 0.015
    grep -F 'LD50' ld50.svg
}

@test "reliability" {
    example reliability
    # From the 256 states, built and solved in SciPy.
    grep ^2 crews.csv | like <(echo 2,0.0004525110274,201.3642575,12573.86513) 1e-8
    pick ^400,event,yes <mission.csv | is 0.1881384798 1e-8
    [ -s mission.png ]
}

@test "boolean" {
    example boolean
    for cell in wild Guard Repair; do agrees "$cell-exact.csv" <"$cell-sampled.csv"; done
    pick ^12,Death,1 <Guard-exact.csv | is 0
    [ -s wild.png ]
}

@test "epidemic" {
    example epidemic
    awk -f "$ROOT/share/awk/sis.awk" edges.csv | cmp - sis.ctbn
    pick ^20, 3 <beta-0.05.csv | is 0 0 1
    pick ^20, 3 <beta-0.6.csv | is 520 0 40
    [ -s infected.png ]
}

@test "fit" {
    example fit DRAWS=201
    cut -d, -f1-3 estimates.csv | agrees <(printf 'param,value\nonset,0.3\nrecovery,0.2\ndeath,0.25\nbenefit,-0.7\n')
    [ -s predicted.png ]
    [ -s prevalence.png ]
    # Among the treated, survival is a sum of two exponentials.
    awk -F, 'NR > 1 { a = $2 * exp($5); half = (a + $3 + $4) / 2; root = sqrt(half^2 - a * $4); x = half - root; y = half + root
        printf "%.12g\n", 1 - (y * exp(-10 * x) - x * exp(-10 * y)) / (y - x) }' draws.csv | sort -g | sed -n '6p; 101p; 196p' >expected
    awk -F, '/^10,health,dead/ { print $5, $4, $6 }' treated.csv | is "$(paste -sd ' ' expected)"
}

@test "observed against expected prevalence" {
    example fit VISITS=clinic.csv out/prevalence.csv
    # From prevalence.msm of msm 1.8.2, on its own fit. Nobody is followed for four years.
    pick '^[1-9]' 5 <prevalence.csv | is '272 21 7 222 55 23 193 50 40'
    pick '^[1-9]' 6 <prevalence.csv | is '246.0102 46.51839 7.471432 208.8655 67.02033 24.11418 172.0861 69.28854 41.62541' 1e-5
    pick ,dead, 4 <prevalence.csv | is '300 300 300 283'
}

@test "the tables are the same under each awk" {
    tables() {
        (example importance && cat importance.csv) && (example reactions out/check.csv RUNS=100 && cat check.csv) &&
            (example fit out/observed.csv out/expected.csv PATIENTS=30 && cat observed.csv expected.csv)
    }
    tables >expected
    for name in gawk original-awk busybox; do
        command -v "$name" || continue
        mkdir "$name"
        ln -s "$(command -v "$name")" "$name/awk"
        PATH=$PWD/$name:$PATH tables | diff expected -
    done
}

@test "learning" {
    example learning
    grep -x '[1-9] found, 0 missed, 0 spurious' arcs.txt
    like true.csv 0 0.05 <learnt.csv
}

@test "convergence" {
    example convergence SIZES='30 300 3000 30000'
    awk -F, 'NR > 1 { print log($2 / $3) / log(2) }' errors.csv | is '0 0 0 0' 0 1
}

@test "hidden" {
    example hidden
    like smoothed.csv 0 0.05 < <(cut -d, -f1-4 sampled.csv)
    [ -s filtered.png ]
    [ -s line.png ]
    pick "^$(grep ^70,bearing12, rounds.csv)," 4 <line.csv | is 1
}

@test "shards on this machine; one that always fails leaves no result" {
    (example shards SHARDS=4 EACH=100 && like <(one_run) <result.csv)
    flaky_sampler 99
    run ! example shards SHARDS=4 EACH=100 SAMPLE="$PWD/flaky"
    grep -x local tries
    [ ! -e shards/out/result.csv ]
    [ ! -e shards/out/totals.csv ]
}

@test "shards get each option as it was typed" {
    options="-t 10 --seed 1 --event 'jobs>3 || (servers < 2)' --entries --mean 'jobs * 2'"
    example shards SHARDS=4 EACH=100 MODEL="$MODELS/queue.ctbn" OPTIONS="$options"
    ctbn-sample -n 400 --totals -t 10 --seed 1 --event 'jobs>3 || (servers < 2)' --entries --mean 'jobs * 2' "$MODELS/queue.ctbn" |
        ctbn-posterior | like result.csv
    assert_equal "$(echo *)" 'firsts jobs.log model.ctbn result.csv totals.csv'
}

@test "shards over ssh, with one killed and tried again" {
    [ -x /usr/sbin/sshd ] && command -v rsync || skip 'needs openssh-server and rsync'
    start_sshd
    flaky_sampler 1
    export PARALLEL_SSH="ssh -F $PWD/ssh.conf"
    (example shards SHARDS=4 EACH=100 HOSTS=2/node SAMPLE="$PWD/flaky" && like <(one_run) <result.csv)
    assert_equal "$(grep -c ^127.0.0.1 tries)" 2
    (example shards SHARDS=2 EACH=100 HOSTS=2/node SAMPLE="$BUILD/bin/ctbn-sample" MODEL="$MODELS/queue.ctbn" \
        OPTIONS="-t 10 --seed 1 --event 'jobs > 3'" &&
        ctbn-sample -n 200 --totals -t 10 --seed 1 --event 'jobs > 3' "$MODELS/queue.ctbn" | ctbn-posterior | like result.csv)
}
