#!/usr/bin/env bash
# GitHub's REST API, for the scripts of a workflow_run event.
set -euo pipefail
shopt -s inherit_errexit

die() {
  echo "${0##*/}: $*" >&2
  exit 2
}

: "${GITHUB_API_URL:?GitHub Actions sets it}" "${GITHUB_REPOSITORY:?}" "${GITHUB_EVENT_PATH:?}"
: "${GH_TOKEN:?pass the token of the workflow}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
temporary_failure=75
longest_wait=300

run_field() { jq -r ".workflow_run | $1" "$GITHUB_EVENT_PATH"; }

header() { tr -d '\r' <"$scratch/headers" | sed -n "s/^$1: *//Ip"; }

# Only its words tell a secondary rate limit from a lack of permission.
names_rate_limit() { grep -qi 'rate limit' "$scratch/reply"; }

# api METHOD PATH [BODY_FILE]: one request. Prints the reply.
api() {
  local status body=()
  [[ -z ${3:-} ]] || body=(--header 'Content-Type: application/json' --data-binary "@$3")
  : >"$scratch/headers"
  : >"$scratch/reply"
  # The token is piped in to keep it out of the process list.
  status=$(curl --disable --silent --show-error --max-time 60 --request "$1" "${body[@]}" \
    --header @- --header 'Accept: application/vnd.github+json' --write-out '%{http_code}' \
    --dump-header "$scratch/headers" --output "$scratch/reply" \
    "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$2" <<<"Authorization: Bearer $GH_TOKEN") ||
    return "$temporary_failure"
  if [[ $status == 2?? ]]; then
    cat "$scratch/reply"
    return
  fi
  echo "$1 $2: HTTP $status $(jq -c .message "$scratch/reply" 2>/dev/null)" >&2
  # A comment that cannot be found for editing was deleted a moment ago.
  if [[ $status == 5?? || $status == 429 || $1$status == PATCH404 ]] || names_rate_limit ||
    [[ $status == 403 && ($(header retry-after) || $(header x-ratelimit-remaining) == 0) ]]; then
    return "$temporary_failure"
  fi
  die "GitHub refused the request; check the job's permissions and its token"
}

# api_list PATH_WITH_QUERY: prints every item of every page.
api_list() {
  local page reply
  # Pages are counted, since following a link would send the token wherever it led.
  for ((page = 1; page <= 100; page++)); do
    reply=$(api GET "${1}per_page=100&page=$page")
    jq -c '.[]' <<<"$reply"
    [[ $(header link) == *'rel="next"'* ]] || return 0
  done
  die "${1%%\?*} has more than 100 pages"
}

# Seconds to wait after this many failures: what GitHub asked for, or else a growing pause.
pause_after() {
  local reset
  reset=$(header x-ratelimit-reset)
  if [[ $(header retry-after) =~ ^[0-9]{1,9}$ ]]; then
    header retry-after
  elif [[ $(header x-ratelimit-remaining) == 0 && $reset =~ ^[1-9][0-9]*$ ]]; then
    echo $((reset > EPOCHSECONDS ? reset - EPOCHSECONDS + 1 : 1))
  elif names_rate_limit; then
    echo $((60 * $1)) # GitHub asks for a minute at first, and for more each time.
  else
    echo $((2 ** $1))
  fi
}

# with_retries COMMAND...: starts the whole command again after a temporary failure. A request
# that failed may still have taken effect, so repeating only that could post a comment twice.
with_retries() {
  local attempt status pause
  for ((attempt = 1; ; attempt++)); do
    set +e
    (set -e && "$@")
    status=$?
    set -e
    ((status == temporary_failure)) || return "$status"
    ((attempt < 5)) || die "GitHub failed $attempt times; re-run this job later"
    pause=$(pause_after "$attempt")
    ((10#$pause <= longest_wait)) || die "GitHub's rate limit lasts $pause s; re-run this job later"
    sleep "$pause"
  done
}

# Prints the open pull request whose newest commit the run measured, or nothing. The event itself
# lists none for forks, and a number in an artifact could name anyone's.
find_pull_request() {
  local head
  head=$(run_field '"\(.head_repository.owner.login):\(.head_branch)" | @uri')
  api_list "pulls?state=open&head=$head&" >"$scratch/pulls"
  jq -cs --arg sha "$(run_field .head_sha)" --argjson from "$(run_field .head_repository.id)" \
    'map(select(.head.sha == $sha and .head.repo.id == $from)) | select(length == 1)[0]' \
    "$scratch/pulls"
}
