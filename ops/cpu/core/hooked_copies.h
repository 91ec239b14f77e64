// In code whose loads and stores are checked, memcpy and its kin go to access_hooks.h. Include this before they are
// used.
#pragma once

#include <string.h>

#ifdef __SANITIZE_THREAD__
extern "C" void* memcpy(void* __restrict, const void* __restrict, size_t) noexcept __asm__("__tsan_memcpy");
extern "C" void* memmove(void*, const void*, size_t) noexcept __asm__("__tsan_memmove");
extern "C" void* memset(void*, int, size_t) noexcept __asm__("__tsan_memset");
#endif
