function __holdfast_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l candidates ($words[1] __complete $words[2..-1] "$typed" 2>/dev/null)
    if test "$candidates[1]" = :files
        __fish_complete_path (string replace -r -- '^--[^=]*=' '' "$typed")
    else
        string join \n -- $candidates
    end
end
complete -c holdfast -f -a '(__holdfast_complete)'
