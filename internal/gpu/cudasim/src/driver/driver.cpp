#include "driver/driver.h"

#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

namespace sim {

void Counts::operator+=(const Counts& other) {
  kernelLaunches += other.kernelLaunches;
  graphLaunches += other.graphLaunches;
  allocations += other.allocations;
  uploads += other.uploads;
  uploadBytes += other.uploadBytes;
  downloads += other.downloads;
  downloadBytes += other.downloadBytes;
  deviceCopies += other.deviceCopies;
  waits += other.waits;
}

Driver& driver() {
  static Driver* const instance = new Driver;  // never destroyed: other threads may be in a call at exit
  return *instance;
}

std::vector<CUcontext>& contextStack() {
  thread_local std::vector<CUcontext> stack;
  return stack;
}

void require(bool condition, const char* cause, CUresult error) {
  if (!condition) throw Fault{error, cause};
}

CUresult call(const char* function, const std::function<void()>& body) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  try {
    body();
    return CUDA_SUCCESS;
  } catch (const Fault& fault) {
    if (!fault.cause.empty()) std::fprintf(stderr, "cudasim: %s: %s\n", function, fault.cause.c_str());
    return fault.code;
  } catch (const std::exception& e) {
    std::fprintf(stderr, "cudasim: %s: the simulator failed: %s\n", function, e.what());
    return CUDA_ERROR_UNKNOWN;
  }
}

CUresult callInContext(const char* function, const std::function<void(Context&)>& body) {
  return call(function, [&] {
    require(driver().settings.has_value(), "cuInit has not been called", CUDA_ERROR_NOT_INITIALIZED);
    require(!contextStack().empty(), "this thread has no current context", CUDA_ERROR_INVALID_CONTEXT);
    Context& context = *driver().contexts.at(contextStack().back(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    require(context.stickyError == CUDA_SUCCESS, "", context.stickyError);
    body(context);
  });
}

void forbidDuringCapture() {
  bool forbidden = false;
  for (auto& [_, context] : driver().contexts) {
    for (auto& [_, stream] : context->streams) {
      if (!stream->capture) continue;
      Capture& capture = *stream->capture;
      bool own = capture.thread == std::this_thread::get_id();
      if (capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL || (own && capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED)) {
        forbidden = capture.invalidated = true;
      }
    }
  }
  require(!forbidden, "illegal during stream capture", CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

const std::shared_ptr<Stream>& Context::stream(CUstream handle) {
  if (handle && handle != CU_STREAM_LEGACY) return streams.at(handle);
  bool implicit = false;
  for (auto& [_, other] : streams) {
    if (other->blocking && other->capture) implicit = other->capture->invalidated = true;
  }
  require(!implicit, "the legacy stream is illegal during stream capture", CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  return legacy_;
}

void Context::submit(CUstream handle, Work work) {
  const std::shared_ptr<Stream>& target = stream(handle);
  if (target->capture) {
    require(!target->capture->invalidated, "", CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    target->capture->nodes.push_back(std::move(work));
    return;
  }
  driver().counts += work.counts;
  queue_.push_back({target, std::move(work)});
}

void Context::run(const Work& work) {
  try {
    work.run(*this);
  } catch (const Fault& fault) {
    stickyError = fault.code;
    throw;
  }
}

void Context::finish(CUstream handle) {
  // Going backwards, find the work that must precede the end of this stream.
  Stream* target = stream(handle).get();
  std::set<Stream*> needed{target};
  bool allBlocking = target == legacy_.get();
  std::vector<bool> due(queue_.size());
  for (size_t i = queue_.size(); i-- > 0;) {
    Stream* s = queue_[i].stream.get();
    due[i] = needed.contains(s) || (allBlocking && s->blocking);
    if (due[i] && s->blocking) needed.insert(legacy_.get());
    if (due[i] && s == legacy_.get()) allBlocking = true;
  }
  std::vector<Queued> all = std::exchange(queue_, {});
  for (size_t i = 0; i < all.size(); i++) {
    if (due[i]) {
      run(all[i].work);
    } else {
      queue_.push_back(std::move(all[i]));
    }
  }
}

void Context::finishAll() {
  for (const Queued& queued : std::exchange(queue_, {})) run(queued.work);
}

}  // namespace sim
