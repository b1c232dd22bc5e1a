# lib/server/libjvm.so, for programs that start the VM through JNI.
add_library(coldbrew_libjvm SHARED create_java_vm.cc standard_error.cc)
target_link_libraries(coldbrew_libjvm PRIVATE coldbrew_launch)
target_link_options(coldbrew_libjvm PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined LINKER:--wrap=stderr)
set_target_properties(coldbrew_libjvm PROPERTIES OUTPUT_NAME jvm LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/server)
coldbrew_act_as_libjvm(coldbrew_libjvm)
