// Driver calls for initialisation, devices, contexts and errors.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "driver/driver.h"

using namespace sim;

namespace {

uint64_t setting(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  if (!text || !*text) return fallback;
  if (text[std::strspn(text, "0123456789")]) {
    throw Fault{CUDA_ERROR_INVALID_VALUE, format("%s=%s is not a whole number", name, text)};
  }
  return std::strtoull(text, nullptr, 10);
}

const Settings& settings() {
  require(driver().settings.has_value(), "cuInit has not been called", CUDA_ERROR_NOT_INITIALIZED);
  return *driver().settings;
}

void requireDevice(CUdevice device) { require(uint64_t(device) < settings().devices, "", CUDA_ERROR_INVALID_DEVICE); }

// The limits are those of an H100. Clocks and the like are left out: nothing about speed is simulated.
int attribute(CUdevice_attribute which) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 9;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 132;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 65535;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return 48 * 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 227 * 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return 228 * 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: return 65536;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY: return 1;
    default: return 0;
  }
}

CUcontext addContext(CUdevice device) {
  requireDevice(device);
  auto context = std::make_shared<Context>();
  context->device = device;
  return driver().contexts.add(context);
}

void removeContext(CUcontext handle) {
  std::shared_ptr<Context> context = driver().contexts.at(handle, CUDA_ERROR_INVALID_CONTEXT);
  driver().contexts.remove(handle);
  context->finishAll();  // so that no fault goes unreported for want of a wait
}

CUresult createContext(CUcontext* handle, CUdevice device) {
  return call("cuCtxCreate", [&] { contextStack().push_back(*handle = addContext(device)); });
}

}  // namespace

extern "C" {

// clewSimCounts is how package cudasim recognises the simulator and reads its counts.
void clewSimCounts(Counts* counts) {
  call(__func__, [&] { *counts = driver().counts; });
}

void clewSimStoredBytes(int64_t* bytes) {
  call(__func__, [&] { *bytes = storedBytes; });
}

CUresult cuInit(unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0, "the flags must be 0");
    if (driver().settings) return;
    Settings s{setting("CLEW_SIM_SEED", 0), setting("CLEW_SIM_DEVICES", 2), setting("CLEW_SIM_MEMORY", 80ull << 30)};
    require(s.devices > 0, "", CUDA_ERROR_NO_DEVICE);
    reserveDeviceAddresses();
    driver().settings = s;
  });
}

CUresult cuDriverGetVersion(int* version) {
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  switch (error) {
#define RESULT(code) \
  case code: *name = #code; return CUDA_SUCCESS;
#include "results.inc"
#undef RESULT
    default: *name = nullptr; return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  switch (error) {
    case CUDA_SUCCESS: *text = "no error"; break;
    case CUDA_ERROR_INVALID_VALUE: *text = "invalid argument"; break;
    case CUDA_ERROR_OUT_OF_MEMORY: *text = "out of memory"; break;
    case CUDA_ERROR_INVALID_DEVICE: *text = "invalid device ordinal"; break;
    case CUDA_ERROR_ILLEGAL_ADDRESS: *text = "an illegal memory access was encountered"; break;
    case CUDA_ERROR_MISALIGNED_ADDRESS: *text = "misaligned address"; break;
    case CUDA_ERROR_LAUNCH_FAILED: *text = "unspecified launch failure"; break;
    default: return cuGetErrorName(error, text);
  }
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return call(__func__, [&] { *count = settings().devices; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call(__func__, [&] {
    requireDevice(ordinal);
    *device = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return call(__func__, [&] {
    requireDevice(device);
    std::snprintf(name, size, "Clew CUDA simulator %d", device);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  return call(__func__, [&] {
    requireDevice(device);
    require(which > 0 && which < CU_DEVICE_ATTRIBUTE_MAX, "unknown attribute");
    *value = attribute(which);
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return call(__func__, [&] {
    requireDevice(device);
    *major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    *minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return call(__func__, [&] {
    requireDevice(device);
    *bytes = settings().memoryBytes;
  });
}

// cuCtxCreate means the first of these in CUDA 12's header, and the second in CUDA 13's.
CUresult cuCtxCreate_v2(CUcontext* context, unsigned, CUdevice device) { return createContext(context, device); }
#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams*, unsigned, CUdevice device) {
  return createContext(context, device);
}
#endif

CUresult cuCtxDestroy(CUcontext handle) {
  return call(__func__, [&] {
    if (!contextStack().empty() && contextStack().back() == handle) contextStack().pop_back();
    removeContext(handle);
  });
}

// Neither of these two changes which context is current.
CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return call(__func__, [&] {
    Primary& primary = driver().primaries[device];
    if (primary.users == 0) primary.context = addContext(device);
    primary.users++;
    *handle = primary.context;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call(__func__, [&] {
    Primary& primary = driver().primaries[device];
    require(primary.users > 0, "the primary context has not been retained", CUDA_ERROR_INVALID_CONTEXT);
    if (--primary.users == 0) removeContext(primary.context);
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call(__func__, [&] {
    if (context) driver().contexts.at(context, CUDA_ERROR_INVALID_CONTEXT);
    if (!contextStack().empty()) contextStack().pop_back();
    if (context) contextStack().push_back(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = contextStack().empty() ? nullptr : contextStack().back();
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return call(__func__, [&] {
    driver().contexts.at(context, CUDA_ERROR_INVALID_CONTEXT);
    contextStack().push_back(context);
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  if (contextStack().empty()) return CUDA_ERROR_INVALID_CONTEXT;
  if (context) *context = contextStack().back();
  contextStack().pop_back();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return callInContext(__func__, [&](Context& context) { *device = context.device; });
}

}  // extern "C"
