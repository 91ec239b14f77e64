// The host program of an operator folder. Its two commands each write one JSON value to a file:
//
//     PROGRAM describe FILE    the OpDefs that were linked in
//     PROGRAM tile FILE        what the tiling function decides for the call in the manifest
#pragma once

#include <string>

namespace npubench_folder {

std::string& first_error();  // that the folder's code has logged
std::string describe();
std::string tile();

}  // namespace npubench_folder
