#!/usr/bin/env bats
# The report on Python programs under srun: its figures, and advice that fits an interpreter.
load ../report/report

# python_report SCRIPT ARGUMENT SRUN_ARGUMENT...
python_report() {
    # shellcheck disable=SC2034 # for line_of and assert_first
    SOURCE=$PWD/$1
    cp "$SOURCE_ROOT/tests/python/programs/$1" .
    report "${@:3}" /usr/bin/python3 "$1" "$2"
}

assert_no_compiler_advice() {
    assert_no_advice no_debug_info unoptimised_build scalar_loops memory_bound
    run -1 grep -E 'with -g|-O[23]' run.txt
}

@test "an MPI script's slow line comes first, and its MPI time is on the lines that call MPI" {
    needs_two_cores
    python_report solver.py planted -N2 -n2
    assert_first python_loop residual
    assert_equal "$(figure 'lines[0].place')" "solver.py:$(line_of residual)"
    assert_equal "$(figure applicationDetails.program)" solver.py
    assert_no_compiler_advice

    local on_lines
    on_lines=$(query run.map "SELECT total(self_seconds) FROM lines
        WHERE file LIKE '%/solver.py' AND line IN ($(line_of halo), $(line_of allreduce))")
    # Those lines also own mpi4py's own work, such as pickling.
    assert_within "$(query run.map "SELECT $on_lines - total(seconds) FROM mpi_calls")" 0.04 0.045
    assert_equal "$(query run.map "SELECT calls FROM mpi_calls WHERE name = 'MPI_Sendrecv'")" 40

    python_report solver.py repaired -N2 -n2
    assert_no_advice python_loop
    assert_no_compiler_advice
    assert_within "$(figure python.nativePercent)" 100 15
}

@test "threads that take turns at the GIL" {
    needs_two_cores
    python_report faults.py threads -c2
    assert_first gil_contention count
    assert_within "$(figure python.gilWaitPercent)" 50 10
    assert_within "$(figure python.interpreterPercent)" 100 5

    python_report faults.py processes -c2
    assert_no_advice gil_contention
    assert_first python_loop count
}

@test "the workers of multiprocessing, however they start, and of joblib" {
    python_report faults.py pools -c2
    local pool
    for pool in fork spawn forkserver joblib; do
        assert_within "$(query run.map "SELECT total(cpu_total_seconds) FROM functions
            WHERE name = 'in_$pool' AND library = 'python'")" 0.5 0.06 "$pool"
    done
    assert_equal "$(figure 'lines[0].place')" "faults.py:$(line_of count)"
    assert_equal "$(figure complete)" true
}

@test "short workers that are spawned, and killed when their pool ends, keep nearly all their time" {
    python_report faults.py killed
    assert_within "$(query run.map "SELECT total(cpu_total_seconds) FROM functions
        WHERE name = 'in_spawn' AND library = 'python'")" 2 0.12
    assert_equal "$(figure complete)" true
}

@test "time in imports" {
    python_report faults.py imports
    assert_first python_imports load
    assert_no_advice python_loop
    assert_within "$(figure python.importPercent)" 100 15
}

@test "BLAS threads that oversubscribe the ranks" {
    needs_two_cores
    # Debian's OpenBLAS would become the BLAS of every other test, so this one comes from conda-forge.
    local prefix
    prefix=$("$SOURCE_ROOT/tests/python/conda" libopenblas 3>&-) || {
        (($? == 77)) || return 1
        skip "OpenBLAS needs micromamba, which is not on PATH"
    }
    cp --dereference "$prefix"/lib/lib{openblas.so.0,gfortran.so.5,quadmath.so.0,gcc_s.so.1} .
    ln -s libopenblas.so.0 libblas.so.3
    LD_LIBRARY_PATH=$PWD OPENBLAS_NUM_THREADS=2 python_report faults.py blas \
        -N1 -n2 --cpu-bind=none taskset -c "$(first_cpu),$(($(first_cpu) + 1))"
    assert_first oversubscribed_cores
    assert_contains "$(figure 'advice[0].text')" OPENBLAS_NUM_THREADS
}

@test "no advice on how another language's interpreter or compiler was built" {
    printf '#include <regex>\n' >slow.cpp
    report g++ -c slow.cpp
    assert_equal "$(figure 'programs[0].name')" cc1plus
    assert_no_compiler_advice

    # shellcheck disable=SC2016
    report perl -e 'for ($end = times + 0.6; times < $end;) { $sum += $_ * 0.5 for 1 .. 10000 }'
    assert_equal "$(figure overview.verdict)" Compute-bound
    assert_no_compiler_advice
}
