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
