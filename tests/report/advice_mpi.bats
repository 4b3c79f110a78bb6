#!/usr/bin/env bats
# Each MPI rule ranks first where its fault is planted, and is silent once that is repaired.
load report

@test "load imbalance" {
    build mpicc.openmpi imbalance.c
    report -N2 ./imbalance planted
    assert_first load_imbalance
    report -N2 ./imbalance repaired
    assert_silent load_imbalance
}
