// The kinds of access to memory. Two of them can race unless both are loads or both are atomic.
#pragma once

namespace sim {

enum class Access { Load, Store, Atomic };

inline const char* nameOf(Access access) {
  return access == Access::Load ? "load" : access == Access::Store ? "store" : "atomic";
}

}  // namespace sim
