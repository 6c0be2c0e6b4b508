#!/bin/sh
# Judges the checked-out commit for `git bisect run`: bisect.sh BUILD TEST [CONFIG]
# Only a regression is bad. A commit that does not build, crashes or is unsteady is skipped.
skip=125
abort=128
if [ $# -lt 2 ] || [ ! -f "$1/CMakeCache.txt" ]; then
  echo "usage: git bisect run bisect.sh BUILD TEST [CONFIG], with BUILD already configured" >&2
  exit $abort
fi
build=$1
test=$2
config=${3:-}
result=$build/perfband/results/$config/$test.json
pattern=$(printf '%s' "$test" | sed 's/[.+]/\\&/g')

rm -f "$result"
for target in perfband-programs perfband-all; do
  # A commit that pins an earlier perfband has only the first.
  [ $target = perfband-programs ] || grep -qs "\"$target\"" "$build/perfband/manifest.json" || break
  cmake --build "$build" --target $target ${config:+--config "$config"} || exit $skip
done
PERFBAND_STRICT=1 ctest --test-dir "$build" -R "^$pattern\$" ${config:+-C "$config"} \
  --no-tests=error --output-on-failure
status=$?

# ctest's status cannot tell a slowdown from a crash, and is 0 for an advisory test.
grep -qs '"verdict":"regressed"' "$result" && exit 1
grep -qs '"verdict":"unsteady"' "$result" && exit $skip
[ $status -eq 0 ] || exit $skip
