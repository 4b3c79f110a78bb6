# shellcheck shell=bash
# Each test has the sample profile as run.map, a home of its own, and no display.
load ../cli/sample

setup() {
    common_setup
    cp "$SOURCE_ROOT/tests/samples/v1.map" run.map
    mkdir home
    export HOME=$PWD/home TIME_LIMIT=60
    unset DISPLAY WAYLAND_DISPLAY BROWSER XDG_CONFIG_HOME XDG_RUNTIME_DIR SSH_CONNECTION "${!SLURM_@}"
}

teardown() {
    [[ ! ${SERVER:-} ]] || stop_server TERM || true
    common_teardown
}

has_spoken() {
    grep -q 'press Ctrl-C' "$SCRATCH/server.log" || ! kill -0 "$SERVER" 2>/dev/null
}

# serve ARGUMENT...: starts map, and sets SERVER, URL, TOKEN and PORT.
serve() {
    : >"$SCRATCH/server.log"
    map "$@" </dev/null >"$SCRATCH/server.out" 2>"$SCRATCH/server.log" 3>&- &
    SERVER=$!
    wait_until has_spoken
    URL=$(sed -n 's/.*the viewer is at //p' "$SCRATCH/server.log")
    [[ $URL ]] || fail "no viewer: $(<"$SCRATCH/server.log")" || return
    TOKEN=$(basename "$URL")
    PORT=$(sed -E 's|^http://127.0.0.1:([0-9]+)/.*|\1|' <<<"$URL")
    export TOKEN PORT
}

# stop_server [SIGNAL]: returns its status.
stop_server() {
    local server=$SERVER
    SERVER=''
    kill "-${1:-TERM}" "$server"
    wait "$server"
}

# The URL goes by way of a file, so that a test can look for the token in the process list.
http() {
    curl --disable --silent --noproxy '*' --max-time 60 --config <(echo "url = \"$1\"") "${@:2}"
}

# status_of URL [CURL-ARGUMENT]...
status_of() {
    http "$@" --output /dev/null --write-out '%{http_code}'
}

# get ROUTE [KEY=VALUE]...
get() {
    local pair query=()
    for pair in "${@:2}"; do query+=(--data-urlencode "$pair"); done
    http "${URL}api/$1" --get "${query[@]}"
}

# post ROUTE [KEY=TEXT]...
post() {
    jq -n '$ARGS.positional | map(capture("^(?<key>[^=]*)=(?<value>.*)$"; "p")) | from_entries' \
        --args "${@:2}" | http "${URL}api/$1" --data-binary @-
}

# shown KEY=VALUE...: the paths of the current profile and of any baseline in a payload.
shown() {
    get payload "$@" | jq -r '[.current.path, .baseline.path // empty] | join(" ")'
}

# script NAME: makes an executable of standard input.
script() {
    mkdir -p "$(dirname "$1")"
    { echo '#!/bin/bash' && cat; } >"$1"
    chmod +x "$1"
}

has_ended() {
    [[ $(get run | jq -r .state) == ended ]]
}

# has_printed COUNT: so many ranks of ranks.c have started.
has_printed() {
    (($(get run/output | grep -c '^process') == $1))
}

is_gone() {
    [[ ! -e /proc/$1 || $(ps -o state= -p "$1") == Z ]]
}
