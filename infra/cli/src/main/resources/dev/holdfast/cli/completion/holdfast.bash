# shellcheck shell=bash
_holdfast() {
  local line=${COMP_LINE:0:COMP_POINT} words candidate typed
  # Not COMP_WORDS, which bash also splits at = and :.
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  typed=${words[-1]}
  COMPREPLY=()
  while IFS= read -r candidate; do
    if [[ $candidate == :files ]]; then
      compopt -o default
    else
      # Bash replaces only the part of the word that it passed as $2.
      COMPREPLY+=("${candidate:${#typed}-${#2}}")
      [[ $candidate == *= ]] && compopt -o nospace
    fi
  done < <("${1/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)
  return 0
}
complete -F _holdfast holdfast
