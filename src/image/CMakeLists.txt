# An image holds the runtime's own structures and numbers its natives, so it is tied to the sources that made it.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.h ${PROJECT_SOURCE_DIR}/src/*.cc ${PROJECT_SOURCE_DIR}/src/*.S)
add_custom_command(
  OUTPUT build_id.cc
  COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/src -DOUTPUT=build_id.cc -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
  DEPENDS ${runtime_sources})

coldbrew_layer(image DEPENDS coldbrew_jdk)
target_sources(coldbrew_image PRIVATE build_id.cc)
