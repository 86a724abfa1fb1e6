#include "machine/global.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "machine/fault.h"

namespace sim {
namespace {

constexpr uint64_t kRegionBytes = 1ull << 44;
constexpr uint64_t kGapBytes = 16 << 20;  // between allocations
constexpr uint64_t kAlignment = 256;      // all that the driver promises, and so all that is given

uint64_t regionStart, regionUsed;
struct sigaction previousAction;

uint8_t* map(uint64_t bytes, int protection) {
  void* p = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (p == MAP_FAILED) throw Fault{CUDA_ERROR_OUT_OF_MEMORY, format("the host cannot map %lu bytes", bytes)};
  return static_cast<uint8_t*>(p);
}

uint64_t takeDeviceAddress(uint64_t bytes) {
  uint64_t offset = (regionUsed / kGapBytes + 2) * kGapBytes + kAlignment;
  if (offset + bytes > kRegionBytes) throw Fault{CUDA_ERROR_OUT_OF_MEMORY, "no device addresses are left"};
  regionUsed = offset + bytes;
  return regionStart + offset;
}

// The Go runtime needs to see every SIGSEGV, so the signal is always passed on.
void onSegmentationFault(int signal, siginfo_t* info, void* context) {
  if (isDeviceAddress(reinterpret_cast<uint64_t>(info->si_addr))) {
    static constexpr char message[] = "cudasim: host access to device memory\n";
    [[maybe_unused]] ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
  }
  if (previousAction.sa_flags & SA_SIGINFO) {
    previousAction.sa_sigaction(signal, info, context);
  } else {
    sigaction(SIGSEGV, &previousAction, nullptr);
  }
}

}  // namespace

void reserveDeviceAddresses() {
  regionStart = reinterpret_cast<uint64_t>(map(kRegionBytes, PROT_NONE));
  struct sigaction action{};
  action.sa_sigaction = onSegmentationFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(SIGSEGV, &action, &previousAction);
}

bool isDeviceAddress(uint64_t address) { return address - regionStart < kRegionBytes; }

Pages::Pages(uint64_t bytes) : data_(map(bytes, PROT_READ | PROT_WRITE)), bytes_(bytes) {}
Pages::~Pages() { munmap(data_, bytes_); }

Allocation::Allocation(Kind kind, uint64_t bytes)
    : kind(kind), bytes(bytes), data_(bytes), written_(bytes / 8 + 2), uses_((bytes / 16 + 1) * sizeof(Uses)) {
  address = kind == Pinned ? reinterpret_cast<uint64_t>(data_.data()) : takeDeviceAddress(bytes);
  // The host's writes to pinned memory cannot be seen. It starts as NaNs, so that relying on zeros shows.
  if (kind == Pinned) fill(address, 0xff, bytes);
  if (kind == ModuleVariable) fill(address, 0, bytes);
}

std::optional<uint64_t> Allocation::firstUnwritten(uint64_t at, uint64_t n) const {
  for (uint64_t end = at + n; at < end;) {
    if (at % 16 == 0 && isWritten(at, 16)) {
      at += 16;
    } else if (isWritten(at, 1)) {
      at++;
    } else {
      return at;
    }
  }
  return {};
}

void Allocation::setRangeWritten(uint64_t at, uint64_t n) {
  uint64_t end = at + n;
  for (; at < end && at % 16; at++) setWritten(at, 1);
  for (; end > at && end % 16; end--) setWritten(end - 1, 1);
  std::memset(&flags(at), 0xff, (end - at) / 8);
}

void Allocation::write(uint64_t at, const void* from, uint64_t n) {
  std::memmove(data(at), from, n);
  setRangeWritten(at, n);
}

void Allocation::fill(uint64_t at, uint8_t value, uint64_t n) {
  // Whole pages are zeroed by giving them back, so that clearing a large allocation does not commit it.
  uint64_t page = getpagesize(), head = -(at - address) % page;
  uint64_t pages = value == 0 && n > head ? (n - head) / page * page : 0;
  if (pages > 0 && madvise(data(at + head), pages, MADV_DONTNEED) == 0) {
    std::memset(data(at), 0, head);
    std::memset(data(at + head + pages), 0, n - head - pages);
  } else {
    std::memset(data(at), value, n);
  }
  setRangeWritten(at, n);
}

void Allocation::copy(uint64_t at, const Allocation& source, uint64_t from, uint64_t n) {
  write(at, source.data(from), n);
  if (!source.firstUnwritten(from, n)) return;
  for (uint64_t i = 0; i < n; i++) {
    if (!source.isWritten(from + i, 1)) flags(at + i) &= ~bits(at + i, 1);
  }
}

Allocation& GlobalMemory::allocate(Allocation::Kind kind, uint64_t bytes) {
  // The address, which is the key, is known only once the allocation exists.
  auto node = allocations_.extract(allocations_.try_emplace(0, kind, bytes).first);
  node.key() = node.mapped().address;
  return allocations_.insert(std::move(node)).position->second;
}

Allocation* GlobalMemory::find(uint64_t at, uint64_t n) {
  auto after = allocations_.upper_bound(at);
  if (after == allocations_.begin()) return nullptr;
  Allocation& candidate = std::prev(after)->second;
  return candidate.contains(at, n) ? &candidate : nullptr;
}

uint64_t GlobalMemory::deviceBytes() const {
  uint64_t total = 0;
  for (auto& [address, allocation] : allocations_)
    total += allocation.kind == Allocation::Device ? allocation.bytes : 0;
  return total;
}

std::string GlobalMemory::describe(uint64_t at) const {
  for (auto& [address, allocation] : allocations_) {
    if (at + kGapBytes / 2 - address < allocation.bytes + kGapBytes) {
      return format("%#lx (offset %ld of an allocation of %lu bytes)", at, int64_t(at - address), allocation.bytes);
    }
  }
  return format("%#lx (near no allocation of this context)", at);
}

}  // namespace sim
