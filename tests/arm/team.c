/* Each thread works for 0.3 s in a region, and the first as long again outside it. */
#include "../programs/work.h"

int main(void)
{
#pragma omp parallel num_threads(2)
    burn(0.3);
    burn(0.3);
    return 0;
}
