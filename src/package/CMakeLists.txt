find_library(ZSTD_LIBRARY libzstd.a REQUIRED)
coldbrew_layer(package DEPENDS coldbrew_options ${ZSTD_LIBRARY})
