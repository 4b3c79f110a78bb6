#!/usr/bin/env bats
# The MPI section against known answers.
load report

@test "the three efficiencies agree with the program's own clock" {
    build mpicc.openmpi turns.c
    report -N2 ./turns uneven
    for name in loadBalance communicationEfficiency parallelEfficiency; do
        assert_within "$(figure "mpi.${name}Percent")" "$(own_figure $name)" 2 $name
    done
}

@test "the histogram of message sizes is exact" {
    build mpicc.openmpi sizes.c
    report -N2 ./sizes
    diff - <(figure 'mpi.sizes[] | "\(.fromBytes) \(.p2p) \(.collective)"') <<END
0 21 4
64 17 4
1024 13 4
16384 9 4
262144 5 4
4194304 1 2
END
}
