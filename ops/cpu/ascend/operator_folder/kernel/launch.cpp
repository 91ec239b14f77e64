// The `launch` of every operator folder. Its attributes are what the tiling decided:
// npubench/backends/operator_folder/case_steps.py writes them.
#include "launch.h"

#include <string>
#include <utility>
#include <vector>

#include "../../../../npubench.h"
#include "acl/acl.h"
#include "api/workspace.h"

namespace npubench_folder {

constexpr int kUnsetByte = 0xA5;

static const void* tiling_data;
static size_t tiling_bytes;

void read_tiling_data(void* to, const void* tiling, size_t offset, size_t bytes) {
  const size_t end = tiling == tiling_data ? tiling_bytes : offset + bytes;
  static bool is_noted = false;
  if (offset + bytes > end && !std::exchange(is_noted, true))
    fprintf(stderr, "\nNOTE: the kernel reads %zu bytes of tiling data, and the tiling gave only %zu\n", offset + bytes,
            end);
  memset(to, kUnsetByte, bytes);
  if (offset < end) memcpy(to, static_cast<const char*>(tiling) + offset, bytes < end - offset ? bytes : end - offset);
}

static void* uploaded(const npubench::Call& call, const void* host, size_t bytes) {
  void* device = call.workspace(bytes);
  if (bytes) aclrtMemcpy(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return device;
}

static void* tiling_argument(const npubench::Call& call) {
  const std::string digits = call.attribute<std::string>("tiling_data");
  std::vector<uint8_t> bytes;
  for (size_t at = 0; at < digits.size(); at += 2) bytes.push_back(std::stoi(digits.substr(at, 2), nullptr, 16));
  void* device = uploaded(call, bytes.data(), bytes.size());
  tiling_data = device;
  tiling_bytes = bytes.size();
  return device;
}

// tensor_lists.h has the layout.
static void* list_argument(const npubench::Call& call, const std::string& prefix) {
  std::vector<uint64_t> words = {0}, addresses;
  while (const npubench::Tensor* tensor = call.find((prefix + std::to_string(addresses.size())).c_str())) {
    words.push_back(addresses.size() << 32 | tensor->rank());
    for (int axis = 0; axis < tensor->rank(); ++axis) words.push_back(tensor->shape(axis));
    if (tensor->rank() == 0) words.push_back(UINT32_MAX);
    addresses.push_back(reinterpret_cast<uint64_t>(tensor->data()));
  }
  words[0] = words.size() * sizeof(uint64_t);
  words.insert(words.end(), addresses.begin(), addresses.end());
  return uploaded(call, words.data(), words.size() * sizeof(uint64_t));
}

// A word is a tensor's name, "NAME." for a list, "computed shapes" for where a kernel reports those, or empty.
static void* tensor_argument(const npubench::Call& call, const std::string& word) {
  constexpr size_t kShapeBytes = 9 * sizeof(uint64_t);  // a rank and eight dimensions
  if (word.empty()) return nullptr;
  if (word == "computed shapes") return call.workspace(kShapeBytes * call.output_count());
  return word.back() == '.' ? list_argument(call, word) : call[word.c_str()].data();
}

}  // namespace npubench_folder

void launch(const npubench::Call& call, npubench::Stream stream) {
  using namespace npubench_folder;
  for (const std::string& name : call.attribute<std::vector<std::string>>("cleared")) {
    const npubench::Tensor& output = call[name.c_str()];
    aclrtMemset(output.data(), output.bytes(), 0, output.bytes());
  }
  std::vector<uint8_t*> arguments;
  for (const std::string& word : call.attribute<std::vector<std::string>>("arguments"))
    arguments.push_back(static_cast<uint8_t*>(tensor_argument(call, word)));
  uint8_t*& user_workspace = npubench_cpu::ascend::given_user_workspace;
  user_workspace = static_cast<uint8_t*>(call.workspace(call.attribute<size_t>("workspace_bytes")));
  arguments.push_back(user_workspace);
  arguments.push_back(static_cast<uint8_t*>(tiling_argument(call)));
  launch_kernel(call.attribute<uint32_t>("blocks"), call.attribute<uint32_t>("local_memory_bytes"), stream,
                arguments.data());
}
