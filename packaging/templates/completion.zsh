#compdef pconv
# zsh completion for pconv, generated from its command table.

local runs_workload=
local -a specs=('(- *)'{-h,--help}'[describe the command]')
local -a summaries=(
    ${summaries}
)

if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
    _arguments '(- *)--help[list the commands]' '(- *)--version[print the version]'
    return
elif ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command summaries || _files
    return
fi

# pconv INPUT is short for pconv convert INPUT.
((${summaries[(I)${(b)words[2]}:*]})) || words[2]=convert
shift words
((CURRENT--))

case $words[1] in
${cases}
esac

if [[ $runs_workload ]]; then
    specs+=('(-)1:command: _command_names -e' '*::argument: _normal')
else
    specs+=('*:file:_files')
fi
_arguments -s -S $specs
