add_subdirectory(baseline)
add_subdirectory(llvm)
coldbrew_layer(backend DEPENDS coldbrew_baseline coldbrew_lir ${CMAKE_DL_LIBS})
