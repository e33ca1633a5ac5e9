pconv-${name}(1) "pconv ${version}"

# NAME

pconv-${name} - ${summary}

# SYNOPSIS

*pconv ${name}* [OPTION...] ${operands}

# DESCRIPTION

${description}

# OPTIONS

${options}

# EXAMPLES

${examples}

# SEE ALSO

*pconv*(1) describes inputs, exit status and the environment.
