// Driver calls that allocate, copy and fill. Each is as asynchronous as the driver's documentation, under "API
// synchronization behavior", allows it to be.
#include <algorithm>
#include <cstring>

#include "driver/driver.h"

using namespace sim;

namespace {

uint64_t addressOf(const void* host) { return reinterpret_cast<uint64_t>(host); }

uint64_t freeBytes(CUdevice device) {
  uint64_t bytes = driver().settings->memoryBytes;
  for (auto& [_, context] : driver().contexts) bytes -= context->device == device ? context->memory.deviceBytes() : 0;
  return bytes;
}

uint64_t allocate(Context& context, Allocation::Kind kind, size_t bytes) {
  forbidDuringCapture();
  require(bytes > 0, "cannot allocate 0 bytes");
  require(kind == Allocation::Pinned || bytes <= freeBytes(context.device), "", CUDA_ERROR_OUT_OF_MEMORY);
  uint64_t address = context.memory.allocate(kind, bytes).address;
  driver().counts.allocations++;
  return address;
}

void release(Context& context, Allocation::Kind kind, uint64_t address) {
  forbidDuringCapture();
  if (address == 0) return;
  Allocation* a = context.memory.find(address, 1);
  require(a && a->address == address && a->kind == kind, "not the start of a live allocation of this kind");
  context.finishAll();
  context.memory.free(address);
}

// range returns the allocation that holds n bytes at an address. Work looks it up again each time it runs, since
// a graph can outlive the memory that it names.
Allocation& range(Context& context, uint64_t at, uint64_t n, CUresult error = CUDA_ERROR_ILLEGAL_ADDRESS) {
  if (Allocation* a = context.memory.find(at, n)) return *a;
  throw Fault{error, format("out-of-bounds range of %lu bytes at %s", n, context.memory.describe(at).c_str())};
}

void requireRange(Context& context, uint64_t at, uint64_t n) { range(context, at, n, CUDA_ERROR_INVALID_VALUE); }

// isPinned checks the host side of a copy.
bool isPinned(Context& context, const void* host, size_t n, CUstream stream) {
  require(host && !isDeviceAddress(addressOf(host)), "the host pointer is null or a device address");
  if (context.memory.find(addressOf(host), 1)) {
    requireRange(context, addressOf(host), n);
    return true;
  }
  if (std::optional<Capture>& capture = context.stream(stream)->capture) {
    capture->invalidated = true;
    throw Fault{CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a copy of pageable memory is illegal during stream capture"};
  }
  return false;
}

// upload returns whether the source is pinned, and so is read only when the copy runs.
bool upload(Context& context, CUdeviceptr to, const void* from, size_t n, CUstream stream) {
  if (n == 0) return false;
  requireRange(context, to, n);
  bool pinned = isPinned(context, from, n, stream);
  auto bytes = static_cast<const uint8_t*>(from);
  std::vector<uint8_t> staged(bytes, bytes + (pinned ? 0 : n));
  auto copy = [=, staged = std::move(staged)](Context& context) {
    if (pinned) range(context, addressOf(from), n);
    range(context, to, n).write(to, pinned ? from : staged.data(), n);
  };
  context.submit(stream, {{.uploads = 1, .uploadBytes = int64_t(n)}, std::move(copy)});
  return pinned;
}

// download returns whether the destination is pageable, in which case the caller must wait.
bool download(Context& context, void* to, CUdeviceptr from, size_t n, CUstream stream) {
  if (n == 0) return false;
  requireRange(context, from, n);
  bool pinned = isPinned(context, to, n, stream);
  auto copy = [=](Context& context) {
    if (pinned) range(context, addressOf(to), n);
    Allocation& source = range(context, from, n);
    if (auto at = source.firstUnwritten(from, n)) {
      throw Fault{CUDA_ERROR_LAUNCH_FAILED, "download of unwritten global memory at " + context.memory.describe(*at)};
    }
    std::memcpy(to, source.data(from), n);
  };
  context.submit(stream, {{.downloads = 1, .downloadBytes = int64_t(n)}, copy});
  return !pinned;
}

void copyOnDevice(Context& context, CUdeviceptr to, CUdeviceptr from, size_t n, CUstream stream) {
  if (n == 0) return;
  requireRange(context, to, n);
  requireRange(context, from, n);
  require(to + n <= from || from + n <= to, "the source and the destination overlap");
  auto copy = [=](Context& context) { range(context, to, n).copy(to, range(context, from, n), from, n); };
  context.submit(stream, {{.deviceCopies = 1}, copy});
}

void fill(Context& context, CUdeviceptr to, uint8_t value, size_t n, CUstream stream) {
  if (n == 0) return;
  requireRange(context, to, n);
  context.submit(stream, {{}, [=](Context& context) { range(context, to, n).fill(to, value, n); }});
}

// beginSynchronous starts a copy that names no stream.
void beginSynchronous(Context& context) {
  context.stream(nullptr);
  forbidDuringCapture();
  driver().counts.waits++;
}

}  // namespace

extern "C" {

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return callInContext(__func__, [&](Context& context) {
    *free = freeBytes(context.device);
    *total = driver().settings->memoryBytes;
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return callInContext(__func__, [&](Context& context) { *address = allocate(context, Allocation::Device, bytes); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return callInContext(__func__, [&](Context& context) { release(context, Allocation::Device, address); });
}

CUresult cuMemHostAlloc(void** host, size_t bytes, unsigned) {
  return callInContext(__func__, [&](Context& context) {
    *host = reinterpret_cast<void*>(allocate(context, Allocation::Pinned, bytes));
  });
}

CUresult cuMemAllocHost(void** host, size_t bytes) { return cuMemHostAlloc(host, bytes, 0); }

CUresult cuMemFreeHost(void* host) {
  return callInContext(__func__, [&](Context& context) { release(context, Allocation::Pinned, addressOf(host)); });
}

// From pageable memory, this returns once the bytes are staged. A non-blocking stream may not see them yet.
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t n) {
  return callInContext(__func__, [&](Context& context) {
    beginSynchronous(context);
    context.finish(nullptr);
    if (upload(context, to, from, n, nullptr)) context.finish(nullptr);
  });
}

// From pageable memory, the driver may wait for the stream, so that counts as a wait.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t n, CUstream stream) {
  return callInContext(__func__, [&](Context& context) {
    if (!upload(context, to, from, n, stream) && n > 0) driver().counts.waits++;
  });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t n) {
  return callInContext(__func__, [&](Context& context) {
    beginSynchronous(context);
    download(context, to, from, n, nullptr);
    context.finish(nullptr);
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t n, CUstream stream) {
  return callInContext(__func__, [&](Context& context) {
    if (!download(context, to, from, n, stream)) return;
    driver().counts.waits++;
    context.finish(stream);
  });
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t n) {
  return callInContext(__func__, [&](Context& context) {
    beginSynchronous(context);
    copyOnDevice(context, to, from, n, nullptr);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t n, CUstream stream) {
  return callInContext(__func__, [&](Context& context) { copyOnDevice(context, to, from, n, stream); });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t n) {
  return callInContext(__func__, [&](Context& context) { fill(context, to, value, n, nullptr); });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t n, CUstream stream) {
  return callInContext(__func__, [&](Context& context) { fill(context, to, value, n, stream); });
}

}  // extern "C"
