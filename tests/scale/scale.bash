# shellcheck shell=bash
# For the tests of large jobs and their benchmark. Needs MAP_PREFIX.

# record_lammps RANKS SECONDS DIRECTORY: leaves one real spool for each rank there.
record_lammps() {
    mkdir -p "$3"
    sed "s/^run.*/timer timeout $2 every 20\nrun 100000000/" \
        /usr/share/lammps/examples/melt/in.melt >"$3/in.melt"
    mpirun.openmpi --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1 -n "$1" \
        --mca btl self,vader -x MAP_SPOOL_DIRECTORY="$(realpath "$3")" \
        -x LD_PRELOAD="$MAP_PREFIX/lib/map-profile/libmap-sampler.so" \
        lmp -in "$3/in.melt" -log none </dev/null >"$3/output"
}

# totals_in FILE.map: the lines that `multiply` prints, sorted.
totals_in() {
    local activity kind sql=''
    for activity in $(sqlite3 -readonly "$1" 'SELECT DISTINCT kind FROM activity'); do
        for kind in "$activity" "worker_$activity"; do
            sql+="SELECT 'ranks.$kind', sum(${kind}_ns) FROM map_ranks;
                  SELECT 'nodes.$kind', sum(${kind}_ns) FROM map_nodes;"
        done
    done
    sqlite3 -readonly -batch -init /dev/null "$1" "$sql
        SELECT 'calls.' || name, calls FROM map_calls;
        SELECT 'sent.' || name, bytes_sent FROM map_calls;
        SELECT 'received.' || name, bytes_received FROM map_calls;
        SELECT 'ns.' || name, ns FROM map_calls;
        SELECT 'cpu_time', sum(metric_cpu_time) FROM map_ranks;
        SELECT 'written', sum(bytes_written) FROM io_files;
        SELECT 'functions', sum(self_ns) FROM map_functions;
        SELECT 'ranks', count(*) FROM map_ranks;
        SELECT 'signature', sum(window_ns % 1000003 * (rank + 1)) FROM map_ranks" |
        grep -v '|0\?$' | sort
}

# assert_exact_totals FILE.map TOTALS
assert_exact_totals() {
    grep -q '^ranks|' "$2" && diff <(sort "$2") <(totals_in "$1")
}
