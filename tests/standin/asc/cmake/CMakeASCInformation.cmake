# Behaves like asc-devkit 9.0.0's module, which helps least: it passes no --npu-arch, --enable-simt or -O.
include(CMakeCommonLanguageInclude)
set(CMAKE_ASC_OUTPUT_EXTENSION .o)
set(CMAKE_INCLUDE_FLAG_ASC -I)
set(CMAKE_DEPFILE_FLAGS_ASC "-MD -MT <DEP_TARGET> -MF <DEP_FILE>")
set(CMAKE_ASC_DEPFILE_FORMAT gcc)
set(CMAKE_ASC_DEPENDS_USE_COMPILER TRUE)
set(CMAKE_ASC_COMPILE_OBJECT "<CMAKE_ASC_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c --asc-aicore-lang <SOURCE>")
set(CMAKE_ASC_LINK_EXECUTABLE
  "<CMAKE_ASC_COMPILER> <FLAGS> <CMAKE_ASC_LINK_FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")

if(CMAKE_ASC_RUN_MODE STREQUAL "sim")
  string(REPLACE - _ chip "${CMAKE_ASC_ARCHITECTURES}")
  set(folder "$ENV{ASCEND_HOME_PATH}/tools/simulator/${chip}/lib")
  link_libraries(-Wl,-rpath,${folder} -Wl,-L${folder} runtime_camodel npu_drv_camodel)
elseif(CMAKE_ASC_RUN_MODE STREQUAL "cpu")
  set(folder "$ENV{ASCEND_HOME_PATH}/tools/tikicpulib/lib")
  string(APPEND CMAKE_ASC_FLAGS "--run-mode=cpu -isystem${folder}/include")  # the real one has no space in front either
  link_libraries(-Wl,-rpath,${folder} -Wl,-L${folder} ascendc_acl_stub)
endif()
