// What the tiling tells the kernel: its data, and the template arguments that the key holds.
#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct LeakyAddTiling {
  int64_t count, per_core, per_tile;
  float slope;
};

ASCENDC_TPL_ARGS_DECL(LeakyAdd, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16),
                      ASCENDC_TPL_UINT_DECL(kBuffers, 1, ASCENDC_TPL_UI_LIST, 1, 2));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_FLOAT16),
                                     ASCENDC_TPL_UINT_SEL(kBuffers, ASCENDC_TPL_UI_LIST, 1, 2)));
