#!/usr/bin/env bats
# Things that programs do, and that have broken jobs under other profilers.
# shellcheck disable=SC2153 # profile.bash sets MAP and STATUS

load profile

build_plugins() {
    mkdir plugins
    for name in first second third; do
        build gcc plugin.c "plugins/lib$name.so" -shared -fPIC "-DNAME=${name}_work"
    done
    build g++ dlopen_storm.cpp storm -Wl,--enable-new-dtags,-rpath,"$PWD/plugins"
}

@test "dlopen finds plugins through RUNPATH, and unloaded libraries keep their names" {
    build_plugins
    runs_well --map-interval=1 ./storm
    assert_sampled first_work 0.75
    assert_sampled second_work 0.2
}

@test "dlopen and dlclose in a loop, beside malloc and exceptions" {
    build_plugins
    runs_well --map-interval=1 ./storm threads
    assert_sampled first_work 0.6
    assert_equal "$(seconds_in third_work)" 0.0 "main-thread time in the other threads' library"
}

@test "an own allocator, and I/O and threads from a constructor that runs before ours" {
    build gcc early_library.c libearly.so -shared -fPIC -fno-builtin
    build gcc plain.c plain -Wl,--no-as-needed -L. -learly -Wl,-rpath,"$PWD"
    runs_well ./plain
    assert_sampled work 0.3
    assert_equal "$(run_value "$MAP" threads)" 2
}

@test "missing and wrong unwind tables, generated code and own stacks give short stacks" {
    build gcc odd_stacks.c odd_stacks
    runs_well ./odd_stacks
    for name in without_tables far_off_tables junk_frame_pointer on_own_stack descend; do
        assert_stack "^\[truncated\];(.*;)?${name}[; ]"
    done
    assert_sampled '[truncated]' 0.6
    assert_stack '^main;realigned;in_leaf'
    assert_stack '^main;raises;.*;in_handler'
}

@test "a kernel that refuses process_vm_readv still gives whole stacks" {
    build gcc no_copying.c no_copying
    build gcc stacks.c stacks
    build gcc stacks.c plugin.so -DPLUGIN -shared -fPIC
    runs_well ./no_copying ./stacks "$PWD/plugin.so"
    assert_stack '^main;in_plugin;repeat[^;]*;leaf[^;]* ' 0.05
    assert_stack '^main;raise;.*on_signal;repeat[^;]*;leaf[^;]* ' 0.05

    build gcc blocks.c blocks
    runs_well ./no_copying ./blocks
    assert_stack '^main;outer;inner;' 0.75
}

@test "a program that closes every descriptor keeps its own files to itself" {
    build gcc closes_descriptors.c closes_descriptors
    runs_well ./closes_descriptors
    assert_sampled work 0.4
}

@test "cancellation, backtrace and a jump out of a wrapped call work as before" {
    build g++ unwinds_itself.cpp unwinds_itself
    runs_well ./unwinds_itself
    assert_contains "$(cat stdout)" "50 destroyed"
    assert_sampled 'after_jump%' 0.3
}

@test "work after a jump out of a read, and printing into memory, are not I/O" {
    build gcc not_io.c not_io
    runs_well ./not_io
    assert_sampled work 0.5
    assert_at_least "$(query "$MAP" "SELECT seconds FROM activity WHERE kind = 'compute'")" 0.45
}

@test "errno and the floating-point state are untouched" {
    build gcc errno_and_traps.c errno_and_traps -lm
    runs_well --map-interval=1 ./errno_and_traps
}

@test "waits are never cut short, and show as wall time with their stacks" {
    build gcc waits.c waits
    for shield in 0 1; do
        profile --map-interval=1 env "MAP_SAMPLER_SHIELD_WAITS=$shield" ./waits
        assert_equal "$STATUS $(cat stdout)" "0 done"
        assert_equal "$(grep -c '^in_' stderr)" 6
        while read -r name seconds; do
            assert_sampled "$name" "$seconds"
        done < <(grep '^in_' stderr)
    done
}

@test "fork, vfork, system, popen, posix_spawn and exec leave the parent's profile alone" {
    build gcc children.c children
    unharmed --map-interval=1 ./children
    assert_equal "$STATUS $(tail -n 1 stdout)" "0 replaced"
    assert_sampled in_parent 0.5
    assert_equal "$(seconds_in in_child) $(seconds_in fsync)" "0.0 0.0"
    perf-report -o report.txt "$MAP"
    run -1 grep fsync report.txt
}

@test "a start that fails does so as before, and costs no profile, even after many small commands" {
    build gcc failed_starts.c failed_starts
    # shellcheck disable=SC2016
    runs_well sh -c 'for i in $(seq 300); do /bin/true; done; ./failed_starts; exit'
    assert_sampled work 1.2
}

@test "a program that owns SIGPROF and SIGALRM, or resets, catches or blocks every signal" {
    build gcc own_signals.c own_signals
    for way in timers resets catches blocks; do
        runs_well ./own_signals "$way"
        assert_sampled work 0.3
    done
}

@test "a command that sh starts has no signal blocked" {
    # dash blocks every signal around vfork, and unblocks them by a call that is not wrapped.
    unharmed sh -c 'LD_PRELOAD= grep SigBlk /proc/self/status; true'
    grep -q 'SigBlk:.0*$' stdout
}

@test "a program started through the loader is profiled, and is not called static" {
    build gcc plain.c plain
    runs_well "$(readelf -l plain | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./plain
    run -1 grep 'not profiled' stderr
    assert_sampled work 0.3
}

@test "a new PID namespace, where the watcher cannot start again, ends no sampling" {
    unharmed unshare --user --pid --fork echo inside
    assert_equal "$STATUS $(cat stdout)" "0 inside"
    run -1 grep 'not profiled' stderr
}

@test "a program built with -pg still writes its own profile" {
    build gcc plain.c plain -fno-omit-frame-pointer -pg
    profile ./plain
    assert_sampled work 0.3
    assert_contains "$(gprof -b -p plain gmon.out | sed -n 6p)" work
}

@test "time that could not be sampled is reported as such" {
    build gcc own_signals.c own_signals
    runs_well ./own_signals raw
    assert_sampled '[unsampled]' 1.5
    perf-report -o report.txt "$MAP"
    assert_contains "$(sed -n '/^Note/,/^$/p' report.txt)" "No sample saw "
}

@test "small thread stacks, a small or freed sigaltstack and a deep handler do not overflow" {
    build gcc many_threads.c many_threads
    runs_well --map-interval=1 ./many_threads small
    assert_sampled work 0.2
}

@test "asking for the signal stack changes nothing, also from a handler that runs on it" {
    build gcc signal_stacks.c signal_stacks
    runs_well ./signal_stacks ask
    assert_sampled work 0.3
}

@test "coroutines that begin as handlers each keep their own signal stack" {
    build gcc signal_stacks.c signal_stacks -U_FORTIFY_SOURCE
    runs_well ./signal_stacks coroutines
}

@test "a nested handler, and a checked jump out of it, work on the program's signal stack" {
    build gcc signal_stacks.c signal_stacks -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
    runs_well ./signal_stacks jump
    assert_sampled work 0.3
}

@test "a program whose signal stack disarms itself is left alone, and is told" {
    build gcc signal_stacks.c signal_stacks
    unharmed ./signal_stacks disarm
    assert_equal "$STATUS" 0
    assert_contains "$(cat stderr)" SS_AUTODISARM
}

@test "a mask that a handler saves and puts back ends with that handler" {
    build gcc own_signals.c own_signals
    runs_well ./own_signals handlers
    assert_sampled work 0.3
}

@test "siglongjmp, swapcontext and setcontext put back whether SIGURG was blocked" {
    build gcc own_signals.c own_signals
    runs_well ./own_signals jumps
    assert_sampled work 0.3
}

@test "ten thousand short threads leak no timers or memory" {
    build gcc many_threads.c many_threads
    runs_well ./many_threads short
}

@test "busy threads are each counted in full, and the process ends with the last of them" {
    build gcc many_threads.c many_threads
    runs_well ./many_threads busy
    map --export=workers.folded --workers "$MAP"
    assert_within "$(awk '/^busy_thread/ { sum += $NF } END { print sum / 1e6 }' workers.folded)" 2 0.2
}

@test "_exit, abort, a segfault and SIGKILL keep everything up to then, marked incomplete" {
    build gcc ends.c ends
    for way in _exit abort segfault kill; do
        unharmed ./ends "$way"
        assert_equal "$(run_value "$MAP" complete)" 0 "complete after $way"
        assert_within "$(seconds_in work)" 1 0.1 "work before $way"
    done
}

@test "static, setuid, 32-bit and sanitized programs run, and are watched from outside or get one line" {
    build gcc plain.c static -static
    build gcc plain.c setuid
    chmod u+s setuid
    build gcc plain.c sanitized -fsanitize=address
    as --32 "$PROGRAMS/exit_32.s" -o exit_32.o
    ld -m elf_i386 exit_32.o -o thirty_two
    for pair in static:statically setuid:setuid sanitized:sanitizer thirty_two:32-bit; do
        run as_user srun "./${pair%:*}" 0
        expected="$status $output"
        for wrapper in '' env; do
            run --separate-stderr as_user srun --map-profile $wrapper "./${pair%:*}" 0
            [[ $pair == thirty* && $expected != "5 " ]] || assert_equal "$status $output" "$expected"
            lines_expected=1
            [[ $wrapper || $pair == setuid* || $pair == thirty* ]] || lines_expected=0
            # shellcheck disable=SC2154
            assert_equal "$(grep -c "is not profiled.*${pair#*:}" <<<"$stderr")" $lines_expected "$stderr"
        done
    done
}

@test "a program that preloads a sanitizer's runtime runs, and is watched from outside or gets one line" {
    local lines_expected=0
    preload=LD_PRELOAD=$(gcc -print-file-name=libasan.so)
    for way in "--export=ALL,$preload" "sh -c $preload:\$LD_PRELOAD\ exec\ \$0\ \$1"; do
        # shellcheck disable=SC2162 # the backslashes keep one argument together
        read -a words <<<"$way"
        run -0 --separate-stderr as_user srun --map-profile "${words[@]}" /bin/echo ran
        assert_equal "$output $(grep -c 'is not profiled.*sanitizer' <<<"$stderr")" "ran $((lines_expected++))"
    done
}

@test "the user's own preloads stay, in their order" {
    build_plugins
    preloads=$PWD/plugins/libsecond.so:$PWD/plugins/libfirst.so
    profile --export=ALL,LD_PRELOAD="$preloads" printenv LD_PRELOAD
    assert_equal "$(cat stdout)" "$SAMPLER:$preloads"
}

@test "nothing of ours binds to the program's names or libraries" {
    build gcc same_names.c same_names -rdynamic
    mkdir other
    for name in libunwind.so.8 libsqlite3.so.0 libdw.so.1 libelf.so.1 libzstd.so.1; do
        build gcc plugin.c "other/$name" -shared -fPIC
    done
    runs_well --export=ALL,LD_LIBRARY_PATH="$PWD/other" ./same_names
    assert_sampled work 0.3
}

@test "unshare and setns succeed, and no loader error comes where the sampler is absent" {
    build gcc namespaces.c namespaces
    unharmed ./namespaces "$(dirname "$SAMPLER")" echo inside
    assert_equal "$STATUS $(cat stdout)" "0 inside"
    run -1 grep ld.so stderr
    assert_sampled work_inside 0.3
}
