#!/usr/bin/env bats
# What the profile of a Python program holds, and what its readers make of it.

load python

setup_file() {
    common_setup_file
    export OPENBLAS_NUM_THREADS=1 SCRIPT=$FILE_SCRATCH/solver.py
    cp "$PROGRAMS/uses_numpy.py" "$SCRIPT"
    profile --report=json /usr/bin/python3 solver.py 0.4
}

setup() {
    common_setup
    MAP=$FILE_SCRATCH/profile.map
}

line_of() {
    grep -n "# $1\$" "$SCRIPT" | cut -d: -f1
}

# line_seconds VIEW COLUMN MARK
line_seconds() {
    query "$MAP" "SELECT total($2) FROM $1 WHERE file = '$SCRIPT' AND line = $(line_of "$3")"
}

@test "a script's lines own NumPy's time, and tell the interpreter from native code" {
    for mark in native package loop; do
        assert_within "$(line_seconds lines self_seconds $mark)" 0.4 0.06 $mark
    done
    assert_within "$(line_seconds python_lines native_seconds native)" 0.4 0.08
    assert_within "$(line_seconds python_lines interpreter_seconds loop)" 0.4 0.06
    assert_within "$(line_seconds python_lines native_seconds loop)" 0 0
    assert_within "$(line_seconds python_lines interpreter_seconds package)" 0.3 0.15
    assert_equal "$(query "$MAP" 'SELECT path FROM map_files WHERE text IS NOT NULL')" "$SCRIPT"
    assert_silent query "$MAP" "SELECT text FROM map_notes WHERE text GLOB '*python*debug information*'"
}

@test "the report, the views and the exports name Python's functions and lines" {
    run -0 jq -r '.. | .lines? | arrays | .[].source' "$FILE_SCRATCH/profile.json"
    assert_contains "$output" 'np.linalg.inv(matrix)'
    run -0 map --show=lines "$MAP"
    assert_contains "$output" "solver.py:$(line_of package)"
    export_stacks --main-thread
    assert_stack '^<module>;solve;.*inv;.*dgesv' 0.3
    map --export=out.pb.gz "$MAP"
    zgrep -aq array2string out.pb.gz
    map --export=out.html "$MAP"
    map --export=out.json "$MAP"
    jq -e .info out.json
}

@test "a comparison names the line of a script that became slower" {
    local before=$MAP
    profile /usr/bin/python3 "$SCRIPT" 1.4
    map --baseline="$before" --diff --json "$MAP" >changes.json
    assert_equal "$(jq -r '.lines[0].place' changes.json)" "solver.py:$(line_of loop)"
}

@test "a script that is edited during its run gets a note" {
    printf '%s\n' 'import os, time' 'for i in range(3_000_000): pass' \
        'os.utime(__file__, (time.time() + 60,) * 2)' >edited.py
    profile /usr/bin/python3 edited.py
    assert_contains "$(query "$MAP" 'SELECT text FROM map_notes')" "edited.py changed after the run began"
}

@test "a thread of a forked child has its own frames" {
    profile /usr/bin/python3 "$PROGRAMS/forks.py"
    export_stacks --workers
    assert_within "$(stack_seconds 'run;only_in_child[; ]')" 0.4 0.1
    assert_within "$(stack_seconds 'run;only_in_parent[; ]')" 0.6 0.1
}

@test "a deep stack keeps its inner frames, and code that cannot be unwound keeps its Python callers" {
    build bare.so -shared -fPIC -fno-asynchronous-unwind-tables -fomit-frame-pointer "$PROGRAMS/native.c"
    profile /usr/bin/python3 "$PROGRAMS/odd_stacks.py" ./bare.so
    assert_stack '^\[truncated\];deep;deep;' 0.15
    assert_stack '^<module>;calls_assembly;\[unknown\];' 0.2
}

@test "a program that dies of SIGTERM outside a pool leaves the run incomplete" {
    local script
    for script in 'timeout 0.5 /usr/bin/python3 -c "while 1: pass"; exit 0' \
        '/usr/bin/python3 -c "while 1: pass" & sleep 0.5; kill $!; wait; exit 0'; do
        profile bash -c "$script"
        assert_equal "$(run_value "$MAP" complete)" 0
    done
}
