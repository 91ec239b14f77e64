// The operators that the macros of harness.cuh have put into this program. One binary may hold many.
#pragma once

#include "../npubench.h"

namespace harness {

using Launch = void (*)(const npubench::Call&, npubench::Stream);

struct Operator {
  Operator(const char* name, int arity, int axis, Launch launch)
      : name(name), arity(arity), axis(axis), launch(launch), previous(newest()) {
    newest() = this;
  }

  static const Operator*& newest() {
    static const Operator* op;
    return op;
  }

  static const Operator& named(const char* name) {
    for (const Operator* op = newest(); op; op = op->previous)
      if (!strcmp(op->name, name)) return *op;
    if (newest()->previous) npubench::fail("this binary has no operator %s: name each operator as its .cu file", name);
    return *newest();
  }

  const char* name;
  int arity;
  int axis;  // the one that is reduced, or -1
  Launch launch;
  const Operator* previous;
};

}  // namespace harness
