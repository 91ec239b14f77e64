// A static variable of the host lies beside the __device__ ones here, but a GPU cannot reach it. Nor can it reach a
// __device__ variable by the host's address of it. So a kernel may not use a variable whose address the host gave it.
#include <cxxabi.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "checker.h"

namespace npubench_cpu {

bool has_handed_variables;

namespace {

struct Symbol {
  const char* name;
  uintptr_t start;
  size_t bytes;
};

std::vector<Symbol> handed;

std::vector<Symbol> read_symbols() {
  const int file = open("/proc/self/exe", O_RDONLY);
  const char* image = (const char*)mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) fault("the checker cannot read /proc/self/exe: mount /proc");
  const auto* header = (const Elf64_Ehdr*)image;
  const auto* sections = (const Elf64_Shdr*)(image + header->e_shoff);
  std::vector<Symbol> symbols;
  for (const Elf64_Shdr* table = sections; table < sections + header->e_shnum; ++table) {
    if (table->sh_type != SHT_SYMTAB) continue;
    const char* names = image + sections[table->sh_link].sh_offset;
    const auto* first = (const Elf64_Sym*)(image + table->sh_offset);
    for (const Elf64_Sym* one = first; one < first + table->sh_size / sizeof *one; ++one)
      if (ELF64_ST_TYPE(one->st_info) == STT_OBJECT)
        symbols.push_back({names + one->st_name, one->st_value, one->st_size});
  }
  return symbols;
}

// A number can look like an address. Kernels use __device__ variables by name too, so among other words only the
// very start of one counts.
void note_address(uintptr_t address, bool is_alone) {
  static const std::vector<Symbol> symbols = read_symbols();
  const Variable* variable = variable_at(address);
  if (variable && (variable->is_exported || (!is_alone && address != variable->start))) return;
  for (const Symbol& one : handed)
    if (address - one.start < one.bytes) return;
  for (const Symbol& one : symbols)
    if (address - one.start < one.bytes && !strstr(one.name, "npubench_cpu")) handed.push_back(one);
  has_handed_variables = !handed.empty();
}

}  // namespace

void note_handed_addresses(const void* memory, size_t bytes) {
  for (uintptr_t at = 0, word; at + sizeof word <= bytes; at += sizeof word) {
    memcpy(&word, (const char*)memory + at, sizeof word);
    if (word >= uintptr_t(__executable_start) && word < uintptr_t(_end)) note_address(word, bytes == sizeof word);
  }
}

void refuse_handed_variable(uintptr_t address, bool is_write, const void* code) {
  for (const Symbol& one : handed) {
    if (address - one.start >= one.bytes) continue;
    const char *verb = is_write ? "wrote" : "read",
               *readable = abi::__cxa_demangle(one.name, nullptr, nullptr, nullptr);
    const Variable* variable = variable_at(address);
    if (variable && !variable->is_exported)
      fault(
          "%s %s %s%s by the host's address of it, which is not device memory: use cudaGetSymbolAddress, or name it in "
          "the kernel",
          verb, name_of(variable->space), variable->name, place(code).text);
    if (!variable)
      fault("%s the host's variable %s%s, which is not device memory: copy it with cudaMemcpy, or pass it by value",
            verb, readable && one.name[0] == '_' ? readable : one.name, place(code).text);
  }
}

}  // namespace npubench_cpu
