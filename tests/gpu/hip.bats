#!/usr/bin/env bats
# The AMD back end, from its loading to the report, on doubles of HIP, roctracer and ROCm SMI.

load gpu

setup_file() {
    build_doubles hip
    with_doubles hip-6 smi
}

@test "counts, bytes, kernel time, host wait and lines are right through roctracer" {
    assert_hardware_checks_hold
}

@test "and through HIP 5.2's own callbacks" {
    with_doubles hip-5.2 smi
    assert_hardware_checks_hold
}

@test "the meters are those of the device in use, under HIP_VISIBLE_DEVICES" {
    DOUBLE=no-average HIP_VISIBLE_DEVICES=3,1 profile "$DOUBLES/work" known 1
    assert_device 1
}

@test "HIP is seen when it is loaded late and privately" {
    g++ -shared -o work.so "$DOUBLES/work.o" "$DOUBLES/hip-6/libamdhip64.so.5" \
        -Wl,--defsym=__hip_fatbin=main
    profile python3 -c 'import ctypes
arguments = (ctypes.c_char_p * 4)(b"work", b"launches", b"123", b"1000")
ctypes.CDLL("./work.so").main(4, arguments)'
    assert_equal "$(kernels)" "warm_up(long long)|123"
}

@test "a roctracer that is held or missing costs the kernels, and nothing else" {
    DOUBLE=taken profile "$DOUBLES/work" launches 1 1000
    assert_reason launches "another tool holds roctracer"
    ROCP_TOOL_LIBRARIES=librocprofiler-sdk-tool.so profile "$DOUBLES/work" launches 1 1000
    assert_reason launches "another tool is tracing HIP"

    cp "$DOUBLES/hip-6/libamdhip64.so.5" .
    LD_LIBRARY_PATH=$PWD profile "$DOUBLES/work" launches 1 1000
    assert_reason launches "libroctracer64 is not in $PWD"
    grep '^seconds ' stdout
}

@test "a ROCm SMI that lacks a function costs the meters, and nothing else" {
    : | gcc -shared -x c - -o librocm_smi64.so
    LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH profile "$DOUBLES/work" launches 5 100000000
    assert_reason watts "lacks rsmi_init"
    assert_equal "$(kernels)" "warm_up(long long)|5"
}

@test "ROCm SMI is not called once exit has begun to take it apart" {
    DOUBLE=slow-end profile "$DOUBLES/work" launches 5 100000000
    DOUBLE=slow-start,slow-end profile "$DOUBLES/work" launches 3 100000000
    assert_equal "$(kernels)" "warm_up(long long)|3"
}

@test "no second SMI library is loaded beside the program's own" {
    work=("$DOUBLES/work" launches 5 200000000)
    for name in librocm_smi64.so.99 libamd_smi.so; do
        gcc -D_GNU_SOURCE -shared -fPIC -I"$SOURCE_ROOT" "$GPU_TESTS/doubles/rocm_smi.c" -o $name
    done
    assert_equal "$(LD_PRELOAD=$PWD/librocm_smi64.so.99 loaded _smi "${work[@]}")" \
        librocm_smi64.so.99
    assert_within "$(figure peakMemory)" $((1 << 30)) 2e6

    assert_equal "$(LD_PRELOAD=$PWD/libamd_smi.so loaded _smi "${work[@]}")" libamd_smi.so
    assert_reason watts "the program has AMD SMI"
}
