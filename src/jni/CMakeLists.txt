coldbrew_layer(jni DEPENDS coldbrew_runtime coldbrew_jni_headers ${CMAKE_DL_LIBS})

# The JDK's libraries ask for libjvm.so by name. This makes `target` answer to that name, and export what they import.
function(coldbrew_act_as_libjvm target)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/libjvm.map)
  target_link_libraries(${target} PRIVATE coldbrew_jni)
  target_link_options(${target} PRIVATE
    LINKER:--export-dynamic LINKER:-soname,libjvm.so LINKER:--version-script=${script} LINKER:--undefined=jio_vfprintf)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
