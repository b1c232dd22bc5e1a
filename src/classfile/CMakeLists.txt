find_library(DEFLATE_LIBRARY libdeflate.a REQUIRED)
coldbrew_layer(classfile DEPENDS coldbrew_base ${DEFLATE_LIBRARY})
set_source_files_properties(jdk_home.cc PROPERTIES COMPILE_DEFINITIONS "COLDBREW_BUILD_JDK=\"${COLDBREW_JAVA_HOME}\"")
