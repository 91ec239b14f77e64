// Finds a kernel as opbase's kernel_mgr.cpp does: in ASCEND_CUSTOM_OPP_PATH, in the vendors of config.ini, and at last
// among CANN's own. Nothing is printed about which one answered.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Reads the "binary" that installer.py packed for this folder. False if there is none.
inline bool find_kernel(const char* folder, const char* soc, char* text, size_t capacity) {
  auto is_in = [&](const char* root, const char* middle, const char* name) {
    char path[4096];
    snprintf(path, sizeof path, "%s%s%s/op_impl/ai_core/tbe/kernel/%s/%s_apt/kernel.o", root, middle, name, soc, folder);
    FILE* file = fopen(path, "r");
    if (!file) return false;
    text[fread(text, 1, capacity - 1, file)] = 0;
    return fclose(file), true;
  };
  const char *custom = getenv("ASCEND_CUSTOM_OPP_PATH"), *opp = getenv("ASCEND_OPP_PATH");
  char list[8192], *rest;
  snprintf(list, sizeof list, "%s", custom ? custom : "");
  for (char* place = strtok_r(list, ":", &rest); place; place = strtok_r(nullptr, ":", &rest))
    if (is_in(place, "", "")) return true;
  if (!opp) return false;
  snprintf(list, sizeof list, "%s/vendors/config.ini", opp);
  if (FILE* config = fopen(list, "r")) {
    if (fscanf(config, "load_priority=%8000s", list) != 1) list[0] = 0;
    fclose(config);
    for (char* vendor = strtok_r(list, ",", &rest); vendor; vendor = strtok_r(nullptr, ",", &rest))
      if (is_in(opp, "/vendors/", vendor)) return true;
  }
  return is_in(opp, "/built-in", "");
}
