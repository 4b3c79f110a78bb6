#!/usr/bin/env bats
# map --profile at a site that has the plugin.
# shellcheck disable=SC2154
load launch

setup_file() {
    launch_setup_file
}

@test "with the plugin's flag too, there is one profile" {
    run -0 as_user map --profile -o one srun -N2 -n2 --map-profile work_openmpi
    assert_equal "$(grep -v '^rank' <<<"$output")" 'MAP generated one.map'
    assert_run one.map 2 2
    assert_map_count 1
    assert_clean
}

@test "in a profiled batch script, each launch has one profile" {
    script 'map --profile -o a srun work_openmpi' 'perf-report -o b mpirun.openmpi work_openmpi' \
        'map --profile -o c mpirun.mpich work_mpich' 'map --profile -o d --no-mpi work 0.6' \
        'srun work'
    batch -N2 -n2 --map-profile
    for name in a b c; do
        assert_run $name.map 2 2
    done
    assert_profile d.map 1 1 1
    assert_profile 'work_2p_*.map' 2 2 1
    assert_map_count 5
    assert_clean
}

@test "a step that a plain program starts keeps its own ranks" {
    script 'srun -N2 -n2 --map-profile --map-output=step work'
    as_user map --profile -o script ./job.sh
    assert_profile step.map 2 2 1
}

# Each run is held to its own clock, so that a busy machine does not count against it.
@test "the plugin, map --profile srun and map --profile mpirun agree" {
    mpicc.openmpi -O2 -g -I"$SOURCE_ROOT" -o shares "$BATS_TEST_DIRNAME/shares.c"
    as_user srun -N2 -n2 --map-profile --map-output=plugin ./shares >plugin.own
    as_user map --profile -o srun srun -N2 -n2 ./shares >srun.own
    in_job map --profile -o mpirun mpirun.openmpi -n 2 --map-by node ./shares >mpirun.own
    for way in plugin srun mpirun; do
        assert_profile $way.map 2 2 1
        assert_equal "$(query $way.map "SELECT calls, bytes_sent, bytes_received FROM mpi_calls
            WHERE name = 'MPI_Allreduce'")" '8|32|32'
        assert_equal "$(wc -l <$way.own)" 6
        while read -r rank kind percent; do
            assert_within "$(query $way.map "SELECT 100 * total(seconds * (kind = '$kind')) / total(seconds)
                FROM activity WHERE rank = $rank")" "$percent" 2 "$way, rank $rank, $kind"
        done <$way.own
    done
}

@test "--check takes an empty TMPDIR for none" {
    run -0 as_user TMPDIR= map --check
    assert_contains "$output" 'profiled a test program'
}

@test "--check finds the plugin loaded, and built for this Slurm" {
    run -0 as_user map --check
    assert_contains "$output" 'with the plugin loaded'
}

@test "--check does not blame the plugin for an srun that has no configuration" {
    printf '%s\n' '#!/bin/sh' "[ \$1 = --version ] && exec echo $(as_user srun --version)" \
        'echo no configuration source; exit 1' | install /dev/stdin srun
    run -0 as_user PATH="$PWD:$PATH" map --check
    assert_contains "$output" 'srun does not work here (no configuration source)'
}
