/* The tracing interface of later HIP, for the double of libamdhip64: one door, for roctracer. */
#include "tests/gpu/doubles/hip_runtime.h"

const struct hip_tracer *hip_tracer;

void hipRegisterTracerCallback(const struct hip_tracer *tracer)
{
    hip_tracer = tracer;
}
