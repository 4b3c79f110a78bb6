#!/usr/bin/env bats
# perf-report, against the profile's public tables.
load sample

# share LABEL FILE
share() {
    grep "^$1:" "$2" | grep -oE '[0-9.]+%' | sed -n '1s/%//p'
}

@test "reports go beside the profile, follow the umask and are announced" {
    mkdir 'a dir' && mv run.map 'a dir'
    umask 027
    run -0 perf-report 'a dir/run.map'
    assert_equal "$output" $'MAP generated a dir/run.txt\nMAP generated a dir/run.html'
    assert_equal "$(ls -A 'a dir')" $'run.html\nrun.map\nrun.txt'
    assert_equal "$(stat -c %a 'a dir/run.txt')" 640
}

@test "-o names a file, a base name, a directory or stdout" {
    mkdir out
    perf-report -o one.CSV run.map
    perf-report -o base run.map
    perf-report -o out --report=JSON run.map
    assert_equal "$(find . -type f | LC_ALL=C sort | xargs)" \
        './base.html ./base.txt ./one.CSV ./out/run.json ./run.map'
    perf-report -o - run.map | cmp - base.txt
}

@test "every format gives the shares of the activity table" {
    perf-report --report=txt,html,csv,json,summary run.map 2>summary.log
    while read -r label key kinds; do
        percent=$(share "$label" run.txt)
        assert_within "$percent" "$(percent_of "SELECT total(seconds) FROM activity WHERE $kinds")" 0.1
        assert_equal "$(share "$label" summary.log)" "$percent"
        assert_within "$(jq ".data.overview.$key.percent" run.json)" "$percent" 0
        grep -F ",overview.$key.percent,\"$label\",$percent,%," run.csv
        grep -F "$label:</th><td class=\"number\">$percent%" run.html
    done <<'END'
Compute cpu kind IN ('compute', 'openmp', 'openmp_wait', 'accelerator')
MPI mpi kind LIKE 'mpi%'
I/O io kind LIKE 'io%'
Sleeping sleep kind = 'sleep'
END
    assert_equal "$(jq '[.data.overview[] | .percent? * 10 | round] | add' run.json)" 1000
}

@test "the JSON report has every public key" {
    perf-report -o run.json run.map
    jq -e '.data | [.overview[("cpu", "mpi", "io")].percent, .mpi.collectivePercent,
        .mpi.p2pPercent, .io.readPercent, .io.writePercent] | all(type == "number")' run.json
    jq -e '.data | .memory.mean > 1e6 and .memory.mean < .applicationDetails.hostMemory.plain.value
        and (.advice | length > 0 and
            all([.rule, .seconds, .text] | map(type) == ["string", "number", "string"]))' run.json
    for pair in processes.plain=processes nodes.plain=nodes time.plain=seconds ompNumThreads=threads; do
        assert_within "$(jq ".data.applicationDetails.${pair%=*}" run.json)" \
            "$(run_value run.map "${pair#*=}")" 0.001 "$pair"
    done
    assert_within "$(jq .data.mpi.collectivePercent run.json)" "$(query run.map "
        SELECT 100 * total(seconds * (kind = 'mpi_collective')) / total(seconds)
        FROM activity WHERE kind LIKE 'mpi%'")" 0.1
    assert_equal "$(jq -r '.data.functions[0].name' run.json)" "$(top_function)"
}

@test "the page is well formed, and refers to nothing outside itself" {
    perf-report -o run.html run.map
    run -1 grep -iE '<script|src=|href=|@import|url\([^#]' run.html
    (($(stat -c %s run.html) < 100000))
    sed -E 's/<meta[^>]*>//; s/&plusmn;//g' run.html |
        python3 -c 'import sys, xml.dom.minidom as x; x.parse(sys.stdin)'
}

@test "a locale with a decimal comma changes nothing" {
    localedef -i de_DE -f ISO-8859-1 "$PWD/comma"
    assert_equal "$(LOCPATH=$PWD LC_ALL=comma locale decimal_point)" ,
    for command in 'perf-report -o - --report='{txt,html,csv,json} 'map --show=lines --from=0.1'; do
        # shellcheck disable=SC2086
        cmp <(LC_ALL=C $command run.map) <(LOCPATH=$PWD LC_ALL=comma $command run.map)
    done
}
