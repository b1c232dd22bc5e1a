set_source_files_properties(verifier_test.cc TARGET_DIRECTORY classfile_tests
  PROPERTIES COMPILE_DEFINITIONS "SOURCE_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
