#!/usr/bin/env bats
# Profiles of either architecture, on the other and against each other.

load arm

setup_file() {
    common_setup_file
    "$ARM_TESTS/profile-both"
}

@test "aarch64: a profile of either architecture reads the same on both" {
    for profile in "$FILE_SCRATCH"/{x86,arm}.map "$SOURCE_ROOT/tests/samples/v1.map"; do
        for view in functions lines stacks libraries ranks; do
            map --show=$view "$profile" >here
            diff here <(arm map --show=$view "$profile")
        done
        rm -f ./*.txt ./*.folded
        perf-report -o here.txt "$profile"
        arm perf-report -o there.txt "$profile"
        diff here.txt there.txt
        map --export=here.folded "$profile"
        arm map --export=there.folded "$profile"
        diff here.folded there.folded
    done
}

@test "aarch64: --diff matches its functions with those of an x86-64 profile" {
    run -0 map --baseline="$FILE_SCRATCH/x86.map" --diff "$FILE_SCRATCH/arm.map"
    assert_contains "$output" "Architecture: x86_64 -> aarch64"
    # The row of a function that both ran has two times, and only the Arm run has shuffle_bits.
    for function in polynomial recurrence; do
        grep -qE " [0-9.]*[1-9][0-9.]* s +[0-9.]*[1-9][0-9.]* s .* $function +kernels$" <<<"$output"
    done
    grep -qE ' new +0\.0+ s .* shuffle_bits +kernels$' <<<"$output"
}
