// The plain way, as a yardstick: one element a thread, launched as a user would.
// gpu_check.py includes an operator's file, defines OPERATOR and STREAM, and then includes this one.
template <class Type, class Element = typename Type::Element>
__global__ void one_per_thread(const Element* x, const Element* y, Element* out, size_t count) {
  const size_t at = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) harness::apply_to_element<OPERATOR, Type>(x, y, out, at);
}

void launch(const npubench::Call& call, npubench::Stream stream) {
  const npubench::Tensor &x = call.input(0), &y = call.input(OPERATOR::arity - 1), &out = call.output(0);
  harness::with_float_type(call, [&](auto type) {
    using Element = typename decltype(type)::Element;
    one_per_thread<decltype(type)><<<(unsigned)harness::divide_up(x.size(), 256), 256, 0, STREAM>>>(
        x.data<Element>(), y.data<Element>(), out.data<Element>(), x.size());
  });
}
