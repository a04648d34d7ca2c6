load common

# The ring's P(+1) at each of some times.
ring_law() {
    awk 'BEGIN { gap = 2 / (exp(2) + 1)
        for (i = 1; i < ARGC; i++) printf "%.15g\n", ARGV[i] == "inf" ? 0.5 : (1 - exp(-gap * ARGV[i])) / 2 }' "$@"
}

# A ring of 12 and a switch that flips at rates $1 and 3 * $1; X0 lists it as a parent to no effect.
switched_ring() {
    ring 12 | sed 's/^cim X0 |/& S=a|b/'
    printf 'variable S a b\ncim S\na -> b %s\nb -> a 3*%s\ninitial S 1 0\n' "$1" "$1"
}

@test "the ring's closed form at all times, by both routes" {
    ring 14 >m.ctbn
    ring_law 0.1 10 5000 1e12 inf >law
    ctbn-expm -t 0.1,10,5000,1e12,inf m.ctbn | pick 'X9,[+]' | like law 0 1e-10
    ctbn-amalgamate m.ctbn | ctbn-expm -t 0.1,10,5000,1e12,inf | pick 'X0,[+]' | like law 0 1e-10
}

@test "the ring's average, also after it has settled" {
    ring 12 | ctbn-expm --average -t 2,3000,1e9 | pick 'X3,[+]' |
        is "$(awk 'BEGIN { g = 2 / (exp(2) + 1); split("2 3000 1e9", t)
            for (i = 1; i <= 3; i++) printf "%.15g\n", (1 - (1 - exp(-g * t[i])) / (g * t[i])) / 2 }')" 0 1e-10
}

@test "random models of mixed sizes: whole matrix against solved parts" {
    for seed in 1 2 3 4; do
        ctbn-random -n 7 --states 2:5 --max-parents 2 --seed "$seed" >m.ctbn
        ctbn-amalgamate m.ctbn | ctbn-expm -t 0.3,7,inf | like <(ctbn-expm -t 0.3,7,inf m.ctbn) 0 1e-10
    done
}

# bats test_tags=long
@test "stiff14 as one matrix, out to t=5000" {
    ctbn-amalgamate "$DATA/stiff14.ctbn" | ctbn-expm --tolerance 1e-7 -t 1,100,5000 | like "$DATA/stiff14.csv" 0 1e-7
}

# bats test_tags=long
@test "a slow leak is followed, though the iterates stand still" {
    switched_ring 1e-9 >m.ctbn
    ctbn-amalgamate m.ctbn >m.mtx
    ctbn-expm -t 1e3,2.5e8,inf --var S m.mtx | pick S,b | is '9.99998e-7 0.158030139707139 0.25' 0 1e-10
    ctbn-expm -t 2.5e8 --average --var S m.mtx | pick S,b | is 0.0919698602928606 0 1e-10
}

@test "a long queue: its limit, and the mean time to fill" {
    queue 6000 0.99 1 >m.ctbn
    ctbn-expm -t inf --initial length=0 m.ctbn | pick ',(0|100),' | is '0.01 0.00366032341273230' 0 1e-10
    queue 5000 1 1 | ctbn-expm -t inf --initial length=0 --event length=4999 --first-passage --dwell |
        pick event | is '12497500 inf'
}

@test "an event that is certain, however long it takes" {
    passage=(-t inf --initial length=0 --first-passage)
    queue 5000 1 2 | ctbn-expm "${passage[@]}" --event length=4999 | pick event | is '0 1'
    refused 1 'beyond the range' ctbn-expm "${passage[@]}" --dwell --event length=1099 <(queue 1100 1 2)
}

@test "several closed classes on a large chain" {
    ring 12 | sed 's/^cim X0 |/& K=open|a|b/' >m.ctbn
    printf 'variable K open a b\ncim K\nopen -> a 0.1\nopen -> b 0.3\ninitial K 1 0 0\n' >>m.ctbn
    ctbn-expm -t inf m.ctbn | pick ',K,' | is '0 0.25 0.75' 0 1e-10
    ctbn-expm -t inf --dwell m.ctbn | pick ',K,' | is '2.5 inf inf'
}

@test "a million states fit in little memory" {
    skip_if_sanitized
    ring 20 >m.ctbn
    limited 150000 ctbn-expm -j 2 -t 1 m.ctbn | pick 'X19,[+]' | is "$(ring_law 1)" 0 1e-10
    refused 1 'too large for memory: 6.711e\+07 joint states' limited 1000000 ctbn-expm <(ring 26)
}

@test "under any limit on data or address space, a solve ends with a result or a refusal" {
    skip_if_sanitized
    ring 7 >small.ctbn
    for flag in -d -v; do
        for kilobytes in 100000 250000 400000 700000; do
            (ulimit "$flag" "$kilobytes" && timeout 60 ctbn-expm --var X0 small.ctbn) | pick X0 | is '0.5 0.5'
        done
        refused 1 "too large for memory: .*ulimit $flag" bash -c "ulimit $flag 500000 && exec ctbn-expm" < <(ring 25)
    done
}

@test "a solve takes at most half of the machine, unless --memory says otherwise" {
    half=$(awk '/^MemTotal/ { print $2 * 1024 / 2e9 }' /proc/meminfo)
    run -1 ctbn-expm <(ring 40)
    grep -oE '[0-9.]+ GB may be used' <<<"$output" | awk -v half="$half" '{ exit !($1 <= 1.01 * half) }'
    ring 18 >m.ctbn
    refused 1 'too large for memory: .*0.00524 GB may be used; allow more with --memory' ctbn-expm -t 1 --memory 5M m.ctbn
    ctbn-expm -t 1 --memory 0.5g m.ctbn | pick 'X9,[+]' | is "$(ring_law 1)" 0 1e-10
    refused 2 'with its unit' ctbn-expm --memory 20 m.ctbn
}
