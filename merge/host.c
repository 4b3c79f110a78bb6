#include "merge/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "merge/file.h"

static void read_cpu_model(char *model, size_t size)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    /* The first processor's paragraph only: the whole file is slow to make on a large node. */
    char line[256];
    while (fgets(line, sizeof line, file) && line[0] != '\n') {
        const char *value = strstr(line, ": ");
        if (value && text_starts_with(line, "model name")) {
            snprintf(model, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    fclose(file);
}

/* Each core is counted at the first of its hardware threads. */
static uint32_t count_physical_cores(void)
{
    uint32_t cores = 0;
    for (long cpu = sysconf(_SC_NPROCESSORS_CONF) - 1; cpu >= 0; cpu--) {
        char text[96];
        snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%ld/topology/thread_siblings_list",
                 cpu);
        FILE *file = fopen(text, "re");
        if (file) {
            cores += fgets(text, sizeof text, file) && strtol(text, NULL, 10) == cpu;
            fclose(file);
        }
    }
    return cores;
}

void host_facts_read(struct host_facts *facts)
{
    *facts = (struct host_facts){
        .physical_cores = count_physical_cores(),
        .logical_cores = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN),
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
    };
    if (facts->physical_cores == 0)
        facts->physical_cores = facts->logical_cores;
    struct utsname system;
    if (uname(&system) == 0)
        snprintf(facts->architecture, sizeof facts->architecture, "%s", system.machine);
    read_cpu_model(facts->cpu_model, sizeof facts->cpu_model);
}
