find_library(DEFLATE_LIBRARY libdeflate.a REQUIRED)
coldbrew_layer(classfile DEPENDS coldbrew_base ${DEFLATE_LIBRARY})
