# Language level, warnings and the flags that the collector and the stack walker rely on.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let several checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

add_compile_options(
  -Wall -Wextra -Werror -ffunction-sections -fdata-sections -fno-omit-frame-pointer
  # Java objects are read through many types.
  -fno-strict-aliasing
  # Stacks are scanned conservatively, so stale bytes would keep garbage alive.
  -ftrivial-auto-var-init=zero
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-Wno-invalid-offsetof;-Wno-missing-designated-field-initializers>")
add_link_options(-fuse-ld=lld-22 -Wl,--gc-sections)
