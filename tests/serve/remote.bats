#!/usr/bin/env bats
# Remote viewing, against a private sshd on loopback.
# shellcheck disable=SC2016
load serve

setup_file() {
    common_setup_file
    setpriv --pdeathsig=TERM "$SOURCE_ROOT/tests/serve/sshd" "$FILE_SCRATCH/ssh" >ready 2>&1 3>&- &
    export SSHD=$! FAR=$FILE_SCRATCH/ssh/home PATH=$FILE_SCRATCH/ssh/bin:$PATH
    wait_until test -s ready
    assert_contains "$(<ready)" listening
    mkdir "$FAR/runs"
    cp "$SOURCE_ROOT/tests/samples/v1.map" "$FAR/runs/far.map"
    ln -s "$MAP_PREFIX" "$FAR/tools"
}

teardown_file() {
    kill "$SSHD"
    common_teardown_file
}

logins() {
    grep -c Accepted "$FILE_SCRATCH/ssh/log" || true
}

# far_end: makes standard input the remote map in $PWD/mock, after its greeting.
far_end() {
    { echo 'echo "map-profile answers 1 mock"; read -r' && cat; } | script mock/bin/map
}

@test "map USER@HOST:FILE shows what the file shows here, after one login, and ssh ends with it" {
    before=$(logins)
    far=$(id -un)@far
    serve --remote-install=tools --baseline=run.map "$far:runs/far.map"
    assert_equal "$(get session | jq -r .start.file)" "$far:$FAR/runs/far.map"
    assert_equal "$(get payload "file=$far:runs/far.map" | jq -c 'del(.current.path)' | md5sum)" \
        "$(get payload file=run.map | jq -c 'del(.current.path)' | md5sum)"
    assert_equal "$(shown "file=$far:~/runs/far.map" baseline=run.map)" "$far:$FAR/runs/far.map $PWD/run.map"
    assert_equal "$(logins)" $((before + 1))
    ssh=$(pgrep -P "$SERVER")
    stop_server
    is_gone "$ssh"
}

@test "map HOST: browses from the home directory, with the saved install directory" {
    serve
    post hosts key=far "value=$MAP_PREFIX"
    stop_server
    serve far:
    assert_equal "$(get session | jq -r .start.browse)" "far:$FAR"
    assert_equal "$(get list at=far:runs | jq -r '.entries[].name')" far.map
}

@test "the session lends no agent, and joins a shared connection but never becomes one" {
    setpriv --pdeathsig=TERM ssh-agent -D -a agent >/dev/null 3>&- &
    agent=$!
    wait_until test -S agent
    script bin/ssh <<<"exec $(command -v ssh) -o IdentityAgent=agent -o ForwardAgent=yes \\
        -o ControlPath=shared \"\$@\""
    script spy/bin/map <<<"echo \"[\$SSH_AUTH_SOCK]\" >$PWD/lent; exec $MAP_PREFIX/bin/map \"\$@\""
    PATH=$PWD/bin:$PATH serve --remote-install="$PWD/spy" far:
    assert_equal "$(<lent)" '[]'
    [[ ! -e shared ]]
    stop_server

    setpriv --pdeathsig=TERM bin/ssh -N far 3>&- &
    master=$!
    wait_until test -S shared
    before=$(logins)
    PATH=$PWD/bin:$PATH serve --remote-install=tools far:
    stop_server
    assert_equal "$(logins)" "$before"
    kill "$master" "$agent"
}

@test "a session that was lost is opened again" {
    serve --remote-install='~/tools' far:runs/
    ssh=$(pgrep -P "$SERVER")
    kill "$ssh"
    wait_until is_gone "$ssh"
    assert_equal "$(shown file=far:runs/far.map)" "far:$FAR/runs/far.map"
}

@test "quotes, spaces and shell syntax in paths stay text" {
    name="a b'c\"\$(touch ran)\`touch ran\`;!\\"
    ln -s "$MAP_PREFIX" "$FAR/$name"
    cp run.map "$FAR/-$name.map"
    serve --remote-install="$name" "far:-$name.map"
    assert_equal "$(shown "file=far:-$name.map")" "far:$FAR/-$name.map"
    [[ ! -e ran && ! -e $FAR/ran ]]
}

@test "a host that looks like an option or a command never reaches ssh" {
    script bin/ssh <<<'touch reached'
    PATH=$PWD/bin:$PATH
    serve
    for host in -V -oProxyCommand=true me@-V 'a b' 'a;b' 'a`b`' '$a' @a a@; do
        refused 2 'is not a host' map -- "$host:run.map"
        assert_contains "$(get list "at=$host:")" 'is not a host'
        assert_contains "$(post hosts/test "host=$host")" 'is not a host'
        assert_contains "$(post hosts "key=$host" value=)" 'is not a host'
    done
    [[ ! -e reached ]]
}

@test "a refused login, a missing map and a bad file each get one line" {
    echo text >"$FAR/text.map"
    refused 1 'cannot connect to shut: ' map shut:
    refused 1 'give the directory that it is installed in' map --remote-install=/absent far:
    refused 1 'far: cannot open absent.map: No such file' map --remote-install=tools far:absent.map
    refused 1 'far: text.map is not a map-profile file' map --remote-install=tools far:text.map
    refused 2 'is the baseline itself' map --remote-install=tools --baseline=far:runs/far.map "far:$FAR/runs/far.map"
}

@test "what the login shell prints is passed over" {
    script noisy/bin/map <<<"printf 'Welcome\nno newline'; exec $MAP_PREFIX/bin/map \"\$@\""
    serve
    assert_equal "$(post hosts/test host=far "directory=$PWD/noisy" | jq -r .release)" "$(map --version | cut -d' ' -f3)"
}

@test "a far end that talks nonsense, or without end, is cut off" {
    serve
    post hosts key=far "value=$PWD/mock"
    script mock/bin/map <<<'yes'
    assert_contains "$(get list at=far:)" 'no greeting'
    far_end <<<'tr "\0" x </dev/zero'
    assert_contains "$(get list at=far:)" 'too long'
    for answer in '[' '{"path": "/", "leftOut": 0, "entries": [{"name": 1}]}' '{"path": "x:"}'; do
        far_end <<<"echo '$answer'"
        assert_contains "$(get list at=far:)" 'makes no sense'
    done
    describe() { echo "echo '{\"path\": \"/a.map\", \"device\": 1, \"inode\": 1, \"bytes\": $1}'"; }
    far_end < <(describe -1)
    assert_contains "$(get payload file=far:a.map)" 'makes no sense'
    far_end < <(describe 99000000000)
    assert_contains "$(get payload file=far:a.map)" 'is over 2048 MB'
    far_end < <(describe 100 && echo 'echo short')
    assert_contains "$(get payload file=far:a.map)" 'lost the connection to far'
    far_end < <(describe 5 && echo 'echo text')
    assert_contains "$(get payload file=far:a.map)" 'far:/a.map is not a map-profile file'
}

@test "a far end that hangs holds up neither local files nor the end of map" {
    far_end <<<"touch $PWD/asked; read -r"
    serve
    post hosts key=far "value=$PWD/mock"
    get list at=far: 3>&- &
    wait_until test -e asked
    assert_equal "$(shown file=run.map)" "$PWD/run.map"
    ssh=$(pgrep -P "$SERVER")
    stop_server
    is_gone "$ssh"
}

@test "the viewer works through ssh -L on another port" {
    serve run.map
    local_port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    setpriv --pdeathsig=TERM ssh -N -L "127.0.0.1:$local_port:127.0.0.1:$PORT" far 3>&- &
    tunnel=$!
    URL=http://localhost:$local_port/$TOKEN/
    wait_until http "$URL" --output /dev/null
    assert_equal "$(shown file=run.map)" "$PWD/run.map"
    kill $tunnel
}
