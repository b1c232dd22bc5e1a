find_package(CLI11 REQUIRED)

# A program that runs Java. Each choice here shortens its start: no shared C++ library, and no relocations.
function(coldbrew_program target folder)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  target_link_libraries(${target} PRIVATE coldbrew_launch coldbrew_package)
  target_link_options(${target} PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:--as-needed LINKER:--hash-style=gnu)
  coldbrew_act_as_libjvm(${target})
endfunction()

coldbrew_program(coldbrew bin coldbrew_main.cc installation.cc java_command.cc jdk_tools.cc)
target_link_libraries(coldbrew PRIVATE coldbrew_cache)

# What a built executable begins with.
coldbrew_program(coldbrew-launcher lib launcher_main.cc file_hooks.cc java_command.cc)
target_link_options(coldbrew-launcher PRIVATE
  LINKER:--strip-debug LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/file_hooks.map)

# The commands other than `run` are a program of their own, so that `run` does not pay for their libraries.
coldbrew_program(coldbrew-tools lib
  tools_main.cc build_progress.cc cache_commands.cc compile_command.cc home_command.cc installation.cc jdk_tools.cc
  program_check.cc source_program.cc)
target_link_libraries(coldbrew-tools PRIVATE coldbrew_aot coldbrew_cache CLI11::CLI11)
set_source_files_properties(tools_main.cc PROPERTIES
  COMPILE_OPTIONS "-fexceptions;-frtti;-O1" COMPILE_DEFINITIONS "COLDBREW_VERSION=\"${PROJECT_VERSION}\"")
