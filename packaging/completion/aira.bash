# Bash completion for AIRA's commands. Commands and options are read from --help, so they cannot fall behind.
# shellcheck shell=bash

# Offers those of the words on standard input that begin as the current one does.
_aira_offer() {
    local word
    while IFS= read -r word; do
        [[ $word != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$word")
    done
}

_aira_options_of() {
    "$@" --help 2>/dev/null | sed '/^Examples:/,$d; /^example:/,/^$/d' | grep -oE -- '--[a-z][a-z-]+' | sort -u
}

_aira_values_of() {
    case $1 in
    --policy) printf '%s\n' auto naive priority priority+share select share share+select static ;;
    --priority) printf '%s\n' high normal ;;
    --format) printf '%s\n' html perfetto ;;
    --device) printf '%s\n' gpu emu ;;
    *) return 1 ;;
    esac
}

_aira() {
    local program=$1 name=${1##*/} current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} values
    local command=("$program")
    COMPREPLY=()

    if [[ $name == aira-cc || $name == aira-c++ ]]; then
        [[ $current != --* ]] || _aira_offer < <(printf '%s\n' --aira-arch= --aira-strict --aira-verbose --aira-versions)
        return 0
    fi
    if [[ $previous == -- && ($name == aira || $name == aira-train) ]]; then
        _aira_offer < <(compgen -c -- "$current")
        return 0
    fi
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0

    if [[ $name == aira || $name == aira-train ]]; then
        if ((COMP_CWORD > 1)); then
            command+=("${COMP_WORDS[1]}")
        elif [[ $current == -* ]]; then
            _aira_offer < <(printf '%s\n' --help --version)
            return 0
        else
            _aira_offer < <("$program" --help | sed -nE '/^Examples:/,$d; s/^  (aira )?([a-z][a-z-]*)( .*)?$/\2/p')
            return 0
        fi
    fi
    if values=$(_aira_values_of "$previous"); then
        _aira_offer <<<"$values"
    elif [[ $current == -* ]]; then
        _aira_offer < <(_aira_options_of "${command[@]}")
    fi
    return 0
}

complete -o default -F _aira aira airad aira-cc aira-c++ aira-features aira-partition aira-train aira-wrap
