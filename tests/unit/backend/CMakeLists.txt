add_dependencies(backend_tests coldbrew_llvm)
target_sources(backend_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/backend/llvm/kept_references.cc)
