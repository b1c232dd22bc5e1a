add_subdirectory(lir)
