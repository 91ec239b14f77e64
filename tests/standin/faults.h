// STANDIN_FAULT makes the stand-in misbehave. So does `fault: NAME` in the source of the kernel that answers.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

inline char kernel_text[1 << 16];

inline bool fault(const char* name) {
  static const char* const chosen = getenv("STANDIN_FAULT");
  const char* built = strstr(kernel_text, "fault: ");
  return (chosen && !strcmp(chosen, name)) || (built && !strncmp(built + 7, name, strlen(name)));
}
