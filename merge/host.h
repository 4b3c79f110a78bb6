/* What the machine that packs says about itself. */
#ifndef MERGE_HOST_H
#define MERGE_HOST_H

#include <stdint.h>

struct host_facts {
    char architecture[72];
    char cpu_model[128]; /* "" if unknown */
    uint32_t physical_cores;
    uint32_t logical_cores;
    uint64_t memory_bytes;
};

void host_facts_read(struct host_facts *facts);

#endif
