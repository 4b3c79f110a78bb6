#!/usr/bin/env bats
# One process, at and past the limits on stacks and threads.

load ../lib/common

setup_file() {
    common_setup_file
    gcc -D_GNU_SOURCE -O1 -g -fno-optimize-sibling-calls -Wall -Wextra -Werror -pthread \
        -I"$SOURCE_ROOT" "$SOURCE_ROOT/tests/scale/extremes.c" -o extremes
}

# profile ARGUMENT...: the program must end well, and every kind of output must be written.
profile() {
    assert_equal "$(as_user map --profile --no-mpi --report=txt,html,json -o out.map \
        "$FILE_SCRATCH/extremes" "$@")" "done"
    assert_equal "$(run_value out.map complete)" 1 complete
    map --show=stacks out.map >stacks
    map --export=out.folded out.map
    notes=$(query out.map 'SELECT text FROM map_notes')
}

# share_of FUNCTION: its total time, as a percentage of the innermost function's.
share_of() {
    query out.map "SELECT 100 * total(total_seconds) / (SELECT total_seconds FROM functions
        WHERE name = 'at_the_bottom') FROM functions WHERE name = '$1'"
}

most_frames() {
    awk '{ n = gsub(/descend/, ""); if (n > most) most = n } END { print most }' out.folded
}

@test "a stack of 500 frames is whole, and its recursion counts once" {
    profile deep 500
    assert_equal "$(most_frames)" 500
    assert_within "$(share_of descend)" 100 5
    grep -q '^main;descend;' out.folded
    [[ $notes != *truncated* ]]
}

@test "a stack of 1,000 frames keeps its innermost 512 and all its time, with a note" {
    profile deep 1000
    assert_within "$(most_frames)" 508 4
    assert_within "$(share_of descend)" 100 5
    assert_within "$(share_of '[truncated]')" 100 5
    assert_contains "$notes" "deeper than 512 frames"
    assert_contains "$(tr -s ' \n' ' ' <out.txt)" "deeper than 512 frames"
}

@test "256 threads are all sampled" {
    profile threads 256
    assert_equal "$(run_value out.map threads)" 256
    [[ $notes != *"too many threads"* ]]
    # They burn 3.06 s of CPU time between them; waiting for a CPU only adds to it.
    assert_equal "$(query out.map "SELECT worker_compute_ns > 0.9 * 255 * 12e6 FROM map_ranks")" 1
    assert_equal "$(query out.map "SELECT total(worker_compute_ns) > 0.5 * 255 * 12e6 FROM map_nodes n
        JOIN map_functions f ON f.id = n.function WHERE name = 'spin_on'")" 1
}

@test "past 2,048 threads the program runs on, with a note" {
    profile idle 2100
    assert_contains "$notes" "had too many threads, so some were not sampled"
}
