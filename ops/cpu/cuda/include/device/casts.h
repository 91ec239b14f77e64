// A GPU clamps a float that an integer cannot hold, and so does aarch64. x86-64 does not, and g++ has no flag for it.
//
// So these macros of the assembler follow each of g++'s conversions with a call of engine/casts.cpp, which corrects the
// result. They keep all other registers, the flags, and the 128 bytes below the stack pointer.
#pragma once

#if defined(__x86_64__) && !defined(__clang__)
asm(R"(
.macro npubench_convert convert, widen, bits, from, to
  movups %xmm15, npubench_cast+16(%rip)
  \widen \from, %xmm15
  movsd %xmm15, npubench_cast(%rip)
  movups npubench_cast+16(%rip), %xmm15
  \convert \from, \to
  mov \to, npubench_cast+8(%rip)
  lea -128(%rsp), %rsp
  pushfq
  call npubench_clamp_to_\bits
  popfq
  lea 128(%rsp), %rsp
  mov npubench_cast+8(%rip), \to
.endm

/* An address has up to two commas of its own. */
.macro npubench_define name, convert, widen, bits
.macro \name a, b, c, d
.ifb \c
  npubench_convert \convert, \widen, \bits, "\a", \b
.else
.ifb \d
  npubench_convert \convert, \widen, \bits, "\a,\b", \c
.else
  npubench_convert \convert, \widen, \bits, "\a,\b,\c", \d
.endif
.endif
.endm
.endm

npubench_define cvttss2sil, cvttss2si, cvtss2sd, 32
npubench_define cvttss2siq, cvttss2si, cvtss2sd, 64
npubench_define cvttsd2sil, cvttsd2si, movsd, 32
npubench_define cvttsd2siq, cvttsd2si, movsd, 64
)");
#endif
