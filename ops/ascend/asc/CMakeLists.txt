# Builds one Ascend C kernel into a program, through CANN's own CMake package. Configure it with
#   CMAKE_ASC_ARCHITECTURES and CMAKE_ASC_RUN_MODE, as Huawei's samples do
#   KERNEL, the .asc that defines `launch`; SIMT, ON for pure SIMT; LIBRARIES, a list of more to link
#   INCLUDES, a list of the user's folders of headers
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
set(CMAKE_CXX_COMPILER_FORCED ON)  # its trial builds would slow each edit
project(kernel LANGUAGES ASC CXX)

# main is plain C++, because a host printf in a kernel's own file slows that kernel.
add_executable(program "${KERNEL}" main.cpp)
set_target_properties(program PROPERTIES LINKER_LANGUAGE ASC)
target_include_directories(program PRIVATE ${INCLUDES})
target_include_directories(program PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/../.." "$ENV{ASCEND_HOME_PATH}/include")
target_link_directories(program PRIVATE "$ENV{ASCEND_HOME_PATH}/lib64")
target_link_libraries(program PRIVATE ${LIBRARIES} stdc++ m dl)

# The package of CANN 9.0 passes no architecture, SIMT flag or optimisation by itself,
# and CMake before 3.20 asks for no list of dependencies.
set(asc_options --npu-arch=${CMAKE_ASC_ARCHITECTURES} -MD)
if(SIMT)
  list(APPEND asc_options --enable-simt)
endif()
if(CMAKE_ASC_RUN_MODE STREQUAL "cpu")
  list(APPEND asc_options -O2)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS ASCENDC_CPU_DEBUG=1)
  target_link_options(program PRIVATE -Wl,--wrap=waitpid -Wl,--wrap=aclrtMalloc)  # see twin.h
else()
  list(APPEND asc_options -O3)
endif()
set_source_files_properties("${KERNEL}" PROPERTIES COMPILE_OPTIONS "${asc_options}")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS "-std=c++17;-fPIC;-MD")
