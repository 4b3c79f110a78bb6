#!/usr/bin/env bats
# What the preloaded library brings into a program, and what its signal handler can reach.

load ../lib/common

@test "the sampler needs only the C library" {
    run -0 readelf --dynamic "$SAMPLER"
    needed=$(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$output")
    assert_contains "$needed" libc.so.6
    run -1 grep -vE '^(libc|libdl|libpthread|ld-linux.*)\.so' <<<"$needed"
}

@test "the sampler exports only its wrappers and its controls" {
    {
        gcc -E -P -include features.h -x c "$SOURCE_ROOT/sampler/wrap/libc_calls.def" |
            sed -n 's/^[A-Z]*(\([A-Za-z0-9_]*\),.*/\1/p'
        echo {get,swap,set}context __sigsetjmp longjmp _longjmp siglongjmp __longjmp_chk
        echo pthread_create thrd_create unshare setns dlclose abort _exit _Exit daemon
        echo sigaction signal __sysv_signal sigprocmask pthread_sigmask sigaltstack
        echo bsd_signal sysv_signal sigset syscall prctl fork mlockall munlockall
        echo {getrlimit,setrlimit,prlimit}{,64}
        gcc -E -P -D_GNU_SOURCE -I"$SOURCE_ROOT" "$SOURCE_ROOT/sampler/wrap/shield.c" |
            grep -o 'real_next("[^"]*' | cut -d'"' -f2 | sort -u
        echo exec{l,le,lp,v,ve,vp,vpe} fexecve posix_spawn{,p}
        echo {aio_{read,write,suspend},lio_listio}{,64}
        echo wait{,pid,3,4,id} system pclose
        echo {m,c,re,v,aligned_}alloc free {,posix_}memalign
        echo {map,allinea}_{start,stop}_sampling{,_} map_gpu_attach __gmon_start__
        echo map_{region_begin,region_end,metric}{,_}
    } | tr ' ' '\n' | sort >expected
    diff expected <(nm --dynamic --defined-only --format=just-symbols "$SAMPLER" | sort)
}

@test "the sampler exports no wrapper of a function that the C library lacks" {
    exports() { nm --dynamic --defined-only --format=just-symbols "$@" | sed 's/@.*//' | sort -u; }
    mapfile -t libraries < <(ldd "$SAMPLER" | awk '$2 == "=>" { print $3 }')
    run -0 comm -23 <(exports "$SAMPLER") <(exports "${libraries[@]}")
    run -1 grep -vE '^(map_|allinea_|__gmon_start__$)' <<<"$output"
}

@test "the signal handler's code calls only what is safe there" {
    for source in "$SOURCE_ROOT"/sampler/{signal/*.c,python/*.c,process/own_memory.c,../common/programs/memory_limits.c}; do
        gcc -O2 -fPIC -D_GNU_SOURCE -I"$SOURCE_ROOT" -c "$source"
    done
    ld -r ./*.o -o handler
    run -0 nm --undefined-only --format=just-symbols handler
    assert_contains "$output" syscall
    run -1 grep -vxE 'syscall|memcpy|clock_gettime|sched_getcpu|__errno_location|__stack_chk_fail|_GLOBAL_OFFSET_TABLE_|__ehdr_start' \
        <<<"$output"
}

@test "the sampling of an allocation calls nothing that could lock or allocate" {
    gcc -O2 -fPIC -D_GNU_SOURCE -I"$SOURCE_ROOT" -r -o heap "$SOURCE_ROOT"/sampler/heap/*.c
    nm --undefined-only --format=just-symbols heap | sort >used
    nm --dynamic --format=just-symbols "$SAMPLER" | sed 's/@.*//' | sort >outside
    run -0 comm -12 used outside
    assert_contains "$output" syscall
    run -1 grep -vxE 'syscall|clock_gettime|mem(cpy|set)|_r_debug|__errno_location|__stack_chk_fail' <<<"$output"
}

# A process without a watcher runs updates in the signal handler. These functions take no lock and
# allocate nothing. dl_iterate_phdr() does lock, and inline_updates.c says when it may be called.
# A forked child sets up its spool in the handler too.
@test "the code of an update calls only what is safe in the signal handler" {
    for source in "$SOURCE_ROOT"/sampler/watcher/{update.c,life.c,window.c,proc_files.c,*/*.c} \
        "$SOURCE_ROOT"/sampler/process/{fork,loader,identity,unsampled,tally,claims,reaping}.c \
        "$SOURCE_ROOT"/sampler/marks/*.c "$SOURCE_ROOT"/common/programs/reaped.c; do
        gcc -D_GNU_SOURCE -I"$SOURCE_ROOT" -c "$source"
    done
    ld -r ./*.o -o update
    nm --undefined-only --format=just-symbols update | sort >used
    nm --dynamic --undefined-only --format=just-symbols "$SAMPLER" | sed 's/@.*//' | sort >imported
    run -0 comm -12 used imported
    assert_contains "$output" getrusage
    run -1 grep -vxE 'mem(cmp|cpy|move|set)|str(r?chr|cspn|n?cmp|n?len|str|toll|toull?|tol)|snprintf|clock_gettime|get(auxval|p?pid|rlimit|rusage)|uname|sched_getaffinity|__sched_cpucount|fstatfs|dl_iterate_phdr|_r_debug|__errno_location|__stack_chk_fail' \
        <<<"$output"
}
