#!/usr/bin/env bats
# Kernels that are purely of one kind read as at least 85% of it, as real compilers build them.
load report

MEMORY_KERNELS=(triad chase gather gather_sum)
FLOAT_KERNELS=(polynomial divide recurrence dot integrate)

setup() {
    common_setup
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 is decoded"
}

needs_avx2() {
    grep -w avx2 /proc/cpuinfo | grep -w fma >/dev/null || skip "needs AVX2 and FMA"
}

# assert_kind KIND FUNCTION...
assert_kind() {
    local function
    for function in "${@:2}"; do
        assert_within "$(query run.map "SELECT 100 * total(seconds * (kind = '$1')) / total(seconds)
            FROM instructions WHERE function = '$function'")" 100 15 "$1 in $function" || return
    done
}

@test "scalar builds" {
    build gcc kernels.c -fno-tree-vectorize
    report ./kernels 0.25 "${MEMORY_KERNELS[@]}" "${FLOAT_KERNELS[@]}" hash_words shuffle_bits \
        kernel_calls
    assert_kind memory "${MEMORY_KERNELS[@]}"
    assert_kind scalar_float "${FLOAT_KERNELS[@]}"
    assert_kind scalar_integer hash_words shuffle_bits
    assert_kind system_call syscall
}

@test "AVX2 builds, by GCC and Clang" {
    needs_avx2
    for compiler in gcc clang; do
        build "$compiler" kernels.c -O3 -mavx2 -mfma
        report ./kernels 0.25 triad gather polynomial divide hash_words dot
        assert_kind memory triad gather
        assert_kind vector_float_256 polynomial divide
        assert_kind vector_integer_256 hash_words
        assert_kind scalar_float dot
    done
}

@test "a stripped program has its kinds in the report, and their width" {
    build gcc kernels.c -O3 -s
    report ./kernels 0.5 polynomial
    assert_within "$(figure cpu.vectorPercent)" 100 15
    assert_within "$(figure cpu.vector128Percent)" 100 5
    assert_within "$(figure cpu.floatPercent)" 100 15
}

@test "the export shows when each kind ran" {
    build gcc kernels.c -O3
    report ./kernels 0.5 recurrence polynomial
    map --export=timeline.json run.map
    # shellcheck disable=SC2016
    local ends='.samples.metrics[$name].means | (.[2:10], .[-10:-2]) | add / length | . / 100 | round'
    assert_equal "$(jq --arg name instr_scalar_fp "$ends" timeline.json | xargs)" "1 0"
    assert_equal "$(jq --arg name instr_vector_fp "$ends" timeline.json | xargs)" "0 1"
}

@test "counters give figures or a reason, and accelerators a reason" {
    build gcc kernels.c
    report ./kernels 0.4 recurrence
    jq -e '.data.cpu.instructionsPerCycle > 0 or
        (.notMeasured.cpu.instructionsPerCycle | contains("hardware counters"))' run.json
    jq -e '.notMeasured.accelerators.utilizationPercent | contains("GPU")' run.json

    report --export=ALL,MAP_SAMPLER_COUNTERS=0 ./kernels 0.4 recurrence
    assert_contains "$(grep '^Cache misses:' run.txt)" "switched off"
}
