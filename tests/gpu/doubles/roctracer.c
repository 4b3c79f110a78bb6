/* A double of libroctracer64. Names lie in its buffer, and are gone once that has been handed over.
 */
#include "tests/gpu/doubles/hip_runtime.h"

enum {
    RECORDS = 256,
    NAME_BYTES = 128
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rocm_pool_properties pool;
static rocm_call_callback *callbacks[HIP_API_ID_LAST + 1];
static bool is_enabled[2];
static struct rocm_record records[RECORDS];
static char names[RECORDS][NAME_BYTES];
static size_t count;

static hip_api_data_t *begin(uint32_t id, hip_api_data_t *own)
{
    static _Atomic uint64_t ids;
    own->correlation_id = ++ids;
    return callbacks[id] ? own : NULL;
}

static void announce(uint32_t id, hip_api_data_t *data, uint32_t phase)
{
    data->phase = phase;
    callbacks[id](ROCM_DOMAIN_CALLS, id, data, NULL);
}

static bool name_command(const hip_api_data_t *call, uint64_t *id)
{
    *id = call ? call->correlation_id : 0;
    return is_enabled[ROCM_OPERATION_DISPATCH] && is_enabled[ROCM_OPERATION_COPY];
}

static void hand_over(void)
{
    if (count > 0)
        pool.take_buffer((char *)records, (char *)&records[count], pool.take_context);
    memset(names, 'x', count * sizeof *names);
    count = 0;
}

static void complete(const struct rocm_record *record)
{
    pthread_mutex_lock(&lock);
    if (count == RECORDS)
        hand_over();
    records[count] = *record;
    if (record->operation == ROCM_OPERATION_DISPATCH) {
        snprintf(names[count], sizeof *names, "%s", record->kernel_name);
        records[count].kernel_name = names[count];
    }
    count++;
    pthread_mutex_unlock(&lock);
}

static void end_tracer(void)
{
    CONTRACT(count == 0, "the pool must be flushed before the tracer ends");
}

const char *roctracer_error_string(void)
{
    return "no error";
}

void *roctracer_default_pool(void)
{
    return double_is("taken") ? &pool : NULL;
}

int roctracer_open_pool_expl(const struct rocm_pool_properties *properties, void **opened)
{
    static const struct hip_tracer tracer = {begin, announce, name_command, complete};
    CONTRACT(opened && !double_is("taken"), "the default pool is for the program's own tool");
    CONTRACT(properties->buffer_bytes >= 2 * sizeof *records && !properties->allocate,
             "a pool holds at least two records");
    pool = *properties;
    *opened = &pool;
    hipRegisterTracerCallback(&tracer);
    return atexit(end_tracer);
}

int roctracer_enable_op_activity_expl(int domain, uint32_t operation, void *chosen)
{
    CONTRACT(domain == ROCM_DOMAIN_OPERATIONS && operation < 2 && chosen == &pool, "bad arguments");
    is_enabled[operation] = true;
    return 0;
}

int roctracer_enable_op_callback(int domain, uint32_t id, rocm_call_callback *callback,
                                 void *context)
{
    (void)context;
    CONTRACT(domain == ROCM_DOMAIN_CALLS && id <= HIP_API_ID_LAST, "no such function");
    callbacks[id] = callback;
    return 0;
}

int roctracer_next_record(const struct rocm_record *record, const struct rocm_record **next)
{
    CONTRACT(record >= records && record < records + count, "that record is not in the buffer");
    *next = record + 1;
    return 0;
}

int roctracer_flush_activity_expl(void *chosen)
{
    CONTRACT(chosen == &pool, "no such pool");
    pthread_mutex_lock(&lock);
    hand_over();
    pthread_mutex_unlock(&lock);
    return 0;
}
