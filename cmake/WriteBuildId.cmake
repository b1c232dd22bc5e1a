# Writes OUTPUT, a C++ file that defines BuildId() as a hash of the files under SOURCES.
file(GLOB_RECURSE files ${SOURCES}/*)
foreach(file IN LISTS files)
  file(SHA1 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA1 id "${digests}")
string(SUBSTRING ${id} 0 16 id)
file(WRITE ${OUTPUT} "#include \"image/format.h\"\nuint64_t coldbrew::BuildId() { return 0x${id}; }\n")
