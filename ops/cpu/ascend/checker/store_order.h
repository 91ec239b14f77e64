// Inside a vector function, loads and stores may overtake each other. Two that share a byte need a LocalMemBar, unless
// they use one register, or data flows from the load to the store. Huawei's own samples break this, so it is a note.
#pragma once

#include "../engine/observers.h"

namespace npubench_cpu::ascend {

Observer& store_order();
// A LocalMemBar between these kinds of Traffic.
void order_traffic(unsigned earlier, unsigned later);

}  // namespace npubench_cpu::ascend
