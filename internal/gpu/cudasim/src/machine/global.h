// Global memory. A device address lies in a region that the host cannot touch; the bytes are kept elsewhere,
// beside one bit for each that says whether it has been written, and a record of what the current launch has done to it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "machine/access.h"

namespace sim {

// A Turn numbers a block among all that have run, beside the number of its launch's first.
struct Turn {
  uint64_t first, block;
};

// Pages is zeroed memory that is committed as it is touched.
class Pages {
 public:
  explicit Pages(uint64_t bytes);
  Pages(const Pages&) = delete;
  ~Pages();

  uint8_t* data() const { return data_; }

 private:
  uint8_t* data_;
  uint64_t bytes_;
};

class Allocation {
 public:
  enum Kind { Device, Pinned, ModuleVariable };

  Allocation(Kind kind, uint64_t bytes);

  bool contains(uint64_t at, uint64_t n) const { return at - address < bytes && n <= bytes - (at - address); }
  uint8_t* data(uint64_t at) const { return data_.data() + (at - address); }

  // These three serve a thread's access, which is aligned and at most 16 bytes long.
  bool isWritten(uint64_t at, unsigned n) const { return (flags(at) & bits(at, n)) == bits(at, n); }
  void setWritten(uint64_t at, unsigned n) { flags(at) |= bits(at, n); }

  // record notes an access, and returns the kind of one that it races with, by another block of the launch. Nothing
  // orders two blocks, so it does not matter which of them ran first.
  std::optional<Access> record(Access kind, uint64_t at, unsigned n, Turn turn) {
    Uses& uses = reinterpret_cast<Uses*>(uses_.data())[(at - address) / 16];
    if (uses.block != turn.block) {
      for (int k = 0; k < 3; k++) {
        uses.others[k] = uses.block < turn.first ? 0 : uses.others[k] | uses.own[k];
        uses.own[k] = 0;
      }
      uses.block = turn.block;
    }
    uses.own[int(kind)] |= bits(at, n);
    for (Access other : {Access::Store, Access::Atomic, Access::Load}) {
      if ((other != kind || kind == Access::Store) && uses.others[int(other)] & bits(at, n)) return other;
    }
    return {};
  }

  std::optional<uint64_t> firstUnwritten(uint64_t at, uint64_t n) const;
  void write(uint64_t at, const void* from, uint64_t n);
  void fill(uint64_t at, uint8_t value, uint64_t n);
  void copy(uint64_t at, const Allocation& source, uint64_t from, uint64_t n);  // unwritten bytes stay so

  const Kind kind;
  const uint64_t bytes;
  uint64_t address;

 private:
  // Uses covers 16 bytes. For each kind of access it has a bit a byte: of the last block to come, and of those before it.
  struct Uses {
    uint64_t block;
    uint16_t own[3], others[3];
  };

  uint16_t& flags(uint64_t at) const { return reinterpret_cast<uint16_t*>(written_.data())[(at - address) / 16]; }
  static uint16_t bits(uint64_t at, unsigned n) { return ((1u << n) - 1) << at % 16; }
  void setRangeWritten(uint64_t at, uint64_t n);

  Pages data_, written_, uses_;
};

// GlobalMemory is the address space of one context. Device addresses are never used twice.
class GlobalMemory {
 public:
  Allocation& allocate(Allocation::Kind kind, uint64_t bytes);
  void free(uint64_t address) { allocations_.erase(address); }
  Allocation* find(uint64_t at, uint64_t n);
  uint64_t deviceBytes() const;

  void startLaunch() { turn_.first = turn_.block + 1; }
  void startBlock() { turn_.block++; }
  Turn turn() const { return turn_; }

  // describe says where an address lies, for a report.
  std::string describe(uint64_t at) const;

 private:
  std::map<uint64_t, Allocation> allocations_;
  Turn turn_{};
};

// storedBytes counts what kernels have stored in global memory, in all contexts.
inline int64_t storedBytes = 0;

// reserveDeviceAddresses sets aside the region and arranges for a message when the host touches it.
void reserveDeviceAddresses();
bool isDeviceAddress(uint64_t address);

}  // namespace sim
