/* Another site plugin: it sets NEIGHBOUR=here in every task. */
#include <stdint.h>

#include <slurm/slurm.h>
#include <slurm/spank.h>

SPANK_PLUGIN(neighbour, 1)

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    (void)count, (void)arguments;
    spank_setenv(spank, "NEIGHBOUR", "here", 1);
    return ESPANK_SUCCESS;
}
