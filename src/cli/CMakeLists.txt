add_executable(coldbrew main.cc)
target_link_libraries(coldbrew PRIVATE coldbrew_launch)
coldbrew_act_as_libjvm(coldbrew)
