// A GPU clamps a float that an integer cannot hold, and so does aarch64. x86-64 does not.
//
// -fsanitize=float-cast-overflow calls engine/casts.cpp before such a cast, which cannot change the result. But it
// can leave two numbers: what x86-64 will give, and what a GPU gives. These macros of the assembler follow each of
// g++'s conversions with the exchange. They keep the flags, and the 128 bytes below the stack pointer.
// clang has a flag for clamping instead.
#pragma once

#if defined(__x86_64__) && !defined(__clang__)
asm(R"(
.macro npubench_exchange numbers, operand, more:vararg
.ifnb \more
  npubench_exchange \numbers, \more
.else
  lea -128(%rsp), %rsp
  pushfq
  cmp \numbers(%rip), \operand
  cmove \numbers+8(%rip), \operand
  popfq
  lea 128(%rsp), %rsp
  movq $0, \numbers(%rip)
  movq $0, \numbers+8(%rip)
.endif
.endm
.irp convert, cvttss2si, cvttsd2si
.macro \convert\()l operands:vararg
  \convert \operands
  npubench_exchange npubench_cast_to_32_bits, \operands
.endm
.macro \convert\()q operands:vararg
  \convert \operands
  npubench_exchange npubench_cast_to_64_bits, \operands
.endm
.endr
)");
#endif
