#pragma once

#include <cuda.h>

#include <string>

namespace sim {

// Fault is thrown by device work and by driver calls, and becomes the result of a driver call.
struct Fault {
  CUresult code;
  std::string cause;  // printed, unless empty
  int lane = 0;       // within a kernel
};

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

}  // namespace sim
