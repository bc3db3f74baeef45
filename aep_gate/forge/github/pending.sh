#!/usr/bin/env bash
# Marks the commit status pending, so that an earlier green one does not stand if set-up then fails.
#
# It runs before there is a checkout or a Python, with bash and curl alone. action.yml gives it the event's fields.
# It names the status as aep_gate/gate/job.py does. If it cannot write, it only warns: either set-up fails the job, or
# the gate writes again and fails the job if it cannot.
set -u

api() {
  local path=$1
  shift
  # The token comes on standard input, since every process can read a command line.
  curl --disable --silent --show-error --fail --retry 2 --retry-max-time 60 --max-time 30 --header @- \
    --header "Accept: application/vnd.github.raw+json" --header "X-GitHub-Api-Version: 2022-11-28" \
    "$@" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$path" <<<"Authorization: Bearer $GITHUB_TOKEN"
}

# Prints `base` from the default branch's gate.yaml, or from that of the branch given if the default has none.
configured_base() {
  local branch file settings
  for branch in "$DEFAULT_BRANCH" "$1"; do
    for file in gate.yaml gate.yml; do
      settings=$(api "contents/.engineering/$file" --get --data-urlencode "ref=$branch" 2>/dev/null) || continue
      # Drops a byte order mark and quotes, takes the key's first word, and drops a remote's or a ref's prefix.
      printf '%s\n' "${settings#$'\xef\xbb\xbf'}" | tr -d "\"'\r" |
        sed -nE 's/^base[[:space:]]*:[[:space:]]+([^[:space:]]+).*/\1/p' |
        sed -E 's#^(refs/heads/|(refs/)?(remotes/)?origin/)##'
      return
    done
  done
}

json_string() {
  local text=${1//\\/\\\\}
  printf '"%s"' "${text//\"/\\\"}"
}

name=${STATUS_NAME:-aep-gate}
branch=${LANDS_ON#refs/heads/}
if [ "$GITHUB_EVENT_NAME" = push ]; then
  # A tag and a deleted branch get no status.
  [[ $PUSHED_REF == refs/heads/* && $COMMIT == *[!0]* ]] || exit 0
  name="$name (push)"
elif [ -z "$branch" ]; then
  exit 0
elif [ "$branch" != "${DEFAULT_BRANCH:-$branch}" ] && [ "$branch" != "$(configured_base "$branch")" ]; then
  name="$name ($branch)"
fi

status="{\"state\": \"pending\", \"context\": $(json_string "$name"), \"description\": \"Setting up\""
status+=", \"target_url\": $(json_string "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID")}"
if api "statuses/$COMMIT" --header "Content-Type: application/json" --data-binary "$status" --output /dev/null; then
  echo "name=$name" >>"$GITHUB_OUTPUT"
else
  echo "::warning title=aep-gate::could not mark the commit status pending before set-up"
fi
