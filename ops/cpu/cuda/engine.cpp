// The engine as one unit. It is compiled once, and linked to every program.
#include "engine/barriers.cpp"
#include "engine/device_queries.cpp"
#include "engine/faults.cpp"
#include "engine/global_memory.cpp"
#include "engine/grid.cpp"
#include "engine/shared_memory.cpp"
#include "engine/warps.cpp"
