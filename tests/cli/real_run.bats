#!/usr/bin/env bats
# Reports on fresh runs of a program whose behaviour is known.
load ../lib/common

setup_file() {
    common_setup_file
    mpicc.openmpi -O2 -g -o standoff "$BATS_TEST_DIRNAME/standoff.c"
    start_cluster
}

@test "an imbalanced run is told so, and its hot line stays text" {
    as_user srun --mpi=pmix -N2 -n2 --map-profile "$FILE_SCRATCH/standoff" $'<b>\e[2J\xff'
    mv "$(only_file '*.map')" run.map
    perf-report --report=txt,html,json run.map

    assert_within "$(jq .data.mpi.loadBalancePercent run.json)" 62.5 5
    assert_equal "$(jq -r '.data.advice[0].rule' run.json)" load_imbalance
    assert_within "$(jq '.data.advice[0].seconds' run.json)" 0.6 0.1
    assert_contains "$(map --show=lines --rank=0 --limit=2 run.map)" '/* </script> "hot" */'
    assert_contains "$(map --show=functions --rank=1 --from=0.8 --limit=1 run.map)" MPI_Barrier
    grep -F '&lt;/script&gt; &quot;hot&quot;' run.html
    run -1 grep -aF -e '<b>' -e '</script>' run.html
    LC_ALL=C run -1 grep -a $'[\e\xff]' run.txt run.html run.json

    # The exported rates, times their windows' width, give back the bytes that were sent.
    map --export=timeline.json run.map
    assert_within "$(jq .data.mpi.bytesSent run.json)" 4000 0
    assert_within "$(jq .info.metrics.mpi_sent.sum timeline.json)" 4000 0
    assert_within "$(jq '.samples | (.metrics.mpi_sent.sums | add) * .window_start_offsets[1] / 1000' \
        timeline.json)" 4000 1
}

@test "a cancelled deadlock shows where each rank was" {
    as_user srun --mpi=pmix -N2 -n2 --map-profile "$FILE_SCRATCH/standoff" &
    wait_until test -e stuck
    sleep 1
    as_root scancel --partition=all
    wait $! || true
    wait_until cluster_is_idle

    perf-report -o run.json "$(only_file '*.map')"
    assert_equal "$(jq -c '.data | [.complete, (.incomplete.lastSeen | sort_by(.ranks)[] |
        .ranks, .stack[0])]' run.json)" '[false,"0","in MPI_Recv","1","in MPI_Barrier"]'
    line=$(grep -n 'MPI_Recv(&rank' "$BATS_TEST_DIRNAME/standoff.c" | cut -d: -f1)
    assert_contains "$(perf-report -o - --report=summary ./*.map)" "from main at standoff.c:$line"
}
