# shellcheck shell=bash

# compare_pairs COUNT EXPRESSION FORMAT MEASURE FLAG
#
# MEASURE prints a time. It is run plain, with FLAG, and plain again, COUNT times over. EXPRESSION,
# in awk, compares a time `b` with the plain time `a`.
compare_pairs() {
    local count=$1 expression=$2 format=$3 measure=$4 flag=$5 times=() row
    while ((${#times[@]} < count)); do
        times+=("$($measure) $($measure "$flag") $($measure)")
    done
    for row in '3:plain / plain (the control)' '2:profiled / plain'; do
        printf '%s\n' "${times[@]}" |
            awk "NF != 3 { exit 1 } { a = \$1; b = \$${row%%:*}; print $expression, a }" | sort -g |
            awk -v label="${row#*:}" -v f="$format" -v count="$count" '
                { value[NR] = $1; plain += $2 }
                END {
                    if (NR != count) { print "  a run failed"; exit 1 }
                    printf "  %-34s " f " (" f " to " f "), of %.2f s\n", label,
                        (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2, value[1], value[NR],
                        plain / NR
                }'
    done
}
