#compdef eyrie
# Zsh completion for eyrie. The program makes the candidates from its own tables.
local -a answer
answer=("${(@f)$(${~${(Q)words[1]}} --complete "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
compset -P 1 '-[^=]#='
case $answer[1] in
files) _files ;;
folders) _files -/ ;;
*) compadd -M 'm:{a-zA-Z}={A-Za-z}' -- "${(@)answer[2,-1]}" ;;
esac
