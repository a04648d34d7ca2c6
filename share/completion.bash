# bash completion for the toolkit. The options come from each tool's --help.
_ctbn() {
    local word=$2 choices=
    case $3 in
    --as) choices='log panel' ;;
    --unit) choices='second minute hour day week year' ;;
    --log) choices='x y xy' ;;
    --start) choices='zero first' ;;
    --method) choices='blocks rejection' ;;
    --proposal) choices='auto normal: student: uniform: exponential: linear:' ;;
    *) [[ $word == -* ]] && choices=$("$1" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _ctbn ctbn-amalgamate ctbn-expm ctbn-sample ctbn-posterior ctbn-learn \
    ctbn-tidy ctbn-fit ctbn-import ctbn-random ctbn-dot ctbn-plot ctbn-summary rsample
