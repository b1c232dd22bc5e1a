coldbrew_layer(interpreter DEPENDS coldbrew_runtime)
# Stack walks never follow native frame pointers through the interpreter, and each handler would pay for one.
target_compile_options(coldbrew_interpreter PRIVATE -fomit-frame-pointer)
