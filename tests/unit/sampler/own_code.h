/* Readies the unwinder for the test program itself, as the watcher does for a job. */
#ifndef TESTS_UNIT_SAMPLER_OWN_CODE_H
#define TESTS_UNIT_SAMPLER_OWN_CODE_H

#include <link.h>

#include "sampler/signal/code_map.h"
#include "sampler/signal/memory.h"

static int add_to_code_map(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct code_range *range = &code_map.ranges[code_map.count++];
    for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        if (segment->p_type == PT_GNU_EH_FRAME)
            range->eh_frame_hdr = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            range->start = info->dlpi_addr + segment->p_vaddr;
            range->end = range->start + segment->p_memsz;
        }
    }
    return 0;
}

static int map_own_code(void **state)
{
    (void)state;
    memory_prepare_thread();
    return dl_iterate_phdr(add_to_code_map, NULL);
}

#endif
