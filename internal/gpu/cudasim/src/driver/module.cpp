// Driver calls for modules and launches. A module is parsed when it is loaded, and each kernel is translated the
// first time that it is asked for.
#include <algorithm>
#include <cstring>

#include "driver/driver.h"
#include "machine/launch.h"
#include "ptx/translate.h"

namespace sim {

constexpr unsigned kDefaultSharedLimit = 48 * 1024, kOptInSharedLimit = 227 * 1024;

struct Module {
  explicit Module(const char* text) : source(text) {}

  Source source;
  Addresses addresses;
  std::map<std::string, CUfunction> entries;
};

struct Entry {
  Kernel kernel;
  unsigned dynamicSharedLimit;
};

}  // namespace sim

using namespace sim;

namespace {

template <class F>
auto reportingPtxErrors(F f) {
  try {
    return f();
  } catch (const PtxError& e) {
    throw Fault{CUDA_ERROR_INVALID_PTX, format("PTX line %d: %s", e.line, e.cause.c_str())};
  }
}

void checkLaunch(const Entry& entry, const Launch& launch) {
  const Kernel& kernel = entry.kernel;
  auto check = [&](bool ok, const char* cause) {
    if (ok) return;
    const Extent &g = launch.grid, &b = launch.block;
    throw Fault{CUDA_ERROR_INVALID_VALUE,
                format("kernel %s, grid (%u,%u,%u), block (%u,%u,%u), %u bytes of dynamic shared memory: %s",
                       kernel.name.c_str(), g[0], g[1], g[2], b[0], b[1], b[2], launch.dynamicSharedBytes, cause)};
  };
  constexpr Extent maxGrid{INT32_MAX, 65535, 65535}, maxBlock{1024, 1024, 64};
  for (int axis = 0; axis < 3; axis++) {
    check(launch.grid[axis] >= 1 && launch.grid[axis] <= maxGrid[axis], "the grid is out of range");
    check(launch.block[axis] >= 1 && launch.block[axis] <= maxBlock[axis], "the block is out of range");
  }
  check(launch.block[0] * launch.block[1] * launch.block[2] <= kernel.maxThreads, "too many threads in a block");
  check(kernel.requiredBlock.empty() || std::ranges::equal(kernel.requiredBlock, launch.block),
        "the block differs from .reqntid");
  check(launch.dynamicSharedBytes <= entry.dynamicSharedLimit, "too much shared memory");
}

}  // namespace

extern "C" {

CUresult cuModuleLoadData(CUmodule* handle, const void* image) {
  return callInContext(__func__, [&](Context& context) {
    forbidDuringCapture();
    require(image, "the image is null");
    auto module = reportingPtxErrors([&] { return std::make_shared<Module>(static_cast<const char*>(image)); });
    for (auto& [name, d] : module->source.variables) {
      if (d.space == ".shared" || d.bytes == 0) continue;
      Allocation& a = context.memory.allocate(Allocation::ModuleVariable, d.bytes);
      std::ranges::copy(d.initial, a.data(a.address));
      module->addresses[name] = a.address;
    }
    *handle = context.modules.add(module);
  });
}

// Errors go to standard error, and the logs are left empty.
CUresult cuModuleLoadDataEx(CUmodule* handle, const void* image, unsigned count, CUjit_option* options, void** values) {
  for (unsigned i = 0; i < count; i++) {
    bool log = options[i] == CU_JIT_ERROR_LOG_BUFFER || options[i] == CU_JIT_INFO_LOG_BUFFER;
    if (log && values[i]) *static_cast<char*>(values[i]) = '\0';
  }
  return cuModuleLoadData(handle, image);
}

CUresult cuModuleUnload(CUmodule handle) {
  return callInContext(__func__, [&](Context& context) {
    forbidDuringCapture();
    Module& module = *context.modules.at(handle);
    context.finishAll();
    for (auto& [_, address] : module.addresses) context.memory.free(address);
    for (auto& [_, function] : module.entries) context.functions.remove(function);
    context.modules.remove(handle);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return callInContext(__func__, [&](Context& context) {
    Module& module = *context.modules.at(handle);
    if (!module.entries.contains(name)) {
      auto found = module.source.functions.find(name);
      require(found != module.source.functions.end() && found->second.entry, "", CUDA_ERROR_NOT_FOUND);
      Kernel kernel = reportingPtxErrors([&] { return translate(module.source, name, module.addresses); });
      unsigned limit = kDefaultSharedLimit - kernel.staticSharedBytes;
      module.entries[name] = context.functions.add(std::make_shared<Entry>(Entry{std::move(kernel), limit}));
    }
    *function = module.entries[name];
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
  return callInContext(__func__, [&](Context& context) {
    Entry& entry = *context.functions.at(function);
    if (which == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) return;
    require(which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "the attribute is not simulated",
            CUDA_ERROR_NOT_SUPPORTED);
    require(unsigned(value) <= kOptInSharedLimit - entry.kernel.staticSharedBytes, "too much shared memory");
    entry.dynamicSharedLimit = value;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** arguments,
                        void** extra) {
  return callInContext(__func__, [&](Context& context) {
    const Entry& entry = *context.functions.at(function);
    const Kernel& kernel = entry.kernel;
    Launch launch{
        {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, std::vector<uint8_t>(kernel.parameterBytes)};
    checkLaunch(entry, launch);
    require(!extra, "the extra argument is not simulated", CUDA_ERROR_NOT_SUPPORTED);
    require(arguments || kernel.parameters.empty(), "the kernel's arguments are missing");
    for (size_t i = 0; i < kernel.parameters.size(); i++) {
      std::memcpy(&launch.parameters[kernel.parameters[i].start], arguments[i], kernel.parameters[i].bytes);
    }
    auto run = [=](Context& context) {
      uint64_t seed = driver().settings->seed << 32 ^ context.launches++;
      execute(context.functions.at(function)->kernel, launch, context.memory, seed);
    };
    context.submit(stream, {{.kernelLaunches = 1}, run});
  });
}

}  // extern "C"
