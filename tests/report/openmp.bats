#!/usr/bin/env bats
# OpenMP shares against a program's own clock, under both runtimes and both ways to wait.
load report

# assert_shares COMPILER WAIT_POLICY
assert_shares() {
    needs_two_cores
    build "$1" team.c -fopenmp
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=$2 report -c2 ./team mixed
    assert_within "$(figure cpu.openmpPercent)" "$(own_figure openmp)" 3 "OpenMP regions"
    assert_within "$(figure openmp.computationPercent)" "$(own_figure computation)" 3 Computation
    assert_equal "$(figure 'openmp.regions[0] | "\(.function) \(.place) \(.threads)"')" \
        "relax team.c:$(line_of relax) 2"
}

@test "libgomp, spinning" {
    assert_shares gcc active
}

@test "libgomp, sleeping" {
    assert_shares gcc passive
}

@test "libomp, spinning" {
    assert_shares clang active
}

@test "libomp, sleeping" {
    assert_shares clang passive
}
