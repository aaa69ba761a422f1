/* Stands in for the CUDA driver, with the two GPUs that fake_nvml.cpp has, numbered as CUDA_VISIBLE_DEVICES says.
 * It prints which one a program opens, and then refuses it, so that the program goes on with the CPU.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char* visible(void) {
    const char* list = getenv("CUDA_VISIBLE_DEVICES");
    return list != NULL ? list : "0,1";
}

int cuInit(unsigned flags) {
    return 0;
}

int cuDeviceGetCount(int* count) {
    *count = (int)(strlen(visible()) + 1) / 2;
    return 0;
}

int cuDeviceGet(int* device, int ordinal) {
    *device = visible()[2 * ordinal] - '0';
    return 0;
}

int cuDeviceGetUuid_v2(unsigned char* uuid, int device) {
    const unsigned char bytes[16] = {0x01, 0x23, 0xab, 0xcd, 0, 0, 0x11, 0x11, 0x22, 0x22, [15] = 2 * device};
    memcpy(uuid, bytes, sizeof bytes);
    return 0;
}

int cuDeviceGetName(char* name, int capacity, int device) {
    snprintf(name, capacity, "Fake");
    return 0;
}

int cuDeviceTotalMem_v2(size_t* bytes, int device) {
    *bytes = 1000;
    return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
    *value = 1;
    return 0;
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
    printf("opens GPU %d\n", device);
    return 801; /* not supported */
}
