load common

# runs_alone EXAMPLE: makes a copy of that installed folder alone, with the data folder out of reach.
runs_alone() {
    mkdir -p "alone/$1"
    cp -R "my prefix/share/ctbn/examples/$1" "alone/$1/copy"
    mv 'my prefix/share/ctbn' hidden-data
    PARALLEL_HOME=$PWD make -s -j 2 -C "alone/$1/copy" DRAWS=50 ROLLERS=4 ROLLER=2 SIZES='30 300' NODES=100 EACH=50
    mv hidden-data 'my prefix/share/ctbn'
    [ -n "$(ls "alone/$1/copy/out")" ]
}

# installs_from FOLDER: builds there, installs by way of a staging folder, and deletes the source.
installs_from() {
    unset MAKEFLAGS BUILD
    make -s -j 2 -C "$1" install CFLAGS=-O0 PREFIX="$PWD/my prefix" DESTDIR="$PWD/stage" "${@:2}"
    mv "stage$PWD/my prefix" .
    cp -R "$1" spare
    rm -rf "$1"
    PATH="$PWD/my prefix/bin:/usr/bin:/bin"
    for tool in "my prefix"/bin/*; do
        "$tool" --version
        man -w "${tool##*/}" | grep -F 'my prefix'
    done
    for page in "$ROOT"/man/*; do
        page=${page##*/}
        man -w "${page##*.}" "${page%.*}"
    done
    for example in "$ROOT"/share/examples/*/; do runs_alone "$(basename "$example")"; done
    make -s -C spare uninstall PREFIX="$PWD/my prefix"
    assert_equal "$(find 'my prefix' -type f)" ''
}

# bats test_tags=long
@test "from the tarball" {
    MAKEFLAGS='' make -s -C "$ROOT" dist BUILD="$PWD"
    tar xzf ctbn-*.tar.gz
    installs_from ctbn-*/
}

# bats test_tags=long
@test "from a git clone, with clang" {
    [ -e "$ROOT/.git" ] || skip 'not a git checkout'
    echo '#include <omp.h>' | clang -fopenmp -E - >/dev/null || skip 'needs clang and libomp'
    git clone -q "$ROOT" clone
    installs_from clone CC=clang
}

@test "make names what is missing, and installs nothing" {
    echo '#error absent' >csv.h
    MAKEFLAGS='' run -2 make -s -C "$ROOT" BUILD="$PWD/build" CPPFLAGS="-I$PWD"
    assert_output --regexp "missing: libcsv-dev.*make deps"
}

@test "make finds that OpenBLAS cannot be loaded" {
    MAKEFLAGS='' run -2 make -s -C "$ROOT" BUILD="$PWD/build" BLAS_LIBRARY=libabsent.so
    assert_output --partial 'cannot load libabsent.so'
}

@test "a ~ that the shell left in PREFIX is the home folder" {
    skip_if_sanitized
    # shellcheck disable=SC2088 # as sh passes it
    HOME=$PWD MAKEFLAGS='' make -s -C "$ROOT" install BUILD="${BUILD#"$ROOT"/}" PREFIX='~/.local'
    .local/bin/rsample --version
    for tool in .local/bin/*; do
        bash -c "source .local/share/bash-completion/completions/${tool##*/} && complete -p ${tool##*/}"
    done
}

@test "completion offers each tool's options" {
    # shellcheck source=share/completion.bash
    source "$ROOT/share/completion.bash"
    _ctbn ctbn-expm --fi ctbn-expm
    assert_equal "${COMPREPLY[*]}" '--first-passage --filter'
}
