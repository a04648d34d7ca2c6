#!/bin/sh
# ctbn-plot: draws the toolkit's tables. awk sorts the rows into series, and gnuplot draws them.
set -eu
export LC_ALL=C

stop() {
    printf 'ctbn-plot: %s\n' "$2" >&2
    exit "$1"
}

help() {
    cat <<'END'
usage: ctbn-plot [-o FILE.svg|png|pdf] [FILE...]
Draw results, trajectories, or rsample's curves, traces and draws.

  -o, --output FILE           write this picture (default: text on standard output)
  -v, --verbose               report what is drawn on standard error
  -h, --help                  show this help
      --version               show the version

example: ctbn-expm -t 0:10:0.1 weather.ctbn | ctbn-plot -o weather.svg
END
}

# Options may stand anywhere. The files are left in "$@", spelt so that awk takes them for files.
output='' verbose=0 literal=false left=$#
while [ "$left" -gt 0 ]; do
    word=$1 left=$((left - 1))
    shift
    case $literal:$word in
    false:-h | false:--help) help && exit ;;
    false:--version) echo 'ctbn-plot @VERSION@' && exit ;;
    false:-v | false:--verbose) verbose=1 ;;
    false:-o | false:--output)
        [ "$left" -gt 0 ] || stop 2 "$word needs a value"
        output=$1 left=$((left - 1))
        shift
        ;;
    false:--output=*) output=${word#*=} ;;
    false:-o*) output=${word#-o} ;;
    false:--) literal=true ;;
    *:-) set -- "$@" - ;;
    false:-*) stop 2 "bad option $word; --help lists the options" ;;
    *)
        if [ ! -r "$word" ] || [ -d "$word" ]; then stop 1 "$word: cannot read this file"; fi
        [ -s "$word" ] || [ ! -f "$word" ] || stop 1 "$word: the input is empty"
        case $word in /*) set -- "$@" "$word" ;; *) set -- "$@" "./$word" ;; esac
        ;;
    esac
done
case $output in
'') format=text ;;
*.[sS][vV][gG]) format=svg ;;
*.[pP][nN][gG]) format=png ;;
*.[pP][dD][fF]) format=pdf ;;
*) stop 2 "-o needs a name that ends in .svg, .png or .pdf, not '$output'" ;;
esac
command -v gnuplot >/dev/null || stop 1 'gnuplot is not installed'

share=$(dirname "$(readlink -f "$0")")/../share/ctbn
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT PIPE TERM

WORK=$work awk -v verbose="$verbose" -f "$share/awk/csv.awk" -f "$share/awk/plot-read.awk" \
    -f "$share/awk/plot-write.awk" "$@" || exit 1
(cd "$work" && GNUPLOT_LIB=$share/gnuplot gnuplot -d -e "Format='$format'" plot.gp </dev/null >picture 2>log) ||
    stop 1 "gnuplot failed: $(grep . "$work/log" | tail -n 1)"
if [ -n "$output" ]; then
    cat "$work/picture" >"$output" || exit 1
else
    tr -d '\f' <"$work/picture"
fi
