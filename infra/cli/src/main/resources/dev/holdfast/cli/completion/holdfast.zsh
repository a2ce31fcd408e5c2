#compdef holdfast
_holdfast() {
  local -a candidates
  candidates=(${(f)"$(${~words[1]} __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $candidates[1] == :files ]]; then
    compset -P '--*='
    _files
  else
    compadd -Q -S '' -- ${(M)candidates:#*=}
    compadd -Q -- ${candidates:#*=}
  fi
}
if [[ $funcstack[1] == _holdfast ]]; then
  _holdfast
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _holdfast holdfast
fi
