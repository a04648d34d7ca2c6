#!/bin/sh
# Checks for, or installs, what the build, the tests and the linters need.
#     deps.sh check            names what the build lacks, using $CC, $CPPFLAGS, $LDFLAGS and $BLAS_LIBRARY
#     deps.sh install [ci]     installs the missing Debian or Ubuntu packages
set -eu

# The ssh server is for one test, which is skipped without it: installing it starts a service.
build='gcc libc6-dev make libcsv-dev libpcre2-dev libutf8proc-dev libopenblas-dev librandom123-dev libsuitesparse-dev libnlopt-dev'
run='gnuplot-nox'
tests='bats bats-assert bats-support parallel graphviz man-db time locales'
ci='gcc-11 original-awk busybox openssh-server openssh-client rsync clang clang-format clang-tidy libclang-rt-dev libomp-dev shellcheck mandoc git'

# ctbn-expm loads OpenBLAS only when it first needs it, so linking would not miss it.
loads_blas() {
    probe=$(mktemp "${TMPDIR:-/tmp}/blas.XXXXXX")
    status=0
    # shellcheck disable=SC2086 # each may hold several words
    printf '#include <dlfcn.h>\nint main(int n, char **v) { void *l = dlopen(v[n - 1], RTLD_NOW);
        return !l || !dlsym(l, "cblas_dgemm"); }\n' |
        ${CC:-cc} ${LDFLAGS:-} -x c - -o "$probe" -ldl && "$probe" "$1" 2>/dev/null || status=$?
    rm -f "$probe"
    [ $status != 1 ] # a program that was built for another machine cannot tell
}

check() {
    missing=
    for need in stdio.h:gcc csv.h:libcsv-dev pcre2.h:libpcre2-dev cblas.h:libopenblas-dev \
        suitesparse/amd.h:libsuitesparse-dev nlopt.h:libnlopt-dev \
        utf8proc.h:libutf8proc-dev Random123/threefry.h:librandom123-dev omp.h:libomp-dev; do
        # shellcheck disable=SC2086 # both may hold several words
        printf '#define PCRE2_CODE_UNIT_WIDTH 8\n#include <%s>\n' "${need%:*}" |
            ${CC:-cc} ${CPPFLAGS:-} -E - >/dev/null 2>&1 || missing="$missing ${need#*:}"
    done
    if [ -n "$missing" ]; then
        echo "missing:$missing. On Debian or Ubuntu run 'make deps'; README.md lists others." >&2
        exit 1
    fi
    if ! loads_blas "${BLAS_LIBRARY:=libopenblas.so.0}"; then
        echo "cannot load $BLAS_LIBRARY: install OpenBLAS, or name it with make BLAS_LIBRARY=FILE." >&2
        exit 1
    fi
}

install() {
    if ! command -v apt-get >/dev/null; then
        echo 'this is not Debian or Ubuntu: install the packages that README.md lists' >&2
        check
        return
    fi
    missing=
    for package in "$@"; do
        [ "$package" = gnuplot-nox ] && command -v gnuplot >/dev/null && continue
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    # shellcheck disable=SC2086 # a list of words
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

# shellcheck disable=SC2086 # lists of words
case $* in
check) check ;;
install) install $build $run $tests ;;
'install ci') install $build $run $tests $ci ;;
*) echo 'usage: deps.sh check | install [ci]' >&2 && exit 2 ;;
esac
