// The plain way, as a yardstick: one element a thread. gpu_check.py includes an operator's file,
// then this one, and registers plain_<op> with PLAIN(<op>).
template <class Op, class Type>
struct OnePerThread {
  static constexpr int phases = 1, shared_floats = 1;
  harness::Elementwise<Op, Type> tuned;

  __device__ void step(int, float*, unsigned block, int thread) const {
    const size_t at = (size_t)block * harness::kThreads + thread;
    if (at < tuned.count) tuned.apply_to_element(at);
  }

  static void run(harness::Tensors& tensors) {
    const OnePerThread kernel = {harness::Elementwise<Op, Type>::on(tensors)};
    harness::launch(kernel, harness::divide_up(kernel.tuned.count, harness::kThreads));
  }
};

#define PLAIN(name)                              \
  static const harness::Operator plain_##name = \
      harness::Operator::of<OnePerThread, op_##name>("plain_" #name, &plain_##name);
