# shellcheck shell=bash
# Source this after setting a default for each option: `--stop-stage 3` or `--stop_stage 3` then sets $stop_stage.
# An option whose default is true or false takes only those. One whose default is an array may be repeated.
# `--config FILE` sources shell settings, which the other options override. `--help` prints $help_message.
# What follows the options stays in "$@".

_refuse_option() {
  echo "ERROR: $1. See $0 --help" >&2
  exit 1
}

for ((_position = 1; _position < $#; _position += 2)); do
  [[ ${!_position} == --* ]] || break
  if [[ ${!_position} == --config ]]; then
    _value=${*:_position+1:1}
    [[ $_value != *.yaml && $_value != *.yml ]] || _refuse_option "--config takes a shell file; YAML goes to --conf"
    [[ -f $_value ]] || _refuse_option "--config $_value is not a file"
    # shellcheck disable=SC1090
    source "$_value"
  fi
done

while [[ ${1:-} == --* || ${1:-} == -h ]]; do
  case $1 in
    -h | --help) echo "${help_message:-No help is written for $0}" && exit 0 ;;
    --) shift && break ;;
    --*=*) _refuse_option "write ${1%%=*} ${1#*=}, with a space in place of =" ;;
  esac
  _name=${1#--}
  _name=${_name//-/_}
  # Lower case only, so that no option reaches PATH and its like.
  [[ $_name =~ ^[[:lower:]][[:alnum:]_]*$ ]] || _refuse_option "unknown option $1"
  _declaration=$(declare -p "$_name" 2>/dev/null) || [[ $_name == config ]] || _refuse_option "unknown option $1"
  [[ $# -ge 2 ]] || _refuse_option "$1 needs a value"
  if [[ $_declaration == "declare -a"* ]]; then
    eval "$_name+=(\"\$2\")"
  elif [[ ${!_name:-} =~ ^(true|false)$ && ! $2 =~ ^(true|false)$ ]]; then
    _refuse_option "$1 takes true or false, not '$2'"
  else
    printf -v "$_name" %s "$2"
  fi
  shift 2
done
unset -v _position _value _name _declaration
