# coldbrew_layer(NAME [DEPENDS target...]) makes the library coldbrew_NAME from the sources in this folder.
function(coldbrew_layer name)
  cmake_parse_arguments(LAYER "" "" "DEPENDS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc *.S)
  add_library(coldbrew_${name} STATIC ${sources})
  target_include_directories(coldbrew_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(coldbrew_${name} PUBLIC ${LAYER_DEPENDS})
endfunction()
