// What the stand-in's aclnn functions compute: in double, and with wrapping integers.
#pragma once

#include "faults.h"
#include "tensors.h"

struct Computation {
  const aclOpExecutor& work;
  const bool flushes = fault("flush"), through_half = fault("through_half"), zeros = fault("zeros");
  const bool one_wrong = fault("one_wrong"), missing_tail = fault("missing_tail"), drops_last = fault("drops_last");
  const bool ties_away = fault("ties_away"), drops_nan = fault("drops_nan");
  const aclTensor* first_output = nullptr;

  Number flushed(Number value, aclDataType dtype) const {
    return flushes && is_float(dtype) && fabsl(value) < ldexp(1, min_exponent(dtype)) ? copysignl(0, value) : value;
  }

  Number get(const aclTensor& tensor, int64_t i, const aclTensor* shape = nullptr) const {
    return flushed(load(tensor.at(i, shape ? *shape : tensor), tensor.dtype), tensor.dtype);
  }

  template <class Value>
  void fill(const aclTensor& out, Value value_at) {
    first_output = first_output ? first_output : &out;
    for (int64_t i = 0, count = out.count(); i < count - 3 * missing_tail; ++i) {
      Number value = zeros ? 0 : value_at(i);
      if (one_wrong && i == count / 2) value = 1.5 * value + 1;
      store(out.at(i, out), out.dtype, through_half ? rounded(value, 10, -14) : value);
      if (flushes) store(out.at(i, out), out.dtype, get(out, i));
    }
  }

  Number larger(Number x, Number y) const {
    if (x != x || y != y) return drops_nan ? fmaxl(x, y) : NAN;
    return x > y || (x == y && !signbit((double)x)) ? x : y;
  }

  bool unary() {
    static const struct { const char* name; double (*apply)(double); } table[] = {
        {"Abs", fabs}, {"Acos", acos}, {"Acosh", acosh}, {"Asin", asin}, {"Asinh", asinh}, {"Atan", atan},
        {"Atanh", atanh}, {"Ceil", ceil}, {"Cos", cos}, {"Cosh", cosh}, {"Erf", erf}, {"Erfc", erfc}, {"Exp", exp},
        {"Exp2", exp2}, {"Expm1", expm1}, {"Floor", floor}, {"Log", log}, {"Log10", log10}, {"Log1p", log1p},
        {"Log2", log2}, {"Round", rint}, {"Sin", sin}, {"Sinh", sinh}, {"Sqrt", sqrt}, {"Tan", tan}, {"Tanh", tanh},
        {"Trunc", trunc}, {"InplaceExp", exp},
        {"Neg", [](double x) { return -x; }},
        {"Reciprocal", [](double x) { return 1 / x; }},
        {"Rsqrt", [](double x) { return 1 / sqrt(x); }},
        {"Sign", [](double x) { return (double)((x > 0) - (x < 0)); }},
        {"Square", [](double x) { return x * x; }},
        {"Sigmoid", [](double x) { return 1 / (1 + exp(-x)); }},
    };
    for (const auto& row : table) {
      if (!work.is(row.name)) continue;
      double (*apply)(double) = row.apply;
      if (ties_away) apply = round;
      fill(work.tensor(work.count - 1), [&](int64_t i) { return apply(get(work.tensor(0), i)); });
      return true;
    }
    return false;
  }

  static Number whole_power(uint64_t base, int64_t exponent) {
    if (exponent < 0) return base == 1 ? 1 : base == (uint64_t)-1 ? (exponent & 1 ? -1 : 1) : 0;
    uint64_t result = 1;
    for (; exponent; exponent >>= 1, base *= base) result *= exponent & 1 ? base : 1;
    return (int64_t)result;
  }

  template <class Apply>
  void binary(int output, Apply apply) {
    const aclTensor& out = work.tensor(output);
    fill(out, [&](int64_t i) -> Number { return apply(get(work.tensor(0), i, &out), get(work.tensor(1), i, &out)); });
  }

  void scaled_sum(int output, Number alpha) {
    if (is_float(work.tensor(output).dtype)) binary(output, [&](double x, double y) { return x + (double)alpha * y; });
    else binary(output, [&](int64_t x, int64_t y) { return (int64_t)(x + (uint64_t)(int64_t)alpha * y); });
  }

  template <class Combine>
  Number along(const aclTensor& x, int axis, int64_t line, Combine combine) const {
    const int64_t inner = x.span(axis + 1, x.rank), start = line / inner * inner * x.dims[axis] + line % inner;
    Number value = get(x, start);
    for (int64_t j = 1; j < x.dims[axis] - drops_last; ++j) value = combine(value, get(x, start + j * inner));
    return value;
  }

  static int axis_of(const aclTensor& x, Number dim) { return dim < 0 ? dim + x.rank : dim; }

  void reduce(bool sums) {
    const aclTensor& x = work.tensor(0);
    const int axis = axis_of(x, ((const Numbers*)work.arguments[1].pointer)->values[0]);
    auto combine = [&](Number a, Number b) { return sums ? a + b : larger(a, b); };
    fill(work.tensor(work.count - 1), [&](int64_t i) { return along(x, axis, i, combine); });
  }

  void softmax() {
    const aclTensor& x = work.tensor(0);
    const int axis = axis_of(x, work.arguments[1].number);
    const int64_t length = x.dims[axis], inner = x.span(axis + 1, x.rank), lines = x.count() / length;
    double *largest = new double[lines], *total = new double[lines]();
    auto line_of = [&](int64_t i) { return i / inner / length * inner + i % inner; };
    auto term = [&](int64_t i) { return exp((double)get(x, i) - largest[line_of(i)]); };
    for (int64_t i = 0; i < lines; ++i) largest[i] = along(x, axis, i, [&](Number a, Number b) { return larger(a, b); });
    for (int64_t i = 0; i < lines * length; ++i) total[line_of(i)] += term(i);
    fill(work.tensor(2), [&](int64_t i) { return term(i) / total[line_of(i)]; });
  }

  void rms_norm() {
    const aclTensor &x = work.tensor(0), &gamma = work.tensor(1);
    const int64_t length = gamma.count(), count = x.count();
    double* squares = new double[count / length]();
    for (int64_t i = 0; i < count; ++i) squares[i / length] += get(x, i) * get(x, i);
    auto rstd = [&](int64_t row) { return 1 / sqrt(squares[row] / length + (double)work.arguments[2].number); };
    fill(work.tensor(3), [&](int64_t i) { return get(x, i) * rstd(i / length) * get(gamma, i % length); });
    fill(work.tensor(4), rstd);
  }

  void gather() {
    const aclTensor &x = work.tensor(0), &index = work.tensor(2);
    const int chosen = axis_of(x, work.arguments[1].number);
    fill(work.tensor(3), [&](int64_t i) {
      int64_t from = 0;
      for (int axis = 0; axis < x.rank; ++axis) {
        const int64_t own = i / index.span(axis + 1, x.rank) % index.dims[axis];
        from = from * x.dims[axis] + (axis == chosen ? (int64_t)get(index, i) : own);
      }
      return get(x, from);
    });
  }

  // A cubeMathType of 3 rounds float32 inputs to HF32.
  void mat_mul(int first, bool has_bias) {
    const aclTensor &a = work.tensor(first), &b = work.tensor(first + 1), &out = work.tensor(work.count - 2);
    const bool is_hf32 = work.arguments[work.count - 1].number == 3 || fault("hf32");
    auto values = [&](const aclTensor& matrix) {
      double* all = new double[matrix.count()];
      for (int64_t i = 0; i < matrix.count(); ++i) all[i] = is_hf32 ? rounded(get(matrix, i), 10, -126) : get(matrix, i);
      return all;
    };
    const double *left = values(a), *right = values(b);
    const int64_t k = a.dims[1], n = b.dims[1];
    fill(out, [&](int64_t i) -> Number {
      double sum = 0;
      for (int64_t j = 0; j < k - drops_last; ++j) sum += left[i / n * k + j] * right[j * n + i % n];
      return has_bias ? work.scalar(3) * get(work.tensor(0), i, &out) + work.scalar(4) * sum : sum;
    });
  }

  void add_n() {
    const Handles& list = *(const Handles*)work.arguments[0].pointer;
    fill(work.tensor(1), [&](int64_t i) {
      Number sum = get(*(const aclTensor*)list.members[0], i);
      for (int member = 1; member < list.count; ++member) sum += get(*(const aclTensor*)list.members[member], i);
      return sum;
    });
  }

  // Any other function writes nothing.
  void run() {
    if (unary()) return;
    const bool is_whole = work.arguments[0].kind == Argument::kTensor && work.arguments[0].pointer &&
                          !is_float(work.tensor(0).dtype);
    if (work.is("Add")) scaled_sum(3, work.scalar(2));
    if (work.is("InplaceAdd")) scaled_sum(0, work.scalar(2));
    if (work.is("Sub")) scaled_sum(3, -work.scalar(2));
    if (work.is("Mul") && is_whole) binary(2, [](int64_t x, int64_t y) { return (int64_t)((uint64_t)x * y); });
    if (work.is("Mul") && !is_whole) binary(2, [](double x, double y) { return x * y; });
    if (work.is("PowTensorTensor") && is_whole) binary(2, [](int64_t x, int64_t y) { return whole_power(x, y); });
    if (work.is("PowTensorTensor") && !is_whole) binary(2, [](double x, double y) { return pow(x, y); });
    if (work.is("Div")) binary(2, [](double x, double y) { return x / y; });
    if (work.is("Atan2")) binary(2, [](double x, double y) { return atan2(x, y); });
    if (work.is("Maximum")) binary(2, [&](Number x, Number y) { return larger(x, y); });
    if (work.is("Minimum")) binary(2, [&](Number x, Number y) { return -larger(-x, -y); });
    if (work.is("ReduceSum") || work.is("Amax")) reduce(work.is("ReduceSum"));
    if (work.is("Softmax")) softmax();
    if (work.is("RmsNorm")) rms_norm();
    if (work.is("Gather")) gather();
    if (work.is("Matmul") || work.is("MatmulWeightNz")) mat_mul(0, false);
    if (work.is("Addmm") || work.is("AddmmWeightNz")) mat_mul(1, true);
    if (work.is("AddN")) add_n();
  }
};
