# shellcheck shell=bash

# Expressions, in awk, that compare a time `b` with the plain time `a`.
# shellcheck disable=SC2034 # for the scripts that source this
AS_SLOWDOWN='100 * (b / a - 1)' AS_RATIO='b / a'

# summarize LABEL COUNT EXPRESSION FORMAT: reads COUNT lines "a b", and prints the expression's
# median and range.
summarize() {
    awk "NF == 2 { a = \$1; b = \$2; print $3, a }" | sort -g |
        awk -v label="$1" -v count="$2" -v f="$4" '
            { value[NR] = $1; plain += $2 }
            END {
                if (NR != count) { print "  " label ": a run failed"; exit 1 }
                printf "  %-34s " f " (" f " to " f "), of %.2f s\n", label,
                    (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2, value[1], value[NR],
                    plain / NR
            }'
}

# compare_pairs LABEL COUNT EXPRESSION FORMAT MEASURE ARGUMENT
#
# MEASURE prints a time. It is run plain, with ARGUMENT, and plain again, COUNT times over.
compare_pairs() {
    local times=()
    while ((${#times[@]} < $2)); do
        times+=("$($5) $($5 "$6") $($5)")
    done
    printf '%s\n' "${times[@]}" | cut -d ' ' -f 1,2 | summarize "${@:1:4}"
    printf '%s\n' "${times[@]}" | cut -d ' ' -f 1,3 | summarize '  the control' "${@:2:3}"
}

# elapsed COMMAND...
elapsed() {
    local start=$EPOCHREALTIME
    "$@" &>elapsed.log </dev/null || return
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}
