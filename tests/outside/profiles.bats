#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts expand their own variables; `run` sets $output
# Profiles of programs that the inside sampler cannot enter.

load ../lib/common
load outside

SELF_TIMED=$SOURCE_ROOT/tests/programs/self_timed.c

setup_file() {
    common_setup_file
    compile launch outside/launch.c -static
    compile static_timed programs/self_timed.c -static
    compile timed programs/self_timed.c
}

profile() {
    as_user map --profile --no-mpi --spool "$SCRATCH" -o run.map "$@"
}

@test "a static program's shares are those that it times itself, and it gets its hot line" {
    profile static_timed 4 0.4 >shares
    local name share
    while read -r name share; do
        # Samples cannot see into the kernel, so that time has no caller.
        assert_within "$(percent_in run.map "${name/load/read}")" "$share" 3 "$name"
    done <shares
    assert_equal "$(wc -l <shares)" 4
    assert_hot_line run.map "$SELF_TIMED"
    assert_equal "$(run_value run.map complete)" 1
    assert_ending run.map static_timed 'exit 0'
    assert_contains "$(notes_of run.map)" 'watched from outside'
}

@test "brief bursts of reading get all of their kernel time, though the kernel shows it late" {
    profile static_timed 4 0.2 >shares
    assert_within "$(percent_in run.map read)" "$(awk '$1 == "load" { print $2 }' shares)" 2 read
}

@test "a Go program gets its hot function and line" {
    GOCACHE=$SCRATCH/cache go build -o hot "$SOURCE_ROOT/tests/programs/hot.go"
    run -0 --separate-stderr profile ./hot 0.7
    assert_equal "$output $stderr" 'done MAP generated run.map'
    assert_equal "$(query run.map 'SELECT name FROM functions ORDER BY cpu_seconds DESC LIMIT 1')" main.crunch
    assert_hot_line run.map "$SOURCE_ROOT/tests/programs/hot.go"
}

@test "a program that bubblewrap mounts elsewhere gets its hot line, and one that only it has, its function" {
    local sandbox=(launch bwrap --unshare-all --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64
        --symlink usr/bin /bin --dev /dev --ro-bind "$FILE_SCRATCH/bin" /app --tmpfs /copy)
    profile "${sandbox[@]}" /app/timed 0.7 0.2
    assert_hot_line run.map "$SELF_TIMED"
    rm run.map
    profile "${sandbox[@]}" /bin/sh -c 'cp /app/timed /copy && /copy/timed 0.7 0.2'
    assert_equal "$(query run.map 'SELECT name FROM functions ORDER BY cpu_seconds DESC LIMIT 1')" heavy
}

@test "threads, OpenMP and the children of a script are followed" {
    compile uneven_team outside/uneven_team.c -fopenmp
    OMP_WAIT_POLICY=passive profile launch sh -c 'uneven_team; timed 0.5 0.1; true'
    assert_within "$(cpu_in run.map share)" 1.2 0.12
    assert_equal "$(query run.map "SELECT group_concat(program) FROM
        (SELECT program FROM processes WHERE sampled AND cpu_seconds > 0.02 ORDER BY 1)")" timed,uneven_team
    assert_equal "$(query run.map "SELECT total(seconds) > 0.4 FROM activity WHERE kind = 'openmp_wait'")" 1
    assert_equal "$(run_value run.map complete)" 1
}

@test "Python's lines are read, in each thread" {
    cat >script.py <<'SCRIPT'
import threading, time
def count(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for i in range(100000): i * i  # the hot line
def in_worker(): count(0.3)
def in_main(): count(0.6)
worker = threading.Thread(target=in_worker)
worker.start()
worker.join()
in_main()
SCRIPT
    profile launch /usr/bin/python3 script.py
    assert_within "$(cpu_in run.map in_main)" 0.6 0.12
    assert_within "$(cpu_in run.map in_worker)" 0.3 0.12
    assert_equal "$(query run.map 'SELECT line FROM lines ORDER BY cpu_seconds DESC LIMIT 1')" 5
}

@test "without perf events there is still CPU time, sleep and I/O, and map --check says why" {
    as_user launch --without-perf map --profile -o run.map static_timed 2 0.2 >shares
    assert_equal "$(query run.map 'SELECT cpu_seconds > 0.1 FROM processes')" 1
    perf-report run.map -o run.json
    assert_within "$(jq .data.overview.sleep.percent run.json)" "$(awk '$1 == "rest" { print $2 }' shares)" 3
    assert_equal "$(jq '.data.io.bytesRead > 1e8' run.json)" true
    assert_contains "$(notes_of run.map)" 'could not be sampled'
    run as_user launch --without-perf map --check
    assert_contains "$(grep Outside <<<"$output")" 'but no stacks'
}

@test "killing the sampler costs only samples" {
    run -7 profile launch sh -c 'until ls "$0"/*/*.spool >/dev/null 2>&1; do sleep 0.1; done
        kill -KILL "$(pgrep -f "map-watch $0/")"; timed 0.2 0.1; exit 7' "$SCRATCH"
    assert_contains "$output" 'rest '
    assert_equal "$(run_value run.map processes)" 1
    assert_silent find . -name '*map-profile*'
}
