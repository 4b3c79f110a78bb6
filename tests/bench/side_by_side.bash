# shellcheck shell=bash
# Runs a plain and a profiled copy of a program at once on one CPU, and compares their CPU times.
# They take turns every few milliseconds, so they see the same machine, and its noise cancels.

WAYS=(plain ours gperftools perf)
SAMPLES_A_SECOND=250

# cpu_seconds WAY APPLICATION CPU. Only the program's own processes count, so perf's writer is free.
cpu_seconds() (
    local around=() inside=() directory
    directory=$(mktemp -d "$PWD/side.XXXXXX") && cd "$directory" || exit
    command_for "$2" 1
    case $1 in
    ours) inside=(MAP_SPOOL_DIRECTORY=. "LD_PRELOAD=$SAMPLER") ;;
    gperftools)
        inside=(CPUPROFILE=profile "CPUPROFILE_FREQUENCY=$SAMPLES_A_SECOND"
            LD_PRELOAD=libprofiler.so.0)
        ;;
    perf) around=(perf record -q -N -B --call-graph dwarf -F "$SAMPLES_A_SECOND" --) ;;
    esac
    export TIMEFORMAT='%3U %3S' OMPI_MCA_ess_singleton_isolated=1 OPENBLAS_NUM_THREADS=1
    taskset --cpu-list "$3" "${around[@]}" bash -c '{ time env "$@" &>log; } 2>seconds' - \
        "${inside[@]}" "${COMMAND[@]}" </dev/null || { tail log >&2 && exit 1; }
    awk '{ print $1 + $2 }' seconds
    rm -r "$directory"
)

# Prints the plain time, then the other.
time_side_by_side() {
    local plain=plain.$3
    cpu_seconds plain "$2" "$3" >"$plain" &
    cpu_seconds "$@" >"other.$3" && wait $! && echo "$(<"$plain") $(<"other.$3")"
}

# compare_side_by_side APPLICATION ROUNDS: a pair on each of two CPUs, ROUNDS times over.
compare_side_by_side() {
    local way round
    for way in "${WAYS[@]}"; do
        for ((round = 0; round < $2; round++)); do
            time_side_by_side "$way" "$1" 0 &
            time_side_by_side "$way" "$1" 1
            wait
        done | summarize "$1, ${way/plain/plain (the control)}" $((2 * $2)) "$AS_SLOWDOWN" '%+.2f%%'
    done
}
