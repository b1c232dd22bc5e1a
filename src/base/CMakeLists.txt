find_library(XXHASH_LIBRARY libxxhash.a REQUIRED)
coldbrew_layer(base DEPENDS ${XXHASH_LIBRARY})
