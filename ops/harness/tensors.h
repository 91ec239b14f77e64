// The tensors and workspaces of a call on a device: puts them there, and afterwards saves the outputs
// and checks that nothing else changed.
//
//     Tensors tensors(read_manifest(), memory);
//     launch(tensors.next_call(), stream);   then wait for the stream
//     tensors.finish();                      timed launches may follow
//
// The report has a line `PLACE FIRST LAST NAME` for each finding, and then the line `checked`. FIRST and LAST are bytes
// of whole elements. For the places `before` and `past` they count from the tensor's edge, where 1 is the nearest.
// `padding` is like `past`, but is no finding: see allow_writes_to_padding.
// For `inside`, which is a changed input or a changed gap of a strided output, they are offsets.
#pragma once

#include "guards.h"

namespace harness {

// For a program that also knows the NZ layout. Both functions count elements.
struct Arrangement {
  size_t (*stored_count)(const Tensor&, const Storage&);
  size_t (*stored_index)(const Tensor&, const Storage&, size_t row_major_index);
};

// Reads the values that a tensor starts with, piece by piece.
class Source {
 public:
  explicit Source(const Storage& storage)
      : storage_(storage), file_(*storage.source ? fopen(storage.source, "rb") : nullptr) {}
  ~Source() {
    if (file_) fclose(file_);
  }

  void read(char* to, size_t bytes) {
    if (!*storage_.source) repeat(to, bytes, storage_.fill, sizeof storage_.fill);
    else if (!file_ || fread(to, 1, bytes, file_) != bytes) fail("cannot read a whole tensor from %s", storage_.source);
  }

 private:
  const Storage& storage_;
  FILE* file_;
};

inline FILE* create_file(const char* path) {
  FILE* file = *path ? fopen(path, "wb") : nullptr;
  if (*path && !file) fail("cannot write %s: free some disk space, or set TMPDIR", path);
  return file;
}

inline void close_file(FILE* file, const char* path) {
  if (file && (ferror(file) || fclose(file))) fail("cannot write %s: free some disk space, or set TMPDIR", path);
}

class Tensors {
 public:
  // Without an arrangement, layouts are ignored. Strides always count.
  Tensors(const Manifest& manifest, const Memory& memory, const Arrangement* arrangement = nullptr)
      : manifest_(manifest), memory_(memory), arrangement_(arrangement) {
    Call& call = manifest_.call;
    call.owner_ = this;
    call.workspace_ = [](void* owner, size_t bytes) { return ((Tensors*)owner)->workspace(bytes); };
    count_ = call.input_count_ + call.output_count_;
    buffers_ = new_array<Buffer>(count_ + kMostWorkspaces);
    for (int i = 0; i < count_; ++i) {
      if (first_named(i) == i) place(i);
      call.tensors_[i].data_ = buffers_[first_named(i)].data;
      call.tensors_[i].strides_ = tensor(first_named(i)).strides_;
      if (first_named(i) == i) announce(buffers_[i], tensor(i).name(), !is_output(i));
    }
  }

  Tensors(const Tensors&) = delete;

  const Call& call() const { return manifest_.call; }
  const Storage& storage(const Tensor& tensor) const { return manifest_.storage[&tensor - call().tensors_]; }

  // The call for one more launch, whose requests for workspaces get the same memory as before.
  const Call& next_call() {
    next_workspace_ = 0;
    return call();
  }

  // A workspace starts as NaN in every float type, so that a kernel cannot rely on zeros.
  void* workspace(size_t bytes) {
    if (next_workspace_ == kMostWorkspaces)
      fail("launch asks for more than %d workspaces: ask for fewer, larger ones", kMostWorkspaces);
    const int number = count_ + next_workspace_++;
    Buffer& buffer = buffers_[number];
    if (buffer.data && bytes > buffer.bytes)
      fail("launch asks for a larger workspace than at its first call: ask for the same");
    if (buffer.data) return buffer.data;
    buffer = Buffer::allocate(memory_, bytes, DType::uint8, number);
    fill_with(0xff, buffer);
    announce(buffer, "workspace", false);
    return buffer.data;
  }

  // From now on, a kernel may write up to the next multiple of 32 bytes after a tensor, and so many more.
  void allow_writes_to_padding(size_t extra_bytes) {
    allows_padding_ = true;
    extra_padding_bytes_ = extra_bytes;
  }

  // Returns the number of findings.
  int finish() {
    findings_ = 0;
    report_ = create_file(manifest_.report);
    for (int i = call().input_count_; i < count_; ++i) save(i);
    for (int i = 0; i < count_; ++i) {
      if (first_named(i) != i) continue;
      check_guards(buffers_[i], tensor(i).name());
      if (!is_output(i)) note("inside", changes_in_input(i), tensor(i).name());
    }
    for (int i = count_; i < count_ + kMostWorkspaces && buffers_[i].data; ++i) check_guards(buffers_[i], "workspace");
    if (report_) fputs("checked\n", report_);
    close_file(report_, manifest_.report);
    return findings_;
  }

  // Fills the outputs and the workspaces. An output that is computed in place gets its input again.
  void soil(unsigned char byte) const {
    for (int i = call().input_count_; i < count_ + kMostWorkspaces; ++i) {
      if (i < count_ && first_named(i) != i) fill(first_named(i));
      else if (buffers_[i].data) fill_with(byte, buffers_[i]);
    }
    if (memory_.fresh_byte) *memory_.fresh_byte = byte;
  }

  void release() {
    for (int i = 0; i < count_ + kMostWorkspaces; ++i)
      if (buffers_[i].data) buffers_[i].release(memory_);
  }

 private:
  static constexpr int kMostWorkspaces = 64;

  const Tensor& tensor(int i) const { return call().tensors_[i]; }
  int first_named(int i) const { return (int)(call().find(tensor(i).name()) - call().tensors_); }

  bool is_output(int i) const {
    for (int other = call().input_count_; other < count_; ++other)
      if (first_named(other) == i) return true;
    return false;
  }

  void announce(const Buffer& buffer, const char* name, bool is_read_only) const {
    if (memory_.on_placed) memory_.on_placed(buffer.data, buffer.bytes, name, is_read_only);
  }

  bool is_nz(int i) const { return arrangement_ && !strcmp(manifest_.storage[i].layout, "NZ"); }
  bool is_arranged(int i) const { return tensor(i).strides_ || is_nz(i); }

  size_t stored_count(int i) const {
    if (is_nz(i)) return arrangement_->stored_count(tensor(i), manifest_.storage[i]);
    return tensor(i).size() ? tensor(i).offset_of(tensor(i).size() - 1) + 1 : 0;
  }

  size_t stored_offset(int i, size_t index) const {
    const size_t place =
        is_nz(i) ? arrangement_->stored_index(tensor(i), manifest_.storage[i], index) : tensor(i).offset_of(index);
    return place * buffers_[i].width;
  }

  // The first content of an arranged tensor. The gaps of a strided view are guards; NZ's padding is zero.
  char* arranged(int i) const {
    const Buffer& buffer = buffers_[i];
    char* stored = new_array<char>(buffer.bytes);
    if (!is_nz(i)) repeat(stored, buffer.bytes, &buffer.guard, buffer.width);
    Source source(manifest_.storage[i]);
    for (size_t index = 0, count = tensor(i).size(); index < count; ++index)
      source.read(stored + stored_offset(i, index), buffer.width);
    return stored;
  }

  char* downloaded(int i) const {
    char* stored = arranged(i);
    if (buffers_[i].bytes) memory_.download(stored, buffers_[i].data, buffers_[i].bytes);
    return stored;
  }

  void place(int i) {
    buffers_[i] = Buffer::allocate(memory_, stored_count(i) * size_of(tensor(i).dtype()), tensor(i).dtype(), i);
    fill(i);
  }

  void fill(int i) const {
    if (!is_arranged(i)) return fill_dense(i);
    char* stored = arranged(i);
    if (buffers_[i].bytes) memory_.upload(buffers_[i].data, stored, buffers_[i].bytes);
    free(stored);
  }

  void fill_with(unsigned char byte, const Buffer& buffer) const {
    memset(expected_piece(), byte, piece_at(0, buffer.bytes));
    for (size_t at = 0; at < buffer.bytes; at += kPieceBytes)
      memory_.upload(buffer.data + at, expected_piece(), piece_at(at, buffer.bytes));
  }

  void fill_dense(int i) const {
    const Buffer& buffer = buffers_[i];
    Source source(manifest_.storage[i]);
    for (size_t at = 0; at < buffer.bytes; at += kPieceBytes) {
      source.read(expected_piece(), piece_at(at, buffer.bytes));
      memory_.upload(buffer.data + at, expected_piece(), piece_at(at, buffer.bytes));
    }
  }

  // Each download lands on the tensor's first values, so one that does nothing cannot pass.
  void save(int output) {
    const char* path = manifest_.storage[output].result;
    FILE* file = create_file(path);
    if (!file) return;
    const int i = first_named(output);
    if (is_arranged(i)) save_arranged(i, file);
    else save_dense(i, file);
    close_file(file, path);
  }

  void save_dense(int i, FILE* file) {
    const Buffer& buffer = buffers_[i];
    Source source(manifest_.storage[i]);
    for (size_t at = 0; at < buffer.bytes; at += kPieceBytes) {
      source.read(found_piece(), piece_at(at, buffer.bytes));
      memory_.download(found_piece(), buffer.data + at, piece_at(at, buffer.bytes));
      fwrite(found_piece(), 1, piece_at(at, buffer.bytes), file);
    }
  }

  void save_arranged(int i, FILE* file) {
    const Buffer& buffer = buffers_[i];
    char *expected = arranged(i), *found = downloaded(i);
    for (size_t index = 0, count = tensor(i).size(); index < count; ++index) {
      const size_t at = stored_offset(i, index);
      fwrite(found + at, 1, buffer.width, file);
      memcpy(expected + at, found + at, buffer.width);
    }
    Changes changes = {};
    if (!is_nz(i)) changes.add(expected, found, buffer.bytes, 0, buffer.width);
    note("inside", changes, tensor(i).name());
    free(expected);
    free(found);
  }

  Changes changes_in_input(int i) const {
    const Buffer& buffer = buffers_[i];
    Changes changes = {};
    if (is_arranged(i)) {
      char *expected = arranged(i), *found = downloaded(i);
      changes.add(expected, found, buffer.bytes, 0, buffer.width);
      free(expected);
      free(found);
      return changes;
    }
    Source source(manifest_.storage[i]);
    for (size_t at = 0; at < buffer.bytes; at += kPieceBytes) {
      const size_t bytes = piece_at(at, buffer.bytes);
      source.read(expected_piece(), bytes);
      memcpy(found_piece(), expected_piece(), bytes);
      memory_.download(found_piece(), buffer.data + at, bytes);
      changes.add(expected_piece(), found_piece(), bytes, at, buffer.width);
    }
    return changes;
  }

  void check_guards(const Buffer& buffer, const char* name) {
    const size_t size = buffer.before_bytes;
    const Changes before = buffer.changes_in_guard(memory_, buffer.data - size, size);
    note("before", {before.found, size - before.last, size - before.first}, name);
    const Changes after = buffer.changes_in_guard(memory_, buffer.data + buffer.bytes, buffer.after_bytes);
    const Changes past = {after.found, after.first + 1, after.last + 1};
    const size_t padding_bytes = allows_padding_ ? (32 - buffer.bytes % 32) % 32 + extra_padding_bytes_ : 0;
    if (past.found && past.last <= padding_bytes) report("padding", past, name);
    else note("past", past, name);
  }

  void note(const char* place, Changes changes, const char* name) {
    if (!changes.found) return;
    ++findings_;
    report(place, changes, name);
  }

  void report(const char* place, Changes changes, const char* name) const {
    fprintf(report_ ? report_ : stdout, "%s %zu %zu %s\n", place, changes.first, changes.last, name);
  }

  Manifest manifest_;
  Memory memory_;
  const Arrangement* arrangement_;
  Buffer* buffers_;  // one for each tensor, then the workspaces
  FILE* report_ = nullptr;
  bool allows_padding_ = false;
  size_t extra_padding_bytes_ = 0;
  int count_ = 0, next_workspace_ = 0, findings_ = 0;
};

}  // namespace harness
