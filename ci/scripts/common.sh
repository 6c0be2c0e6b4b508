#!/usr/bin/env bash
# What the other scripts share. They run in the top folder of the job, and work in perf-ci/.
set -euo pipefail
shopt -s inherit_errexit nullglob

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$PWD/perf-ci
# shellcheck disable=SC2034 # For the scripts that source this one.
plan=$work/plan.json

die() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# Git must ignore the folder, or the baselines copied there would show in the baseline diff.
make_work_folder() {
  mkdir -p "$work"
  echo '*' >"$work/.gitignore"
}

# The checked configuration, with its defaults filled in.
config() {
  local file=$scripts/config.json checked
  checked=$(jq -sf "$scripts/config.jq" "$file" 2>&1) || die "$file: ${checked#jq: error*: }"
  echo "$checked"
}

# read_words ARRAY FILTER [FILE]: fills the array with the strings of the JSON array that jq gives.
read_words() {
  local quoted
  quoted=$(jq -r "($2) | @sh" "${@:3}")
  eval "$1=($quoted)"
}

# read_fields <JSON: fills `field` with the strings, numbers and booleans of a JSON object.
declare -A field
read_fields() {
  local pairs index
  read_words pairs '[to_entries[] | select(.value | scalars != null) | .key, .value]'
  for ((index = 0; index < ${#pairs[@]}; index += 2)); do
    field[${pairs[index]}]=${pairs[index + 1]}
  done
}

# any_result CONDITION [FILE...]: whether jq's condition holds for one of these result files.
any_result() {
  jq -ne "any(inputs; $1)" "${@:2}" </dev/null &>/dev/null
}

# gate_options ARRAY PLAN: fills the array with what `perfband gate` must know of the plan.
gate_options() {
  read_words "$1" '["--run-id=\(.run_id)"]
    + ([.jobs[].profiles[] | "--profile=\(.)"] | unique)
    + [.tier | select(. != "") | "--label=\(.)"]' "$2"
}

# Reads the settings that `configure` needs, and runs the project's own set-up command.
prepare_to_build() {
  local settings
  settings=$(config)
  read_fields <<<"$settings"
  read_words cmake_options .cmake_options <<<"$settings"
  bash -euo pipefail -c "${field[setup]}"
}

# configure CHECKOUT BUILD
cmake_options=()
configure() {
  cmake -S "$1/${field[source]}" -B "$2" -DCMAKE_BUILD_TYPE=Release "${cmake_options[@]}"
}

# build_target BUILD TARGET
build_target() {
  cmake --build "$1" --config "$(build_type "$1")" --target "$2" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

build_type() {
  sed -n 's/^CMAKE_BUILD_TYPE:[A-Z]*=//p' "$1/CMakeCache.txt"
}
