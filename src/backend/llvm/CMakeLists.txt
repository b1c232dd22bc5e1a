find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${LLVM_CONFIG} --link-shared --libfiles OUTPUT_VARIABLE llvm_library OUTPUT_STRIP_TRAILING_WHITESPACE)

file(GLOB sources CONFIGURE_DEPENDS *.cc *.h)
add_library(coldbrew_llvm MODULE ${sources})
set_target_properties(coldbrew_llvm PROPERTIES OUTPUT_NAME coldbrew-llvm)
target_include_directories(coldbrew_llvm SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(coldbrew_llvm PRIVATE coldbrew_lir ${llvm_library})
# Nearly all the time goes inside LLVM, and its headers are slow to optimise.
target_compile_options(coldbrew_llvm PRIVATE -O1 -g0)

# Cached units are keyed by these sources, so an edit here retires them and an edit elsewhere does not.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(digests "")
foreach(source IN LISTS sources)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 source_digest ${digests})
set_source_files_properties(entry.cc PROPERTIES COMPILE_DEFINITIONS CB_SOURCE_DIGEST="${source_digest}")
