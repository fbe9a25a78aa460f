# Completion for weft and weft-cli. Commands and options come from their --help.

# _weft_options PROGRAM [COMMAND...]
_weft_options() {
  LC_ALL=C "$@" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+(=[^ ]*)?).*/\2/p'
}

# _weft_commands PROGRAM [FIRST_WORD]: the words that can come next.
_weft_commands() {
  LC_ALL=C "$1" --help 2>/dev/null | sed -nE "s/^  ${2:+$2 }([a-z]+) .*/\\1/p" | uniq
}

_weft() {
  # shellcheck disable=SC2034 # _init_completion sets them all
  local cur prev words cword split choices value command
  _init_completion -s || return
  command=("${words[0]/#\~/$HOME}")

  while [[ $1 == *weft-cli ]] && ((${#command[@]} < 3)); do
    [[ ${command[1]-} != *[^a-z]* ]] || break
    choices=$(_weft_commands "${command[@]}")
    [[ $choices ]] || break
    if ((cword == ${#command[@]})); then
      mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
      return
    fi
    command+=("${words[${#command[@]}]}")
  done

  choices=$(_weft_options "${command[@]}")
  value=$(awk -F= -v option="$prev" '$1 == option { print $2 }' <<<"$choices")
  if [[ $value == *[a-z]'|'* && $value != FILE* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${value//|/ }" -- "$cur")
  elif [[ ! $value && $cur == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$(cut -d= -f1 <<<"$choices")" -- "$cur")
  elif [[ ! $value || $value == @(FILE|FOLDER|TRACE)* ]]; then
    _filedir
  fi
}

complete -F _weft weft weft-cli
