#pragma once

#include "machine/kernel.h"
#include "ptx/syntax.h"

namespace sim {

// Addresses holds the device address of each .global and .const variable of a module.
using Addresses = std::map<std::string_view, uint64_t>;

// translate turns one entry, with all that it calls, into a Kernel. It throws PtxError.
Kernel translate(const Source& source, std::string_view entry, const Addresses& addresses);

}  // namespace sim
