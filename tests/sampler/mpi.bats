#!/usr/bin/env bats
# One installation, with Open MPI under PMIx and MPICH under PMI-2.
# shellcheck disable=SC2153 # profile.bash sets MAP and STATUS

load profile

declare -gA PMI=([openmpi]=pmix [mpich]=pmi2)

# Debian leaves out the one-sided component that works over TCP.
export OMPI_MCA_osc=pt2pt

counts_are_exact() {
    # MPICH's mpi.h declares as arrays the arguments that get its constants and our junk.
    build "mpicc.$1" mpi_counts.c mpi_counts -Wno-stringop-overflow -Wno-stringop-overread
    profile -N2 -n3 --mpi="${PMI[$1]}" ./mpi_counts
    assert_equal "$STATUS" 0
    awk '{ calls[$1] += $2; sent[$1] += $3; received[$1] += $4 }
         END { for (name in calls) print name, calls[name], sent[name], received[name] }' stdout |
        LC_ALL=C sort >expected
    assert_at_least "$(wc -l <expected)" 55
    diff expected <(mpi_calls)
}

fortran_counts_once() {
    for binding in HEADER MODULE F08; do
        "mpif90.$1" -O2 -g -w -fallow-argument-mismatch "-D$binding" "$PROGRAMS/mpi_bindings.F90" \
            -o bindings
        runs_well -N2 -n2 --mpi="${PMI[$1]}" ./bindings
        assert_equal "$(cat stdout)" "48 0 0 0 1 1 1 48 42"
        diff - <(mpi_calls) <<-END
		MPI_Allgather 2 24 48
		MPI_Allreduce 10 160 160
		MPI_Barrier 2 0 0
		MPI_Bcast 2 4 4
		MPI_File_close 2 0 0
		MPI_File_open 2 0 0
		MPI_Irecv 4 0 48
		MPI_Isend 4 48 0
		MPI_Recv 2 0 16
		MPI_Send 2 16 0
		MPI_Waitall 2 0 0
		MPI_Waitany 4 0 0
		END
    done
}

threads_count_exactly() {
    build "mpicc.$1" mpi_threads.c mpi_threads -Wno-stringop-overflow
    runs_well -N2 -n2 --mpi="${PMI[$1]}" ./mpi_threads
    assert_equal "$(mpi_calls)" $'MPI_Irecv 4000 0 48000\nMPI_Send 4000 48000 0\nMPI_Wait 4000 0 0'
    assert_sampled run_mpi 0.4
}

survives_freed_handles() {
    build "mpicc.$1" mpi_freed.c mpi_freed
    MALLOC_PERTURB_=165 runs_well -N2 -n2 --mpi="${PMI[$1]}" ./mpi_freed
    assert_equal "$(mpi_calls | grep -E 'Ssend|Type_free')" 'MPI_Ssend 2 20 0'
    assert_contains "$(query "$MAP" "SELECT text FROM map_notes")" "freed a datatype or communicator in use"
    # The two with a communicator of their own, and the empty ones that order the threads.
    assert_equal "$(query "$MAP" "SELECT messages, bytes FROM mpi_traffic WHERE source = 0")" '4|20'

    rm "$MAP"
    MALLOC_PERTURB_=165 runs_well -N2 -n2 --mpi="${PMI[$1]}" ./mpi_freed unknown
    assert_equal "$(mpi_calls | grep Ssend)" 'MPI_Ssend 1 4 0'
    assert_equal "$(query "$MAP" "SELECT messages, bytes FROM mpi_traffic WHERE source = 0")" '1|0'
    assert_contains "$(query "$MAP" "SELECT text FROM map_notes")" "freed a datatype or communicator in use"
}

hot_calls_count_exactly() {
    build "mpicc.$1" mpi_hot.c mpi_hot -Wno-stringop-overflow
    profile -n1 --mpi="${PMI[$1]}" ./mpi_hot
    assert_equal "$STATUS" 0
    diff stdout <(mpi_calls)
    assert_equal "$(query "$MAP" "SELECT group_concat(least_bytes || 'x' || calls, ' ') FROM sizes
                                  WHERE kind = 'mpi_p2p'")" "0x100000 4x400001 8x200000 16x400000"
    assert_stack 'main;exchange;MPI_(Send|Isend|Recv) '
}

@test "Open MPI: calls too frequent to be timed are counted exactly" {
    hot_calls_count_exactly openmpi
}

@test "MPICH: calls too frequent to be timed are counted exactly" {
    hot_calls_count_exactly mpich
}

@test "Open MPI: calls and bytes are exact, and ignored arguments are never touched" {
    counts_are_exact openmpi
}

@test "MPICH: calls and bytes are exact, and ignored arguments are never touched" {
    counts_are_exact mpich
}

@test "Open MPI: each Fortran binding counts once, with MPI_IN_PLACE and MPI_BOTTOM" {
    fortran_counts_once openmpi
}

@test "MPICH: each Fortran binding counts once, with MPI_IN_PLACE and MPI_BOTTOM" {
    fortran_counts_once mpich
}

@test "Open MPI: counts are exact under MPI_THREAD_MULTIPLE" {
    threads_count_exactly openmpi
}

@test "MPICH: counts are exact under MPI_THREAD_MULTIPLE" {
    threads_count_exactly mpich
}

@test "Open MPI: a thread may free the datatype and the communicator of another's call" {
    survives_freed_handles openmpi
}

@test "MPICH: a thread may free the datatype and the communicator of another's call" {
    survives_freed_handles mpich
}

@test "MPI loaded late and privately, by mpi4py, is seen" {
    runs_well -N2 -n2 /usr/bin/python3 -c '
from array import array
from mpi4py import MPI
numbers = array("d", [1] * 10)
for _ in range(7):
    MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, numbers)
print(numbers[0])'
    assert_contains "$(mpi_calls)" "MPI_Allreduce 14 1120 1120"
    assert_contains "$MAP" python3
}

@test "an unknown MPI gets time and calls, without bytes" {
    build gcc unknown_mpi.c libown.so -DLIBRARY -shared -fPIC
    build gcc unknown_mpi.c unknown_mpi -L. -lown -Wl,-rpath,"$PWD"
    runs_well ./unknown_mpi
    assert_equal "$(query "$MAP" "SELECT name, calls, total(bytes_sent) FROM mpi_calls")" \
        "MPI_Allreduce|3|0.0"
    assert_sampled MPI_Allreduce 0.3
}

@test "a library with MPI 5's standard ABI gets its bytes counted" {
    build gcc standard_abi.c libmpi_abi.so -DLIBRARY -shared -fPIC
    build gcc standard_abi.c standard_abi -L. -lmpi_abi -Wl,-rpath,"$PWD"
    runs_well ./standard_abi
    assert_equal "$(run_value "$MAP" mpi_library)" "MPI standard ABI"
    diff - <(mpi_calls) <<-END
	MPI_Allgather 1 20 20
	MPI_Irecv 3 0 24
	MPI_Recv 50000 0 600000
	MPI_Send 100000 600000 0
	MPI_Waitall 1 0 0
	END
    assert_equal "$(query "$MAP" "SELECT source, destination, messages, bytes FROM mpi_traffic")" \
        "0|0|50000|600000"
}

@test "a serial stub keeps its own calls and the whole window, also beside a real MPI" {
    build gcc stub_mpi.c libstub.so -DSTUB -shared -fPIC
    stub=(-L. -lstub "-Wl,-rpath,$PWD")
    build mpicc.openmpi stub_mpi.c both -Wl,--no-as-needed "${stub[@]}"
    runs_well ./both
    assert_sampled work 0.4

    build gcc stub_mpi.c serial.so -DMODULE -shared -fPIC "${stub[@]}"
    build mpicc.openmpi stub_mpi.c parallel.so -DMODULE -shared -fPIC
    build gcc stub_mpi.c loader -DLOADER
    runs_well ./loader ./serial.so ./parallel.so ./serial.so
    assert_equal "$(cat stdout)" $'stub\nstub'
}

@test "a program that tests for MPI 4's functions works on an MPI with and without them" {
    for family in openmpi mpich; do
        build "mpicc.$family" mpi_features.c mpi_features
        runs_well --mpi="${PMI[$family]}" ./mpi_features
        assert_equal "$(mpi_calls)" $'MPI_Allreduce 1 8 8\nMPI_Alltoallv 1 8 8'
    done
}

@test "start-up under PMIx works, and gives each rank its number" {
    build mpicc.openmpi mpi_simple.c mpi_simple
    runs_well -N2 -n3 --mpi=pmix ./mpi_simple
    assert_equal "$(query "$MAP" "SELECT group_concat(DISTINCT rank) FROM activity")" 0,1,2
    assert_equal "$(run_value "$MAP" processes) $(run_value "$MAP" threads)" "3 1"
}

@test "a job in which only some ranks are profiled does not hang" {
    build mpicc.openmpi mpi_simple.c mpi_simple
    # shellcheck disable=SC2016
    unharmed -N2 -n3 sh -c '[ "$SLURM_PROCID" = 1 ] && unset LD_PRELOAD; exec ./mpi_simple'
    assert_equal "$STATUS $(mpi_calls)" "0 MPI_Allreduce 20 80 80"
    assert_equal "$(run_value "$MAP" complete)" 0
}

@test "a rank that leaves without MPI_Finalize does not hang the others" {
    build mpicc.openmpi mpi_simple.c mpi_simple
    profile -N2 -n2 --wait=2 ./mpi_simple leave
    assert_equal "$(cat stdout)" "2 ranks, sum 1"
    assert_equal "$(run_value "$MAP" complete) $(mpi_calls)" "0 MPI_Allreduce 20 80 80"
}

@test "MPI_Abort keeps everything up to then, marked incomplete" {
    build mpicc.openmpi mpi_simple.c mpi_simple
    profile -N2 -n2 ./mpi_simple abort
    ((STATUS != 0))
    assert_equal "$(run_value "$MAP" complete)" 0
    assert_sampled work 0.6
}
