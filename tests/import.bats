load common

SWITCH=("$DATA"/import/switch.{bnd,cfg})

# bad LINE PATTERN TEXT
bad() {
    printf '%b\n' "$3" >n.bnd
    refused 1 "n.bnd:$1: .*$2" ctbn-import n.bnd
}

@test "MaBoSS's operators, aliases and defaults give the rates worked out by hand" {
    cat >hand.ctbn <<'END'
variable A 0 1
variable B 0 1
variable C 0 1
cim A | B=0
  0 -> 1 3
cim A | B=1
  1 -> 0 0.5
cim B | A=0 C=0
  1 -> 0 3
cim B | A=1 C=1
cim B
  0 -> 1 2
cim C
  0 -> 1 1
  1 -> 0 1
cim C | A=1 B=1
  0 -> 1 1
initial A 0.1 0.9
initial B | A=0 1 0
initial B | A=1 1/3 2/3
END
    ctbn-import "${SWITCH[@]}" | ctbn-expm --joint -t 0,0.3,inf | like <(ctbn-expm --joint -t 0,0.3,inf hand.ctbn) 1e-12
}

@test "the model shows the logic and the settings, and its parameters make mutants" {
    run -0 ctbn-import "${SWITCH[1]}" "${SWITCH[0]}"
    assert_line 'let C_logic (A && B) || !C'
    assert_line '#   max_time = 5'
    assert_line 'param A_ (1) / 4'
    echo "$output" >m.ctbn
    ctbn-expm -D up=0 -t 0 --var B m.ctbn | pick B,1 | is 0
    ctbn-expm -D High=1 -t 0.5 m.ctbn >exact
    pick B,1 <exact | is 1
    ctbn-sample -D High=1 -n 3000 --seed 1 --totals -t 0.5 m.ctbn | ctbn-posterior | agrees exact
    ctbn-sample -D High=1 -n 3000 --seed 1 -T 0.5 m.ctbn | ctbn-posterior -t 0.5 --model m.ctbn | agrees exact
}

@test "files as people save them: CRLF, a mark of byte order, comments in Latin-1" {
    { printf '\xef\xbb\xbf// r\xe9seau\r\n/* caf\xe9\r\n*/\r\n' && sed 's/$/\r/' "${SWITCH[0]}"; } >switch.bnd
    ctbn-import switch.bnd "${SWITCH[1]}" | cmp - <(ctbn-import "${SWITCH[@]}")
}

@test "a .bnet has rates of 1, and may leave an input without a rule" {
    printf '# two nodes\nTargets, Factors\n4E.bp, in | false\npi,!4E.bp & pi  # dies\n' >n.bnet
    ctbn-import n.bnet | ctbn-expm -t 1 --initial 'in=1 4E.bp=1 pi=1' | pick ',(pi|in),1' | is '0.367879441171442 1'
    ctbn-import n.bnet | ctbn-expm -t 0 | pick ',1,' | is '0.5 0.5 0.5'
}

@test "single istates: fixed, weighted and at random" {
    printf 'node A {} node B {} node C {} node D {}\nA.istate = TRUE; B.istate = -1; [C].istate = 1 [0], 3 [1];\n' >n.bnd
    ctbn-import n.bnd | ctbn-expm -t 1 | pick ',1,' | is '1 0.5 0.75 0.5'
}

# shellcheck disable=SC2016 # the dollars are MaBoSS's
@test "what cannot be carried over is refused, with its line" {
    bad 2 "no node 'B'" 'node A {\nlogic = B; }'
    bad 1 'give the .cfg' 'node A { rate_up = $u; }'
    bad 1 '@logic uses itself' 'node A { logic = !@logic; }'
    bad 1 'has no logic for @' 'node A { rate_up = @logic; }'
    bad 2 'already defined' 'node A {}\nnode A {}'
    bad 2 'continuous time' 'node A {}\ndiscrete_time = 1;'
    bad 2 'cannot carry over .schedule' 'node A {}\nA.schedule = 1:0, 2:1;'
    bad 3 'already has an istate' 'node A {}\nA.istate = 1;\n[A].istate = 1 [0];'
    bad 2 'is for 1 nodes, but gives 2' 'node A {}\n[A].istate = 1 [0, 1];'
    bad 1 'must be from 0' 'node A { rate_up = -1; }'
    bad 2 'expected ; at' 'node A { logic = A\n}'
    bad 1 'cut short' 'node A { logic = A;'
    bad 2 'not closed' 'node A {}\n/* open'
    bad 2 PopMaBoSS 'node A {}\ndeath { rate = 1; }'
    bad 1 'discrete time' 'A, !A, 0.3'
    bad 1 "function 'maj' is unknown" 'A, maj(A, A, A)'
    bad 2 'no setting' 'node A {}\nu_A = 1;'
}

@test "PRISM's transitions are a matrix that starts in state 0, or where its labels say" {
    printf '2 4\n0 1 0.25 a\n0 1 0.75 b\n0 0 9\n1 0 3\n' >m.tra
    printf '0="init" 1="deadlock" 2="on"\n1: 0 2\n' >m.lab
    ctbn-import m.tra | ctbn-expm -t 0,1,inf | pick state,1 | is '0 0.245421090277816 0.25'
    ctbn-import m.lab m.tra | ctbn-expm -t 0,1 --event on | pick yes | is '1 0.263736729166551'
    refused 1 'cut short' ctbn-import <(head -n 3 m.tra)
    refused 1 ':2: expected two states from 0 to 1' ctbn-import <(printf '2 1\n0 2 1\n')
    refused 1 'decision process' ctbn-import <(printf '2 2 2\n')
}
