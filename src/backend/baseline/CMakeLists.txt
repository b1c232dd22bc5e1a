find_library(ASMJIT_LIBRARY libasmjit.a REQUIRED)
coldbrew_layer(baseline DEPENDS coldbrew_lir ${ASMJIT_LIBRARY})
target_compile_definitions(coldbrew_baseline PRIVATE ASMJIT_STATIC)
