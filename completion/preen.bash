# SPDX-License-Identifier: GPL-2.0-only
# Completion for preen. It reads the program's own --help, so it knows what that build has.

# The part of each option's line before its description, such as "-o, --output=DIR".
_preen_options() {
	LC_ALL=C ARGP_HELP_FMT=opt-doc-col=100,rmargin=1000 "$@" --help 2>/dev/null |
		sed -nE 's/^ +((-., )?--[a-z][^ ]*(, --[^ ]+)*).*/\1/p'
}

_preen_commands() {
	LC_ALL=C "$1" --help 2>/dev/null | sed -nE 's/^  ([a-z]+) .*/\1/p'
}

# The values of an option that is described as --name=one|two.
_preen_choices() {
	_preen_options "$1" "$2" | grep -E -e "(^| )$3[,=]" | sed -nE 's/.*=(.*\|.*)/\1/p' | tr '|' ' '
}

_preen() {
	local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} word=$2 option=$3 words

	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
		words=
	elif ((COMP_CWORD == 1)); then
		words="$(_preen_commands "$program") --help --version"
	elif [[ $word == -* ]]; then
		words=$(_preen_options "$program" "$command" | grep -oE -e '--[a-z][a-z0-9-]*')
	elif [[ $option == -* ]]; then
		words=$(_preen_choices "$program" "$command" "$option")
	fi
	mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$word")
}

complete -o default -F _preen preen
