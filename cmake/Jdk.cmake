# Finds a JDK 25. Sets COLDBREW_JAVA_HOME, and defines the target coldbrew_jni_headers for jni.h.
if(NOT COLDBREW_JAVA_HOME)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-jdk OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT found)
    message(FATAL_ERROR "No JDK 25 was found. Run scripts/install-dependencies, or set JAVA_HOME.")
  endif()
  set(COLDBREW_JAVA_HOME ${found} CACHE PATH "The JDK 25 to build and test with" FORCE)
endif()

add_library(coldbrew_jni_headers INTERFACE)
target_include_directories(coldbrew_jni_headers SYSTEM INTERFACE
  ${COLDBREW_JAVA_HOME}/include ${COLDBREW_JAVA_HOME}/include/linux)
