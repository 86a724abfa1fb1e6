// The state behind the driver API. One lock covers all of it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "machine/fault.h"
#include "machine/global.h"

namespace sim {

// Counts has the layout of the Go type of the same name.
struct Counts {
  int64_t kernelLaunches = 0, graphLaunches = 0, allocations = 0, uploads = 0, uploadBytes = 0, downloads = 0,
          downloadBytes = 0, deviceCopies = 0, waits = 0;

  void operator+=(const Counts& other);
};

struct Settings {
  uint64_t seed, devices, memoryBytes;
};

// Handles owns the objects of one kind that the caller can name. A handle is never used twice, so that a stale
// one is an error and not another object.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(std::shared_ptr<Object> object) {
    static uintptr_t next = 0x100000;  // clear of the special streams, and a plausible pointer to Go
    Handle handle = reinterpret_cast<Handle>(next += 16);
    objects_[handle] = std::move(object);
    return handle;
  }

  const std::shared_ptr<Object>& at(Handle handle, CUresult error = CUDA_ERROR_INVALID_HANDLE) const {
    auto found = objects_.find(handle);
    if (found == objects_.end()) throw Fault{error, "the handle is not valid: destroyed, or of another context"};
    return found->second;
  }

  void remove(Handle handle) {
    at(handle);
    objects_.erase(handle);
  }

  auto begin() const { return objects_.begin(); }
  auto end() const { return objects_.end(); }

 private:
  std::map<Handle, std::shared_ptr<Object>> objects_;
};

struct Context;
struct Module;
struct Entry;

// Work is a launch, a copy or a fill. It may run many times, as a node of a graph.
struct Work {
  Counts counts;
  std::function<void(Context&)> run;
};

struct Graph {
  std::weak_ptr<Context> context;
  std::vector<Work> nodes;
};

struct Capture {
  CUstreamCaptureMode mode;
  std::thread::id thread;
  bool invalidated = false;
  std::vector<Work> nodes{};
};

struct Stream {
  bool blocking = true;  // whether it keeps in order with the legacy stream
  std::optional<Capture> capture;
};

struct Context : std::enable_shared_from_this<Context> {
  CUdevice device = 0;
  CUresult stickyError = CUDA_SUCCESS;
  uint64_t launches = 0;
  GlobalMemory memory;
  Handles<CUstream, Stream> streams;
  Handles<CUmodule, Module> modules;
  Handles<CUfunction, Entry> functions;

  // stream also takes the handles of the legacy stream, which it refuses during the capture of a blocking stream.
  const std::shared_ptr<Stream>& stream(CUstream handle);

  // submit queues work, or adds it to the stream's capture. Nothing runs until a wait needs it to.
  void submit(CUstream handle, Work work);

  // finish runs the queued work that a stream depends on, and finishAll runs it all. Both throw a sticky error.
  void finish(CUstream handle);
  void finishAll();

 private:
  struct Queued {
    std::shared_ptr<Stream> stream;
    Work work;
  };

  void run(const Work& work);

  std::shared_ptr<Stream> legacy_ = std::make_shared<Stream>();
  std::vector<Queued> queue_;
};

// A Primary is a device's primary context, which lives while it has users.
struct Primary {
  CUcontext context = nullptr;
  unsigned users = 0;
};

struct Driver {
  std::optional<Settings> settings;  // set by cuInit
  Counts counts;
  Handles<CUcontext, Context> contexts;
  std::map<CUdevice, Primary> primaries;
  Handles<CUgraph, Graph> graphs;
  Handles<CUgraphExec, Graph> executables;
};

Driver& driver();

// call runs the body of a driver function under the lock, and turns a Fault into a message and a result.
CUresult call(const char* function, const std::function<void()>& body);

// callInContext is call for a function that needs a current context with no sticky error.
CUresult callInContext(const char* function, const std::function<void(Context&)>& body);

// The stack of contexts of the calling thread. The last is current.
std::vector<CUcontext>& contextStack();

void require(bool condition, const char* cause, CUresult error = CUDA_ERROR_INVALID_VALUE);

// forbidDuringCapture fails, and invalidates the captures concerned, if they forbid the calling thread what the
// driver's documentation terms potentially unsafe calls.
void forbidDuringCapture();

}  // namespace sim
