// The host's half of an Ascend C program. The kernel's file supplies `launch`.
#include "../host.h"

#ifdef ASCENDC_CPU_DEBUG
#include "twin.h"
#endif
