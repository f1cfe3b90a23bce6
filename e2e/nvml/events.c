/* Event sets. As with the real library, a set misses what happened before it was made. */
#include "state.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

struct nvmlEventSet_st {
    FILE *events;
    int changes;
    unsigned long long types[MAX_GPUS];
};

/* GPUs before Ampere stand for an older driver, which has no recovery actions. */
static unsigned long long supported(nvmlDevice_t gpu) {
    return nvmlEventTypeXidCriticalError | nvmlEventTypeDoubleBitEccError | nvmlEventTypeSingleBitEccError |
           (gpu->cc_major >= 8 ? nvmlEventTypeGpuRecoveryAction : 0);
}

nvmlReturn_t nvmlDeviceGetSupportedEventTypes(nvmlDevice_t device, unsigned long long *types) {
    ENTER(device);
    *types = supported(device);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t *out) {
    ENTER(NULL);
    nvmlEventSet_t set = *out = calloc(1, sizeof *set);
    set->events = open_state("events", "r");
    set->changes = inotify_init1(IN_CLOEXEC);
    if (!set->events || inotify_add_watch(set->changes, state_folder(), IN_MODIFY) < 0) return NVML_ERROR_UNKNOWN;
    fseek(set->events, 0, SEEK_END);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types, nvmlEventSet_t set) {
    ENTER(device);
    if (types & ~supported(device)) return NVML_ERROR_NOT_SUPPORTED;
    set->types[gpu_index(device)] |= types;
    return NVML_SUCCESS;
}

static nvmlReturn_t next_event(nvmlEventSet_t set, nvmlEventData_t *event) {
    nvmlReturn_t entered __attribute__((cleanup(leave))) = enter("nvmlEventSetWait_v2", NULL);
    if (entered != NVML_SUCCESS) return entered;
    clearerr(set->events);
    unsigned gpu;
    while (fscanf(set->events, "%u %llu %llu %u", &gpu, &event->eventType, &event->eventData, &event->gpuInstanceId) == 4) {
        event->device = gpu_at(gpu);
        event->computeInstanceId = event->gpuInstanceId == ~0U ? ~0U : 0;
        if (set->types[gpu] & event->eventType) return NVML_SUCCESS;
    }
    return NVML_ERROR_TIMEOUT;
}

nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t *event, unsigned timeout) {
    struct pollfd changes = {.fd = set->changes, .events = POLLIN};
    char ignored[4096];
    nvmlReturn_t result;
    while ((result = next_event(set, event)) == NVML_ERROR_TIMEOUT)
        if (poll(&changes, 1, timeout) <= 0 || read(set->changes, ignored, sizeof ignored) < 0) break;
    return result;
}

nvmlReturn_t nvmlEventSetFree(nvmlEventSet_t set) {
    fclose(set->events);
    close(set->changes);
    free(set);
    return NVML_SUCCESS;
}
