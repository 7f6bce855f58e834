# Bash completion for eyrie. The program makes the candidates from its own tables.
_eyrie() {
    local program=${1/#\~\//$HOME/} kind
    COMPREPLY=()
    {
        read -r kind
        mapfile -t COMPREPLY
    } < <("$program" --complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
    case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    esac
}
complete -F _eyrie eyrie
