#!/usr/bin/env bats
# The four formats of one real profile agree, figure for figure.
load report

@test "every figure is the same in txt, html, csv and json" {
    build mpicc.openmpi shared_file.c
    build mpicc.openmpi imbalance.c
    build gcc team.c -fopenmp
    for launch in "-N2 ./shared_file" "-N2 ./imbalance planted" "-c2 ./team uneven"; do
        # shellcheck disable=SC2086 # several words
        OMP_NUM_THREADS=2 report $launch
        perf-report --report=html,csv run.map
        python3 "$BATS_TEST_DIRNAME/same_figures.py" run
        (($(stat --format=%s run.html) < 100000))
    done
}

@test "the formats agree on a table with columns that only csv and json carry" {
    build gcc loops.c -O3
    report ./loops passes
    assert_within "$(figure 'memory.waits[0].ownPercent')" 75 25 "share of its own time"
    perf-report --report=html,csv run.map
    python3 "$BATS_TEST_DIRNAME/same_figures.py" run
}
