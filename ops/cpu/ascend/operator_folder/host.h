// All that the sources in an operator folder's op_host/ can use. It is precompiled and included ahead of each of them,
// and the CANN headers that they name are empty files.
#pragma once

// CANN's headers bring these in, and tilings rely on that.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "host/context.h"
#include "host/graph_types.h"
#include "host/log.h"
#include "host/op_base.h"
#include "host/op_def.h"
#include "host/registration.h"
#include "host/safe_copies.h"
#include "host/scratch_sizes.h"
#include "host/template_key.h"
#include "host/tiling_classes.h"
#include "host/tiling_data.h"
