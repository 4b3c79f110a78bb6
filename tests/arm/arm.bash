# shellcheck shell=bash
# For the aarch64 tests: the cross build, and building, running and profiling under qemu-user.

load ../lib/common

: "${MAP_BUILD:?set it to a build directory, or use tests/run}"
ARM_TESTS=$SOURCE_ROOT/tests/arm
ARM_BUILD=$MAP_BUILD/arm64
export QEMU_LD_PREFIX=$ARM_BUILD/sysroot
export QEMU_CPU=max,pauth-impdef=on # the architected signatures are slow to emulate

setup_file() {
    common_setup_file
    "$ARM_TESTS/build" "$ARM_BUILD" tests/merge/merge_spools tests/unit/sampler/test_unwind
}

# cross SOURCE OUTPUT [FLAG]...: SOURCE is relative to tests/.
cross() {
    "${CROSS_CC[@]:-aarch64-linux-gnu-gcc}" -D_GNU_SOURCE -O2 -g -fno-optimize-sibling-calls \
        -Wall -Wextra -Werror -pthread "$SOURCE_ROOT/tests/$1" -o "$2" "${@:3}"
}

# profile [LAUNCHER... --] PROGRAM [ARGUMENT]...: makes arm.map, and leaves the output in `stdout`.
profile() {
    rm -f arm.map
    timeout 300 "$ARM_TESTS/profile" "$ARM_BUILD" arm.map "$@" >stdout 3>&-
    assert_equal "$(run_value arm.map architecture)" aarch64
}

# arm COMMAND [ARGUMENT]...: one of the installed aarch64 commands.
arm() {
    qemu-aarch64 "$ARM_BUILD/prefix/bin/$1" "${@:2}"
}

ask() {
    query arm.map "$1"
}
