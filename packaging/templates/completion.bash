# bash completion for pconv, generated from its command table.

_pconv_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

# An empty reply makes readline complete file names, quoting included.
_pconv() {
    local current=$2 previous=$3 runs_workload='' at
    local -A options=([--help]='')

    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
        _pconv_offer -W '${names} help --help --version'
        return
    fi
    case ${COMP_WORDS[1]} in
    ${cases}
    *)
        # pconv INPUT is short for pconv convert INPUT.
        COMP_WORDS[1]=convert
        _pconv "$@"
        return
        ;;
    esac

    for ((at = 2; at < COMP_CWORD; at++)); do
        [[ ${COMP_WORDS[at]} == -- ]] || continue
        if [[ $runs_workload ]] && ((at + 1 == COMP_CWORD)); then
            compopt -o filenames
            _pconv_offer -c
        fi
        return
    done

    # bash splits --name=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    case ${options[${previous:-none}]-} in
    '') [[ $current == -* ]] && _pconv_offer -W "${!options[*]}" ;;
    FILE) ;;
    DIR) compopt +o default -o dirnames ;;
    OTHER) compopt +o default ;;
    *)
        compopt +o default
        _pconv_offer -W "${options[$previous]}"
        ;;
    esac
    return 0
}

complete -o default -F _pconv pconv
