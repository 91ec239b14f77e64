#pragma once

#include "../ascend_c.h"
