// The host program of an operator folder. Its two commands each write one JSON value to a file:
//
//     PROGRAM describe FILE    the OpDefs that were linked in
//     PROGRAM tile FILE        what the tiling function decides for the call in the manifest
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace npubench_folder {

struct Field {
  const char *owner, *type, *name;
  size_t count;
};

// What the folder's code has declared and said, apart from what it leaves in its context.
struct Findings {
  std::string first_error;
  const char* guessed_sizes = "";  // a function that gave sizes of our own
  std::vector<Field> fields;
  std::vector<std::pair<std::string, const char*>> tiling_structs;  // the operator's type, and the struct's name
};

Findings& findings();
std::string describe();
std::string tile();

}  // namespace npubench_folder
