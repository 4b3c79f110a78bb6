/* A double of librocm_smi64. It lists the node's devices backwards, since its order is not HIP's.
 */
#include <rocm_smi/rocm_smi.h>

#include "tests/gpu/doubles/device.h"

static bool is_running;

static unsigned device_at(uint32_t index)
{
    CONTRACT(is_running && index < NODE_DEVICES, "no such device, or not initialised");
    CONTRACT(!*is_destroyed(), "ROCm SMI cannot be used after its exit handler");
    return NODE_DEVICES - 1 - index;
}

rsmi_status_t rsmi_init(uint64_t flags)
{
    start_meters();
    is_running = flags == 0;
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_status_string(rsmi_status_t status, const char **text)
{
    *text = status == RSMI_STATUS_NOT_SUPPORTED ? "not supported" : "failed";
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_num_monitor_devices(uint32_t *count)
{
    *count = device_at(0) + 1;
    return RSMI_STATUS_SUCCESS;
}

/* Domain 1, and a partition's number in the bits that ROCm 6 took for it. */
rsmi_status_t rsmi_dev_pci_id_get(uint32_t index, uint64_t *address)
{
    *address = UINT64_C(1) << 32 | 1 << 28 | (0xc1 + device_at(index)) << 8;
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_dev_busy_percent_get(uint32_t index, uint32_t *percent)
{
    *percent = BUSY_PERCENT_OF(device_at(index));
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_dev_memory_usage_get(uint32_t index, rsmi_memory_type_t type, uint64_t *bytes)
{
    *bytes = type == RSMI_MEM_TYPE_VRAM ? MEMORY_BYTES_OF(device_at(index)) : 0;
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_dev_current_socket_power_get(uint32_t index, uint64_t *microwatts)
{
    *microwatts = UINT64_C(1000000) * WATTS_OF(device_at(index));
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_dev_power_ave_get(uint32_t index, uint32_t sensor, uint64_t *microwatts)
{
    return sensor > 0 || double_is("no-average")
               ? RSMI_STATUS_NOT_SUPPORTED
               : rsmi_dev_current_socket_power_get(index, microwatts);
}
