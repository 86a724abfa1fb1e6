// Driver calls for streams, waits, capture and graphs.
#include <utility>

#include "driver/driver.h"

using namespace sim;

namespace {

// forbidIn fails, and invalidates the capture, if a stream is being captured.
void forbidIn(Stream& stream) {
  if (stream.capture) stream.capture->invalidated = true;
  require(!stream.capture, "illegal during stream capture", CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

}  // namespace

extern "C" {

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  return callInContext(__func__, [&](Context& context) {
    require(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING, "unknown flags");
    auto stream = std::make_shared<Stream>();
    stream->blocking = flags == CU_STREAM_DEFAULT;
    *handle = context.streams.add(stream);
  });
}

CUresult cuStreamDestroy(CUstream handle) {
  return callInContext(__func__, [&](Context& context) { context.streams.remove(handle); });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return callInContext(__func__, [&](Context& context) {
    forbidIn(*context.stream(handle));
    forbidDuringCapture();
    driver().counts.waits++;
    context.finish(handle);
  });
}

CUresult cuCtxSynchronize() {
  return callInContext(__func__, [&](Context& context) {
    for (auto& [_, stream] : context.streams) forbidIn(*stream);
    driver().counts.waits++;
    context.finishAll();
  });
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  return callInContext(__func__, [&](Context& context) {
    require(handle && handle != CU_STREAM_LEGACY, "the legacy stream cannot be captured",
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    Stream& stream = *context.stream(handle);
    require(!stream.capture, "the stream is already being captured", CUDA_ERROR_ILLEGAL_STATE);
    stream.capture = Capture{mode, std::this_thread::get_id()};
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  return callInContext(__func__, [&](Context& context) {
    *graph = nullptr;
    Stream& stream = *context.stream(handle);
    require(stream.capture.has_value(), "the stream is not being captured", CUDA_ERROR_ILLEGAL_STATE);
    Capture capture = *std::exchange(stream.capture, {});
    require(capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture.thread == std::this_thread::get_id(),
            "the capture began on another thread", CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    require(!capture.invalidated, "", CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    *graph = driver().graphs.add(std::make_shared<Graph>(Graph{context.weak_from_this(), std::move(capture.nodes)}));
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return callInContext(__func__, [&](Context&) {
    require(flags == 0, "flags are not simulated", CUDA_ERROR_NOT_SUPPORTED);
    *executable = driver().executables.add(driver().graphs.at(graph, CUDA_ERROR_INVALID_VALUE));
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return callInContext(__func__, [&](Context& context) {
    std::shared_ptr<Graph> graph = driver().executables.at(executable, CUDA_ERROR_INVALID_VALUE);
    require(graph->context.lock().get() == &context, "the graph belongs to another context");
    forbidIn(*context.stream(stream));
    Counts counts{.graphLaunches = 1};
    for (const Work& node : graph->nodes) counts += node.counts;
    context.submit(stream, {counts, [graph](Context& context) {
                              for (const Work& node : graph->nodes) node.run(context);
                            }});
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return call(__func__, [&] { driver().graphs.remove(graph); });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return call(__func__, [&] { driver().executables.remove(executable); });
}

}  // extern "C"
