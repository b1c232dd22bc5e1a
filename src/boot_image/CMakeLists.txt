# The boot image: the JDK started, with the code that most programs need compiled. What that is comes from a profile
# of the programs in training/.
option(COLDBREW_OPTIMIZE_BOOT_IMAGE "Compile the boot image's hottest code with LLVM" ON)

add_executable(coldbrew-boot-image main.cc)
target_link_libraries(coldbrew-boot-image PRIVATE coldbrew_aot)
set_target_properties(coldbrew-boot-image PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

set(profile ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/boot.profile)
set(image ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/boot.image)
set(with_jdk ${CMAKE_COMMAND} -E env COLDBREW_JAVA_HOME=${COLDBREW_JAVA_HOME})
file(GLOB training_sources CONFIGURE_DEPENDS training/*.java)

# It does not depend on the command that runs it: editing the runtime must not change the profile, or every unit
# would miss the cache.
add_custom_command(
  OUTPUT ${profile}
  COMMAND ${COLDBREW_JAVA_HOME}/bin/javac -Xlint:all -Werror -d classes ${training_sources}
  COMMAND ${COLDBREW_JAVA_HOME}/bin/jar --create --file training.jar --main-class training.Main -C classes .
  COMMAND ${with_jdk} $<TARGET_FILE:coldbrew> run --no-cache --no-jit -Xcb:no-image --save-profile=${profile} -jar training.jar
  DEPENDS ${training_sources}
  COMMENT "Profiling the training programs")

add_custom_command(
  OUTPUT ${image}
  COMMAND ${with_jdk} $<TARGET_FILE:coldbrew-boot-image> ${profile} ${image} $<IF:$<BOOL:${COLDBREW_OPTIMIZE_BOOT_IMAGE}>,llvm,baseline>
  DEPENDS coldbrew-boot-image ${profile}
  COMMENT "Making the boot image")

add_custom_target(boot_image ALL DEPENDS ${image})
add_dependencies(boot_image coldbrew coldbrew_llvm)
