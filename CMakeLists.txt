cmake_minimum_required(VERSION 3.25)
project(Coldbrew VERSION 0.1.0 LANGUAGES C CXX ASM)

include(cmake/Toolchain.cmake)
include(cmake/Layers.cmake)
include(cmake/Jdk.cmake)

enable_testing()
foreach(layer base classfile options package heap runtime interpreter jni jdk profile image compiler backend jit launch cache embed aot cli boot_image)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()
add_subdirectory(tests)
