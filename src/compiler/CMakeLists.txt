add_subdirectory(lir)

coldbrew_layer(compiler DEPENDS coldbrew_lir coldbrew_profile coldbrew_runtime)
file(GLOB stages CONFIGURE_DEPENDS hir/*.cc builder/*.cc passes/*.cc lowering/*.cc)
target_sources(coldbrew_compiler PRIVATE ${stages})
