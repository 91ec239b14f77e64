// The bodies of the small functions that the headers beside this file declare.
#include <cstdarg>
#include <map>

#include "../../../../npubench.h"
#include "log.h"
#include "op_base.h"
#include "program.h"
#include "registration.h"

const void* gert::Tensor::GetAddr() const {
  if (values_) return values_;
  values_ = calloc(GetSize() + 1, 1);
  FILE* file = fopen(file_, "rb");
  if (!values_ || !file || fread(values_, 1, GetSize(), file) != GetSize())
    npubench::fail("cannot read a whole tensor from %s", file_);
  fclose(file);
  return values_;
}

const gert::Tensor* gert::TensorRow::at(size_t index) const {
  return index < tensors.size() ? &tensors[index] : nullptr;
}

const gert::AnchorInstanceInfo* gert::TensorRow::parameter_at(size_t parameter) const {
  return parameter < parameters.size() ? &parameters[parameter] : nullptr;
}

const gert::Tensor* gert::TensorRow::of_parameter(size_t parameter, size_t member) const {
  const AnchorInstanceInfo* members = parameter_at(parameter);
  return members && member < members->count_ ? at(members->first_ + member) : nullptr;
}

std::string Ops::Base::ToString(const gert::Shape& shape) {
  std::string text;
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) text += (axis ? ", " : "") + std::to_string(shape[axis]);
  return '[' + text + ']';
}

namespace npubench_folder {

std::string& first_error() {
  static std::string text;
  return text;
}

void log_error(const char* file, int line, const char* format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  const char* slash = strrchr(file, '/');
  std::string text = message;
  if (line) text += std::string(" (") + (slash ? slash + 1 : file) + ':' + std::to_string(line) + ')';
  printf("[ERROR] %s\n", text.c_str());
  if (first_error().empty()) first_error() = text;
}

Registration& Registration::InputsDataDependency(std::initializer_list<int32_t> parameters) {
  inputs_on_host.insert(inputs_on_host.end(), parameters.begin(), parameters.end());
  return *this;
}

Registration& registration_of(const char* type) {
  static std::map<std::string, Registration> all;
  return all[type];
}

}  // namespace npubench_folder
