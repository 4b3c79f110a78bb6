#!/usr/bin/env bats
# The profile holds a copy of what the program printed.

load profile

# recorded PART [IS_STDERR]: PART is head or tail.
recorded() {
    query "$MAP" "SELECT writefile('part.zst', $1) FROM map_outputs
                  WHERE rank = 0 AND is_stderr = ${2:-0}" >/dev/null
    zstd -dc part.zst
}

@test "every way of writing is recorded as the user saw it, under each kind of buffering" {
    build gcc talks.c plain -fno-builtin
    build gcc talks.c fortified -D_FORTIFY_SOURCE=2
    for run in 'plain full' 'plain lines' 'plain unbuffered' 'fortified full' 'fortified lines'; do
        runs_well -n1 "./${run% *}" "${run#* }"
        cmp <(recorded head) plain-stdout
        assert_equal "$(recorded head 1)" "warning 1"
    done
}

@test "long output keeps its first and last 16 KiB, and counts the rest" {
    build gcc talks.c talks
    # Slurm 22.05 drops what it has yet to send when a task ends before slurmstepd has read srun's
    # end of input, with or without the plugin. So this input has no end.
    mkfifo endless
    runs_well -n1 ./talks much <>endless
    cmp <(recorded head) <(head -c 16384 plain-stdout)
    cmp <(recorded tail) <(tail -c 16384 plain-stdout)
    assert_equal "$(query "$MAP" 'SELECT bytes_left_out FROM map_outputs WHERE NOT is_stderr')" \
        "$(($(wc -c <plain-stdout) - 32768))"
}

@test "a write of unmapped memory to /dev/null succeeds, and is not recorded" {
    build gcc talks.c talks
    runs_well -n1 ./talks nowhere
    cmp <(recorded head) plain-stdout
}

@test "a printf that stores its count is not formatted again" {
    build gcc talks.c talks
    runs_well -n1 ./talks count
    cmp <(recorded head) <(sed '1s/.*/[...]/' plain-stdout)
}

@test "a vfork child that writes to /dev/null does not end its parent's recording" {
    build gcc talks.c talks
    runs_well -n1 ./talks vfork
    cmp <(recorded head) plain-stdout
}

@test "a killed program's output is kept" {
    build gcc talks.c talks
    profile -n1 ./talks killed
    cmp <(recorded head) <(./talks full)
}

@test "MAP_SAMPLER_OUTPUT=0 keeps the output out of the profile" {
    build gcc talks.c talks
    runs_well -n1 env MAP_SAMPLER_OUTPUT=0 ./talks full
    assert_equal "$(query "$MAP" 'SELECT count(*) FROM map_outputs')" 0
}
