#include "merge/instruction_kind.h"

const struct instruction_info instruction_table[INSTRUCTION_KIND_COUNT] = {
#define X(constant, name, traits, bits) {name, traits, bits},
    INSTRUCTION_KINDS(X)
#undef X
};

double instruction_seconds(const double seconds[INSTRUCTION_KIND_COUNT], unsigned traits)
{
    double sum = 0;
    for (int kind = INSTRUCTION_UNKNOWN + 1; kind < INSTRUCTION_KIND_COUNT; kind++)
        if ((instruction_table[kind].traits & traits) == traits)
            sum += seconds[kind];
    return sum;
}
